package redact

import "strings"

// A programRole is the set of ways in which a program runs other commands.
type programRole uint8

const (
	// wrapperProgram may be followed by another program. Shell keywords and prompts count too.
	wrapperProgram programRole = 1 << iota
	// interpreterProgram may execute or store its standard input.
	interpreterProgram
	// reparserProgram passes its arguments to another shell.
	reparserProgram
)

func classifyProgram(name string) programRole {
	switch name {
	case "sh", "bash", "zsh":
		return wrapperProgram | interpreterProgram | reparserProgram
	case "python", "python3":
		return wrapperProgram | interpreterProgram
	case "ssh":
		return wrapperProgram | reparserProgram
	case "dash", "su", "eval", "source", "parallel":
		return interpreterProgram | reparserProgram
	case "sudo", "doas", "env", "time", "timeout", "nice", "nohup", "command", "exec", "npx", "bunx", "pnpm",
		"uv", "uvx", "pipx", "docker", "podman", "kubectl", "oc", "if", "then", "else", "do", "!", "{", "run:",
		"RUN", "$":
		return wrapperProgram
	case "ksh", "fish", "ash", ".", "xargs", "at", "batch", "crontab", "tee", "dd", "node", "deno", "bun",
		"ruby", "perl", "php", "lua", "awk", "sed", "ed", "ex", "vi", "vim", "psql", "mysql", "sqlite3", "pwsh",
		"osascript":
		return interpreterProgram
	case "watch", "trap", "alias":
		return reparserProgram
	}
	return 0
}

func isWrapper(name string) bool     { return classifyProgram(name)&wrapperProgram != 0 }
func isInterpreter(name string) bool { return classifyProgram(name)&interpreterProgram != 0 }
func isReparser(name string) bool    { return classifyProgram(name)&reparserProgram != 0 }

// hasSecretArguments reports whether [usage] knows the secret flags or operands of the named program.
func hasSecretArguments(name string) bool {
	switch name {
	case "cargo", "vault", "bao", "twine", "nuget", "dotnet", "htpasswd", "ngrok", "snyk", "cf", "fly", "flyctl",
		"supabase", "doctl", "vercel", "az", "aws", "security", "openssl", "redis-cli", "valkey-cli",
		"mysqladmin", "rabbitmqctl", "wpa_passphrase", "nmcli", "smbclient", "ipmitool", "mosquitto_pub",
		"mosquitto_sub", "7z", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd", "poetry",
		"composer", "git", "hatch", "pulumi", "influx", "cqlsh", "rar", "unar", "lsar", "pdftotext", "pdfinfo",
		"pdfimages", "pdftoppm", "pdftk", "mkpasswd", "rclone", "mosquitto_passwd":
		return true
	}
	return false
}

func getBaseName(word string) string { return word[strings.LastIndexByte(word, '/')+1:] }

// resolveProgram returns one name for programs that share their password flags.
func resolveProgram(word string) string {
	switch name := getBaseName(word); name {
	case "7za", "7zr", "7zz":
		return "7z"
	case "unrar":
		return "rar"
	default:
		return name
	}
}
