package redact

import (
	"slices"
	"strings"
)

// A usage follows a program that takes a secret with nothing in its spelling to say so. The program
// must start the command or follow a wrapper, so that its name among another's operands hides nothing.
type usage struct {
	program string
	// phrase is the program and its operands, until they make a phrase that takes a secret.
	phrase string
	// kind is that of the operands still to come, after skip others.
	kind secretKind
	skip int
	// afterWrapper is true after a wrapper, and foreign after any other program.
	afterWrapper, afterOtherProgram bool
	// optionValue is true where the next word belongs to a flag.
	optionValue bool
}

const maxPhraseBytes = 80

// classifyOperand says which part of the next operand is secret.
func (u *usage) classifyOperand(word string) secretKind {
	optionValue := u.optionValue
	u.optionValue = false
	switch name := resolveProgram(word); {
	case u.afterOtherProgram, optionValue:
		return noSecret
	case u.kind != noSecret && u.skip > 0:
		u.skip--
		return noSecret
	case u.kind == entireValue && strings.HasSuffix(u.phrase, " login") && strings.Contains(strings.TrimRight(word, "="), "="):
		return noSecret // a named setting, such as username=ann
	case u.kind != noSecret:
		return u.kind
	case u.program != "":
		if len(u.phrase)+len(word) < maxPhraseBytes {
			u.phrase += " " + word
		}
	case hasSecretArguments(name):
		u.program, u.phrase = name, name
	default:
		u.afterWrapper = u.afterWrapper || isWrapper(name)
		u.afterOtherProgram = !u.afterWrapper && !strings.Contains(word, "=")
		return noSecret
	}
	u.kind, u.skip = classifyOperands(u.phrase)
	return noSecret
}

// classifyOperands says which operands after a phrase are secret: all but the first skip.
func classifyOperands(phrase string) (kind secretKind, skip int) {
	switch phrase {
	case "cargo login", "vault login", "bao login", "vault operator unseal", "bao operator unseal", "nuget setapikey", "nuget setApiKey",
		"ngrok authtoken", "ngrok config add-authtoken", "ngrok config add-api-key", "snyk auth", "openssl passwd",
		"redis-cli auth", "redis-cli AUTH", "valkey-cli auth", "valkey-cli AUTH", "mysqladmin password",
		"mkpasswd", "rclone obscure":
		return entireValue, 0
	case "cf auth", "rabbitmqctl add_user", "rabbitmqctl change_password", "wpa_passphrase", "dotnet user-secrets set":
		return entireValue, 1
	case "fly secrets set", "flyctl secrets set", "supabase secrets set", "vault kv put", "vault kv patch", "bao kv put", "bao kv patch":
		return afterEquals, 0
	}
	if strings.HasPrefix(phrase, "poetry config http-basic.") || strings.HasPrefix(phrase, "composer config http-basic.") {
		return entireValue, 1
	}
	return noSecret, 0
}

// recordFlag notes a flag that changes what the operands are.
func (u *usage) recordFlag(word string) {
	u.optionValue = u.program != "" && slices.Contains([]string{"--registry", "-method", "-path", "-address", "-namespace", "-mount", "-salt", "-in", "-Source", "--project", "--id", "--host", "--port"}, word)
	switch {
	case slices.Contains([]string{"redis-cli", "valkey-cli", "mysqladmin"}, u.program):
		u.optionValue = u.optionValue || slices.Contains([]string{"-h", "-n", "-u", "-P"}, word) || word == "-p" && u.program != "mysqladmin"
	case u.program == "mkpasswd":
		u.optionValue = slices.Contains([]string{"-m", "--method", "-S", "--salt", "-R", "--rounds", "-P", "-l"}, word)
	case u.program == "mosquitto_passwd" && word == "-b":
		u.kind, u.skip = entireValue, 2 // after the file and the user
	case u.program == "htpasswd":
		u.optionValue = strings.HasSuffix(word, "C") || strings.HasSuffix(word, "r")
		if strings.Contains(word, "b") {
			u.kind = entireValue
			u.skip += 2 // after the file and the user
		}
		if strings.Contains(word, "n") {
			u.skip--
		}
	case u.phrase == "pulumi config set" && word == "--secret":
		u.kind = entireValue
	}
}

// classifyFlag says which part of a flag's value is secret.
func (u *usage) classifyFlag(flag string) secretKind {
	if flag == "--from-literal" {
		return afterEquals
	}
	switch u.program + " " + flag {
	case "twine -p", "7z -p", "cqlsh -p", "influx -t", "doctl -t", "vercel -t", "fly -t", "flyctl -t", "ipmitool -P", "valkey-cli -a",
		"mosquitto_pub -P", "mosquitto_sub -P", "ldapadd -w", "ldapmodify -w", "ldapdelete -w", "ldapwhoami -w", "ldappasswd -w", "ldappasswd -s",
		"nuget -k", "hatch -a", "security -w", "security -p", "security -P", "openssl -K", "openssl -hmac":
		return entireValue
	case "unar -p", "lsar -p", "pdftotext -upw", "pdftotext -opw", "pdfinfo -upw", "pdfinfo -opw",
		"pdfimages -upw", "pdfimages -opw", "pdftoppm -upw", "pdftoppm -opw":
		return entireValue
	case "smbclient -U":
		return afterPercent
	case "dotnet -k", "dotnet -sk", "dotnet -p":
		if strings.HasPrefix(u.phrase, "dotnet nuget") {
			return entireValue
		}
	case "az --value", "aws --value":
		if strings.Contains(u.phrase, " secret ") || strings.Contains(u.phrase, " put-parameter") {
			return entireValue
		}
	}
	return noSecret
}

// namesSecretSetting reports whether word is a setting whose value, the next word, is a secret.
func (u *usage) namesSecretSetting(word string) bool {
	if u.program == "pdftk" {
		return word == "input_pw" || word == "user_pw" || word == "owner_pw"
	}
	if u.program == "nmcli" {
		return word == "password" || strings.HasSuffix(word, ".psk")
	}
	// An alias, a pager and the like are commands, whatever they are named.
	if u.phrase != u.program+" config" || !strings.Contains(word, ".") || hasAnyPrefix(strings.ToLower(word), "alias.", "pager.", "scripts.") {
		return false
	}
	return IsSecretName(word) || hasAnyPrefix(word, "pypi-token.", "github-oauth.", "gitlab-token.", "bearer.")
}
