package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// analyzeJoinedCommand is for a wrapper that joins its operands with spaces and gives the result to sh.
func (c *invocation) analyzeJoinedCommand() {
	var texts []string
	operands := c.listOperands()
	for _, arg := range operands {
		texts = append(texts, arg.text)
		c.unresolved = c.unresolved || !arg.isStatic()
		// A wrapper that keeps its operands apart would run something other than the joined text.
		c.inline = c.inline || (len(operands) > 1 && quoteWord(arg.text) != arg.text)
	}
	if len(operands) == 0 || c.unresolved {
		return
	}
	c.args = slices.DeleteFunc(c.args, func(a argument) bool { return a.flag == nil })
	for _, text := range []string{"sh", "-c", strings.Join(texts, " ")} {
		c.args = append(c.args, argument{word: newLiteral(text), roles: table.Roles{table.Command}})
	}
}

// analyzeTmuxQuery treats a format as code unless it only names variables, since "#(...)" runs a shell command and
// modifiers can build one. A trailing ";" starts another tmux command.
func (c *invocation) analyzeTmuxQuery() {
	variable := regexp.MustCompile(`#\{[a-z_]+\}`)
	for _, arg := range c.words[1:] {
		c.unresolved = c.unresolved || !arg.isStatic()
		if strings.Contains(variable.ReplaceAllString(arg.text, ""), "#") || strings.HasSuffix(arg.text, ";") {
			c.inline = true
		}
	}
}
