package workspace

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/need"
)

// isSecret reports whether a file, whose folded names are parts, contains credentials or lies in a store of them.
func isSecret(file string, parts []string) bool {
	last := len(parts) - 1
	for i, name := range parts {
		if isCredentialStore(name) || (i > 0 && isCredentialPair(parts[i-1], name)) {
			return true
		}
	}
	name := trimBackupSuffix(parts[last])
	if isSourceOrSample(name) {
		return false
	}
	parent := parts[max(0, last-1)]
	if parent == ".git" && name == "config" {
		text, _ := readFile(file, maxTextBytes)
		return hasUserInfo(text) || bytes.Contains(bytes.ToLower(text), []byte("extraheader"))
	}
	if name == "auth.json" {
		// Beside Composer's file it contains tokens. Elsewhere it is often a translation.
		if _, err := os.Stat(filepath.Join(filepath.Dir(file), "composer.json")); err == nil {
			return true
		}
	}
	inSecrets := last > 0 && (parent == "secrets" || parent == "credentials" || parent == ".env")
	// A directory named credentials or .env is a package or a virtual environment.
	return (isSecretName(name) || (inSecrets && isData(path.Ext(name)))) && !isDir(file)
}

func isCredentialStore(name string) bool {
	switch name {
	case ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".oci", ".password-store", ".secrets", ".pki", ".op",
		".mozilla", ".thunderbird", ".mcp-auth":
		return true
	}
	return false
}

// isCredentialPair knows what is secret only inside a certain directory.
func isCredentialPair(parent, name string) bool {
	switch parent {
	case ".config":
		return slices.Contains([]string{"gcloud", "gh", "glab-cli", "hub", "op", "doctl", "rclone", "sops", "age",
			"github-copilot", "configstore", "stripe", "netlify", "google-chrome", "chromium", "bravesoftware", "1password"}, name)
	case ".docker", ".fly":
		return name == "config.json" || name == "config.yml"
	case ".codex", ".composer", "composer", "containers", "opencode", "com.vercel.cli":
		return name == "auth.json"
	case ".m2":
		return name == "settings.xml" || name == "settings-security.xml"
	case ".gradle":
		return name == "gradle.properties"
	case ".claude":
		return name == "shell-snapshots" || name == "session-env"
	case "huggingface", ".huggingface":
		return name == "token" || name == "stored_tokens"
	case ".cargo", ".gem", "git":
		return name == "credentials"
	case "share":
		return name == "keyrings"
	case "library":
		return name == "keychains" || name == "cookies"
	case "application support":
		return name == "firefox" || name == "google" || name == "bravesoftware"
	}
	return false
}

func isSecretName(name string) bool {
	switch name {
	case ".env", ".envrc", ".flaskenv", ".dev.vars", ".netrc", "_netrc", ".npmrc", ".yarnrc.yml", ".pypirc", ".pgpass", ".my.cnf",
		".git-credentials", ".htpasswd", ".vault-token", ".vault_pass", ".vault-pass", ".s3cfg", ".boto", ".dockercfg", ".terraformrc",
		".databrickscfg", ".authinfo", ".claude.json", ".credentials", ".secret", ".token", "kubeconfig", "credentials",
		"oauth_creds.json", "token.json", "kaggle.json", "wallet.dat", "credentials.tfrc.json", "fish_history",
		".sentryclirc", "local.settings.json", "wp-config.php":
		return true
	}
	extension := path.Ext(name)
	switch extension {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab", ".keychain", ".keychain-db",
		".tfstate", ".tfvars", ".kubeconfig", ".ovpn", ".secret", ".secrets":
		return true
	}
	if name[0] == '.' && (hasPrefix(name, ".env.", ".env-", ".env_", ".envrc.", ".dev.vars.") || strings.HasSuffix(name, "_history")) {
		return true
	}
	if hasPrefix(name, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_") {
		return true
	}
	stem := strings.TrimPrefix(strings.TrimSuffix(name, extension), ".")
	if extension == "" || !isData(extension) {
		return false
	}
	switch strings.ReplaceAll(stem, "-", "_") {
	case "api_key", "api_keys", "apikey", "private_key", "secret_key", "access_token", "auth_token", "api_token":
		return true
	case "token", "password", "passwords": // in other formats these are often translations or schemas
		return extension == ".txt" || extension == ".csv"
	}
	return stem == "secret" || strings.HasSuffix(stem, ".tfvars") || hasPrefix(stem, "secrets.", "client_secret") || hasSuffix(stem, "secrets", "credentials") ||
		extension == ".json" && (hasPrefix(stem, "service-account", "service_account", "serviceaccount") || strings.Contains(stem, "firebase-adminsdk"))
}

func isData(extension string) bool {
	switch extension {
	case "", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".xml", ".csv", ".conf", ".cfg", ".properties":
		return true
	}
	return false
}

// isSourceOrSample reports whether a name is code, prose, a public key or a template to fill in.
func isSourceOrSample(name string) bool {
	if strings.HasPrefix(name, ".env") && strings.HasSuffix(name, ".d.ts") {
		return true
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		switch word {
		case "example", "sample", "template", "tmpl", "tpl", "schema":
			// example.com.key is some site's real key.
			return !isKey(name)
		}
	}
	return hasSuffix(name, ".pub", ".md", ".dist", ".go")
}

func isKey(name string) bool { return hasSuffix(name, ".key", ".pem", ".p12", ".pfx") }

func trimBackupSuffix(name string) string {
	for _, suffix := range []string{"~", ".bak", ".backup", ".old", ".orig", ".save", ".swp"} {
		if len(name) > len(suffix) {
			name = strings.TrimSuffix(name, suffix)
		}
	}
	return name
}

// isSystemSecret knows the system's credentials, devices, and the insides of processes.
func isSystemSecret(parts []string) bool {
	if parts[0] == "private" || parts[0] == "var" {
		parts = parts[1:]
	}
	if len(parts) < 2 {
		return false
	}
	switch top, name := parts[0], parts[1]; top {
	case "dev":
		return name != "shm"
	case "proc":
		isProcess := name == "self" || strings.Trim(name, "0123456789*?[]-") == ""
		return name == "kcore" || (isProcess && len(parts) > 2 && !slices.Contains([]string{"status", "stat", "limits", "cgroup", "mounts"}, parts[2]))
	case "etc":
		return hasPrefix(name, "shadow", "gshadow", "master.passwd") || (name == "ssl" && len(parts) > 2 && parts[2] == "private")
	case "run":
		return name == "secrets"
	}
	return false
}

// isPublic knows the files that are secret by name and plainly not in fact, so that
// a certificate or a registry's address does not make every search of a project a question.
func (p *Workspace) isPublic(file string) bool {
	if p.isConfiguredSecret(need.FoldText(filepath.ToSlash(file))) {
		return false
	}
	isPEM := strings.HasSuffix(file, ".pem")
	if !isPEM && !hasSuffix(file, ".npmrc", ".yarnrc.yml") {
		return false
	}
	text, ok := readFile(file, maxTextBytes)
	text = bytes.ToLower(text)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	}
	if isPEM {
		return ok && has("begin certificate", "begin public key") && !has("private")
	}
	return ok && has("=", ": ") && !has("auth", "token", "password", "secret", "key") && !hasUserInfo(text)
}

// hasUserInfo reports whether some web address in text carries a login.
func hasUserInfo(text []byte) bool {
	for _, scheme := range []string{"https://", "http://"} {
		for _, rest := range bytes.Split(text, []byte(scheme))[1:] {
			if end := bytes.IndexAny(rest, "@/ \n"); end >= 0 && rest[end] == '@' {
				return true
			}
		}
	}
	return false
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
