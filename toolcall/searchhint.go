package toolcall

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// maxHintedFiles is the largest number of secret files that a search hint lists.
const maxHintedFiles = 4

// FormatSearchHint returns a sentence that names the secret files that a recursive search reaches, and the
// arguments that exclude them. It returns "" if the call is not such a search, or names a secret itself.
func FormatSearchHint(r *Reading) string {
	var names, arguments []string
	for _, n := range r.Needs {
		if n.Action() != need.ReadSecret {
			continue
		}
		segments := n.Capability.Resource.Path
		if len(segments) == 0 || isSearchRoot(r, n) {
			return ""
		}
		name := need.Text(segments[len(segments)-1])
		argument := formatExclusion(r, n, name)
		if argument == "" {
			return ""
		}
		if !slices.Contains(arguments, argument) {
			names, arguments = append(names, name), append(arguments, argument)
		}
	}
	if len(names) == 0 || len(names) > maxHintedFiles {
		return ""
	}
	fix := "add " + strings.Join(arguments, " ")
	if r.Tool == "Grep" {
		fix = fmt.Sprintf("set glob to %q", strings.Join(arguments, " "))
	}
	return fmt.Sprintf("The search would read %s. To skip secrets, %s.", strings.Join(names, ", "), fix)
}

// isSearchRoot reports whether secret stands for a whole tree that has too many secrets to list.
func isSearchRoot(r *Reading, secret need.Need) bool {
	return slices.ContainsFunc(r.Needs, func(n need.Need) bool {
		return n.Action() == need.Read && slices.Equal(n.Capability.Resource.Path, secret.Capability.Resource.Path)
	})
}

// formatExclusion returns the argument that makes the search skip name, the file or directory of secret, or "".
func formatExclusion(r *Reading, secret need.Need, name string) string {
	// The agent pastes name into a command, so it must need no quoting.
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return ""
	}
	if r.Tool == "Grep" {
		if path.Base(r.Summary) == name || strings.HasSuffix(r.Summary, " in "+name) {
			return ""
		}
		return "!" + name
	}
	// One command may be listed in several spellings, and several commands may reach one secret.
	commands := secret.Commands()
	if len(commands) == 0 || slices.ContainsFunc(commands, func(words []string) bool { return words[0] != commands[0][0] }) {
		return ""
	}
	if slices.ContainsFunc(slices.Concat(commands...), func(word string) bool {
		// An exclusion does not override an explicit operand or an inclusion.
		return path.Base(word) == name || word == "-g" || strings.HasPrefix(word, "--include") || strings.HasPrefix(word, "--glob")
	}) {
		return ""
	}
	switch path.Base(commands[0][0]) {
	case "grep", "egrep", "fgrep", "ggrep":
		if secret.Capability.Scope == kernel.Descendants {
			return "--exclude-dir=" + name
		}
		return "--exclude=" + name
	case "rg":
		return "-g '!" + name + "'"
	}
	return ""
}
