package shell

import (
	"cmp"
	"slices"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// analyzeTrailingFlags adds needs for the second meaning of a flag that follows an operand. GNU programs take it for
// a flag.
// BSD programs, Go programs, awk and unzip take it, and its value, for more operands.
func (c *invocation) analyzeTrailingFlags() {
	// The empty word of "sed -i ''" is no operand.
	first := slices.IndexFunc(c.args, func(a argument) bool { return a.flag == nil && (a.text != "" || a.unknown) })
	if first < 0 || c.effect != table.None || len(c.key) > 1 || c.entry.Permutes {
		return
	}
	leading, specs := c.args[:first], c.getOperandSpecs()
	last, trailing := specs[len(specs)-1], map[string]bool{}
	for _, arg := range c.args[first:] {
		if arg.flag == nil {
			continue
		}
		if plain := c.table.Find(c.key...); plain != nil && slices.Contains(c.form, arg.flag.Name) {
			// The flag may not have selected its form, as in "unzip a.zip -l".
			c.raiseEffect(cmp.Or(plain.Effect, table.Run))
			continue
		}
		if arg.roles.Has(table.Sed) && !slices.ContainsFunc(leading, func(a argument) bool {
			return a.roles.Has(table.Sed)
		}) {
			// The first operand may be the script.
			c.inline = true
		}
		trailing[arg.flag.Name] = true
		if arg.flag.TakesNext() && arg.roles.Has(table.Text) && arg.isStatic() {
			c.analyzeAsOperand(arg.word, last)
		}
	}
	for _, written := range c.findFlagWords(trailing) {
		c.analyzeAsOperand(written, last)
	}
}

// findFlagWords returns the words that contain one of the named flags, in any form or bundle.
func (c *invocation) findFlagWords(names map[string]bool) []word {
	return slices.DeleteFunc(slices.Clone(c.words[1:]), func(w word) bool {
		if !w.isStatic() || len(w.text) < 2 || w.text[0] != '-' || len(names) == 0 {
			return true
		}
		return !slices.ContainsFunc(c.entry.ParseFlags(w.text), func(use table.ParsedFlag) bool { return names[use.Name] })
	})
}

// analyzeAsOperand records the needs of a word that may be the operand, but more likely names no file.
func (c *invocation) analyzeAsOperand(file word, operand table.Operand) {
	exists := c.fileExists(c.dir, file.text)
	switch {
	case operand.Roles.Has(table.Write) && (exists || !operand.Repeats):
		c.addFileNeed(need.Write, c.dir, file, nil)
	case operand.Roles.Has(table.Write):
		c.addFileNeedIfGuarded(need.Write, c.dir, file)
	case exists && (!c.isDir(c.dir, file.text) || c.recursive || !operand.Roles.Has(table.Read)):
		for _, role := range operand.Roles {
			c.applyRole(role, argument{word: file, roles: operand.Roles})
		}
	case !exists && operand.Roles.Has(table.Read, table.Tree) && c.disk.wrote:
		c.addFileNeedIfGuarded(need.Read, c.dir, file)
	}
}
