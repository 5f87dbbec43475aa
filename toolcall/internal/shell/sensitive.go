package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// classifyArguments raises the effect of a program whose arguments do more than its entry says.
func (c *invocation) classifyArguments() {
	if getSeverity(c.effect) < getSeverity(table.Run) || c.entry.File == "git" {
		return
	}
	c.analyzeLauncher()
	c.bindImplicitMergeRequest()
	if c.wipesDatabase() {
		c.raiseEffect(table.Destructive)
	}
	if c.printsCredential() {
		c.raiseEffect(table.Unusual)
		c.width = "once"
	}
}

// isCheckTask reports whether the command is a task such as "npm test", whose arguments only select what is checked.
func (c *invocation) isCheckTask() bool {
	if c.entry.Nests != "" || len(c.names) == 0 || isPathLike(c.names[0]) {
		return false
	}
	words := redact.SplitName(c.names[0])
	return len(words) > 0 && table.MatchesAny(words[0], checkTaskPatterns...) && !isWipeName(words)
}

// isProductionName reports whether an argument names a deployed environment, as config/prod.yaml does.
func isProductionName(text string) bool {
	words := redact.SplitName(text)
	file := redact.SplitName(filepath.Base(text))
	if strings.ContainsAny(text, " \n") || (filepath.Ext(text) != "" && containsAny(file, []string{"test", "spec"})) {
		return false
	}
	// In a longer name, as in live-reload, "live" is an ordinary word.
	isLive := slices.Contains(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return strings.ContainsRune("/.=:,", r)
	}), "live")
	return isLive || containsAny(words, []string{"prod", "production", "prd", "preprod", "staging"})
}

// listProductionArguments returns the arguments that name production and would otherwise vary inside the width.
func (c *invocation) listProductionArguments() []string {
	if c.entry.File == "git" || c.width == "exact" || c.width == "once" {
		return nil
	}
	var found []string
	for _, arg := range c.args {
		isFree := arg.flag == nil || arg.flag.Class == table.DefaultFlag
		if isFree && arg.roles.Has(table.Text, table.Path) && isProductionName(arg.text) {
			found = append(found, arg.text)
		}
	}
	return found
}

// isZero reports whether text is the number that usually turns a limit or a safeguard off.
func isZero(text string) bool { return text != "" && strings.Trim(text, "0") == "" }
