package redact

// A nounRole is the set of contexts in which a word of a name implies a secret.
// Masks and suggested widths are part of stored needs, so adding a role to a word changes needs.
type nounRole uint8

const (
	// valueNoun marks a secret value when it ends the name of a variable, flag, header or key.
	valueNoun nounRole = 1 << iota
	// toolNoun marks a tool that handles secrets when it occurs in the tool's name.
	toolNoun
	// passwordNoun marks a tool argument that is masked completely, even if it resembles a path or code.
	passwordNoun
)

func classifyNoun(word string) nounRole {
	switch word {
	case "password", "passwd", "passphrase":
		return valueNoun | toolNoun | passwordNoun
	case "secret", "credential", "apikey", "cookie", "otp", "totp", "ssn", "mnemonic":
		return valueNoun | toolNoun
	case "pass", "passcode", "pw", "auth", "authorization", "cookies", "credentials", "creds", "secrets", "passwords",
		"pat", "jwt", "bearer", "pin", "cvv", "cvc":
		return valueNoun
	case "token", "vault", "keychain", "keyring", "mfa", "env", "environment", "bitwarden", "kubeconfig",
		"presigned", "dsn":
		return toolNoun
	}
	return 0
}

// secretSuffixes mark a secret value even without a word boundary, as in PGPASSWORD.
var secretSuffixes = [...]string{
	"password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey",
}

// classifyKeyPrefix returns the roles of the phrase that word forms with a following "key".
func classifyKeyPrefix(word string) nounRole {
	switch word {
	case "api", "access", "private", "signing", "encryption", "account", "deploy":
		return valueNoun | toolNoun
	case "secret", "license", "master", "session", "auth", "client", "subscription", "app", "admin", "service", "shared":
		return valueNoun
	case "ssh", "gpg":
		return toolNoun
	}
	return 0
}

// isSecretCompound reports whether two concatenated words of a tool's name mean a secret.
func isSecretCompound(compound string) bool {
	switch compound {
	case "connectionstring", "connectionuri", "connectionurl", "seedphrase", "recoverycode", "signedurl":
		return true
	}
	return false
}

// isSecretCodePrefix reports whether word makes a following "number", "code" or "phrase" a secret.
func isSecretCodePrefix(word string) bool {
	switch word {
	case "card", "security", "recovery", "seed", "pass", "mfa", "otp", "verification":
		return true
	}
	return false
}

// isPublicKeyPrefix reports whether word makes a following "key" an ordinary identifier.
func isPublicKeyPrefix(word string) bool {
	switch word {
	case "public", "primary", "foreign", "sort", "partition", "cache", "project", "issue", "object", "config":
		return true
	}
	return false
}

// isPublicTokenPrefix reports whether word makes a following "token" a cursor or a count.
func isPublicTokenPrefix(word string) bool {
	switch word {
	case "page", "next", "continuation", "pagination", "sync", "max", "from", "to":
		return true
	}
	return false
}

// isQualifier reports whether a secret's name remains one when word follows it.
func isQualifier(word string) bool {
	switch word {
	case "value", "base", "b", "v", "hex", "hash", "string", "data", "confirm", "confirmation", "new", "old",
		"prod", "production", "live", "staging", "dev", "test", "ci", "admin", "ro", "rw":
		return true
	}
	return false
}
