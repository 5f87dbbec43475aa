package shell

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// maxRewrites bounds a cycle of entries that are each written as the next.
const maxRewrites = 4

// parseArguments finds the subcommands, and sorts the rest into flags and operands.
func (c *invocation) parseArguments(rest []word) {
	operands, rewrites, flagsEnded := 0, 0, false
	for {
		if c.entry.As != "" && rewrites < maxRewrites {
			rewrites++
			rest = c.rewriteAlias(rest)
			continue
		}
		if len(rest) == 0 {
			return
		}
		if c.entry.Reader == "tar" && len(c.args) == 0 && rest[0].isStatic() && !strings.HasPrefix(rest[0].text, "-") {
			rest = normalizeTarFlags(rest)
		}
		arg := rest[0]
		rest = rest[1:]
		roles := c.getOperandRoles(operands)
		isFlag := !flagsEnded && len(arg.text) > 1 && arg.text[0] == '-' &&
			(!arg.unknown || strings.HasPrefix(arg.knownPrefix, "-"))
		switch {
		case c.entry.Reader == "find" || (roles.Has(table.Argument) && operands > 0):
		case isFlag && arg.text == "--" && !roles.Has(table.Argument):
			flagsEnded, c.doubleDashIndex = true, operands
			continue
		case isFlag && !arg.splits && (!roles.Has(table.Argument) || c.isKnownFlag(arg.text)):
			rest = c.parseFlagWord(arg, rest)
			if len(c.args) > 0 && c.args[len(c.args)-1].roles.Has(table.Command) {
				flagsEnded = true
			}
			continue
		case operands == 0 && !flagsEnded && arg.isStatic() && !isFlag && c.enterSubcommand(arg.text):
			continue
		case !flagsEnded && arg.mayBeFlag():
			c.possibleFlagIndexes = append(c.possibleFlagIndexes, len(c.args))
		}
		flagsEnded = flagsEnded || roles.Has(table.Command, table.Argument)
		c.args = append(c.args, argument{word: arg})
		operands++
	}
}

func (c *invocation) isKnownFlag(text string) bool {
	return !slices.ContainsFunc(c.entry.ParseFlags(text), func(u table.ParsedFlag) bool {
		return u.Class == table.UnknownFlag
	})
}

func (c *invocation) enterSubcommand(subcommand string) bool {
	child := c.table.Find(append(slices.Clip(c.key), subcommand)...)
	if child == nil || strings.ContainsAny(subcommand, " \t\n") {
		return false
	}
	c.key, c.entry = append(c.key, subcommand), child.WithParent(c.entry)
	return true
}

// rewriteAlias replaces the words so far with the entry's canonical form.
func (c *invocation) rewriteAlias(rest []word) []word {
	flagWords := strings.Fields(c.entry.As)
	var words []word
	for _, text := range flagWords[1:] {
		if text == "*" {
			text = c.key[len(c.key)-1]
		}
		words = append(words, newLiteral(text))
	}
	if flagWords[0] != "*" {
		c.key[0] = flagWords[0]
		if !c.untrusted {
			c.program = flagWords[:1]
		}
	}
	c.key = c.key[:1]
	c.entry = c.table.Find(c.key...)
	if c.entry == nil {
		c.entry = &table.Entry{}
	}
	return append(words, rest...)
}

// parseFlagWord analyzes one word of flags, and returns what is left after any value.
func (c *invocation) parseFlagWord(arg word, rest []word) []word {
	for _, use := range c.entry.ParseFlags(arg.text) {
		value := newLiteral(use.Value)
		value.placeholder = arg.placeholder && use.Attached
		value.unknown = arg.unknown && use.Attached
		if name := len(arg.text) - len(use.Value); arg.unknown &&
			(!use.Attached || len(arg.knownPrefix) < name || (len(arg.knownPrefix) == name && arg.text[name-1] != '=')) {
			c.unresolved = true
		} else if arg.unknown {
			value.knownPrefix = arg.knownPrefix[name:]
		}
		roles := use.Roles
		switch {
		case use.TakesNext() && len(rest) > 0:
			value = rest[0]
			rest = rest[1:]
		case use.Class == table.UnknownFlag && !use.Attached && len(rest) > 0 && !strings.HasPrefix(rest[0].text, "-"):
			// The next word may be its value, so it goes with it, as well as being an operand.
			value = rest[0]
			roles = table.Roles{table.Path}
		case use.Class == table.UnknownFlag && use.Attached:
			roles = table.Roles{table.Path}
		case !use.Attached:
			roles = nil
		}
		c.args = append(c.args, argument{value, &use, roles})
		if use.Second != nil && len(rest) > 0 {
			c.args = append(c.args, argument{rest[0], &use, use.Second})
			rest = rest[1:]
		}
	}
	return rest
}

// getOperandSpecs returns the entry's operands. Operands of an unknown program have the Argument role.
func (c *invocation) getOperandSpecs() []table.Operand {
	role := table.Path
	switch {
	case c.entry.OperandSpecs() != nil:
		return c.entry.OperandSpecs()
	case !c.known || c.table.HasSubcommands(c.key...):
		role = table.Argument
	case c.entry.Effect == table.None:
		role = table.Text
	}
	return []table.Operand{{Roles: table.Roles{role}, Repeats: true}}
}

// getOperandRoles returns the roles of the next operand, as far as they affect where the flags end.
func (c *invocation) getOperandRoles(index int) table.Roles {
	if index == 0 || c.currentOperandSpecs == nil {
		c.currentOperandSpecs = c.getOperandSpecs()
	}
	specs := c.currentOperandSpecs
	if last := specs[len(specs)-1]; last.Repeats && index >= len(specs)-1 {
		return last.Roles
	}
	return nil
}

func (c *invocation) applyForms() {
	var applied []string
	for _, arg := range c.args {
		if arg.flag == nil || arg.flag.Class <= table.IgnoredFlag || slices.Contains(applied, arg.flag.Name) {
			continue
		}
		applied = append(applied, arg.flag.Name)
		if form := c.table.Find(append(slices.Clip(c.key), arg.flag.Name)...); form != nil {
			stricter := c.entry.Effect
			c.entry = form.Overlay(c.entry)
			if len(c.form) > 0 && getSeverity(stricter) > getSeverity(c.entry.Effect) {
				c.entry.Effect = stricter
			}
			c.form = append(c.form, arg.flag.Name)
		}
	}
	slices.Sort(c.form)
}

// assignRoles assigns each operand the roles of its position.
func (c *invocation) assignRoles() {
	c.effect = c.entry.Effect
	c.width = c.entry.Width
	c.group = c.entry.Group
	operands := c.listOperands()
	if len(operands) == 0 && c.entry.Bare != "" {
		c.effect = c.entry.Bare
	}
	specs := slices.DeleteFunc(slices.Clone(c.getOperandSpecs()), func(o table.Operand) bool {
		return o.Roles.Has(table.Pattern, table.Sed, table.Awk, table.Jq, table.Script) && !o.Repeats &&
			slices.ContainsFunc(c.args, func(a argument) bool {
				return a.roles.Has(o.Roles...) || a.roles.Has(table.Command)
			})
	})
	if slices.ContainsFunc(c.args, func(a argument) bool { return a.roles.Has(table.Command) }) {
		specs = []table.Operand{{Roles: table.Roles{table.Command}, Repeats: true}}
	}
	for i, place := range specs {
		count := min(1, len(operands))
		if place.Repeats {
			count = max(0, len(operands)-(len(specs)-i-1))
		}
		for _, arg := range operands[:count] {
			arg.roles = place.Roles
		}
		operands = operands[count:]
		if place.Repeats && count == 0 && c.entry.Default != "" {
			c.args = append(c.args, argument{word: newLiteral(c.entry.Default), roles: place.Roles})
			c.defaulted = true
		}
	}
	if len(operands) > 0 {
		c.raiseEffect(table.Unusual)
		c.width = "exact"
	}
	for i := range c.args {
		if arg := &c.args[i]; arg.flag == nil && arg.roles == nil {
			arg.roles = table.Roles{table.Path}
		}
	}
}
