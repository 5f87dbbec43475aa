package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

var (
	credentialNouns = []string{"token", "secret", "secrets", "password", "credential", "credentials", "creds", "apikey"}
	printVerbs      = []string{"get", "print", "show", "read", "view", "access", "export", "reveal", "download", "find",
		"fetch", "auth"}
	// metadataWords make a command about a credential's description, or a change to it.
	metadataWords = []string{"list", "describe", "set", "put", "delete", "revoke", "policy", "report"}
	// secretStores contain nothing but credentials, so their commands need no noun.
	secretStores = []string{"vault", "bao", "op", "bw", "lpass", "pass", "gopass", "sops", "security", "secret-tool",
		"keyctl"}
	revealFlags = []string{"--with-decryption", "--show-secrets", "--show-token", "--show-password", "--reveal"}
)

// printsCredential reports whether the command writes a credential to its output.
func (c *invocation) printsCredential() bool {
	if slices.ContainsFunc(c.words[1:], func(w word) bool { return table.OneOf(c.entry.Credentials, w.text) }) {
		return true
	}
	if slices.Contains([]string{"kubectl", "oc"}, c.key[0]) {
		return c.printsClusterCredential()
	}
	if slices.Contains(secretStores, c.key[0]) && c.entry.Nests == "" {
		return c.readsSecretStore()
	}
	if c.isCheckTask() || c.entry.Nests != "" || (c.known && c.entry.File != "cloud") {
		return false
	}
	terms := c.listCommandTerms()[1:]
	var words []string
	for _, term := range terms {
		if !strings.HasPrefix(term, "-") {
			words = append(words, redact.SplitName(term)...)
		}
	}
	switch {
	case containsAny(terms, revealFlags):
		return true
	case containsAll(words, "get", "credentials") && containsAny(words, []string{"clusters", "aks"}):
		return false // it writes a kubeconfig
	case containsAny(words, credentialNouns):
		creates := containsAny(words, []string{"create", "generate", "reset"}) &&
			!containsAny(words, []string{"secret", "secrets"})
		return (creates || containsAny(words, printVerbs)) && !containsAny(words, metadataWords)
	}
	// Cloud accounts also call a credential a key.
	return c.known && (containsAll(words, "create", "access", "key") || containsAll(words, "assume", "role") ||
		containsAll(words, "connection", "string") || (c.key[0] == "az" && containsAll(words, "keys", "list")))
}

func (c *invocation) readsSecretStore() bool {
	words := redact.SplitName(strings.Join(listTexts(c.words[1:]), " "))
	if c.key[0] == "pass" || c.key[0] == "gopass" {
		// An entry's name alone prints it.
		return len(words) > 0 && !slices.Contains([]string{"ls", "list", "find", "insert", "git", "version"}, words[0])
	}
	return containsAny(words, []string{"read", "get", "show", "print", "export", "inject", "unwrap", "unlock", "lookup",
		"decrypt", "dump", "pipe"}) ||
		containsAll(words, "find", "password") || containsAll(words, "token", "create") ||
		slices.Contains(listTexts(c.words), "-d") || (c.key[0] == "bw" && slices.Contains(words, "items"))
}

// printsClusterCredential leaves out listing secrets, which prints only their names.
func (c *invocation) printsClusterCredential() bool {
	words := listTexts(c.words[1:])
	namesSecret := slices.ContainsFunc(c.listOperands(), func(a *argument) bool {
		return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(a.text), func(r rune) bool {
			return strings.ContainsRune(",/.", r)
		}),
			func(kind string) bool { return kind == "secret" || kind == "secrets" })
	})
	printsData := c.hasFlagClass(table.UnknownFlag) || slices.ContainsFunc(c.findFlags("-o"), func(a *argument) bool {
		return !slices.Contains([]string{"name", "wide"}, strings.TrimPrefix(a.text, "="))
	})
	return (slices.Contains(words, "get") && namesSecret && printsData) ||
		containsAll(words, "create", "token") ||
		(containsAll(words, "config", "view") && containsAny(words, []string{"--raw", "--raw=true", "--flatten"})) ||
		(slices.Contains(words, "whoami") && containsAny(words, []string{"-t", "--show-token"}))
}

// analyzeInspect separates a template that selects a container's status from output that includes its environment.
func (c *invocation) analyzeInspect() {
	formats := c.findFlags("-f")
	if formats == nil || slices.ContainsFunc(formats, func(a *argument) bool {
		return !a.isStatic() || printsEnvironment(a.text)
	}) {
		c.raiseEffect(table.Unusual)
	}
}

// printsEnvironment reports whether a Go template may print a container's environment or command line.
func printsEnvironment(template string) bool {
	actions := regexp.MustCompile(`(?s)\{\{.*?\}\}`).FindAllString(template, -1)
	// A string literal could hide the end of an action from the expression.
	if actions == nil || regexp.MustCompile("[\"`][^\"`{]*\\}\\}[^{]*[\"`][^{]*\\}\\}").MatchString(template) {
		return true
	}
	for _, reference := range regexp.MustCompile(`[.$][\w.]*`).FindAllString(strings.Join(actions, ""), -1) {
		fields := strings.Split(strings.ToLower(reference), ".")
		last := fields[len(fields)-1]
		if slices.Contains([]string{"", "$", "config", "containerconfig"}, last) ||
			containsAny(fields, []string{"env", "args", "cmd", "entrypoint", "createcommand", "spec", "previousspec"}) {
			return true
		}
	}
	return false
}
