package shell

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

const (
	xargsSeparators = " \t\n\r\v\f"
	// xargsSyntax contains the characters that xargs interprets in its input, unless it is given -0.
	xargsSyntax = xargsSeparators + `'"\`
	// maxXargsEntries bounds the directory entries that are searched for names with such characters.
	maxXargsEntries = 200_000
)

var xargsQuoteRemover = strings.NewReplacer(`'`, "", `"`, "", `\`, "")

func (c *invocation) analyzeXargs() {
	var command []word
	for _, arg := range c.listOperands() {
		command = append(command, arg.word)
		arg.markConsumed()
	}
	if command == nil {
		return
	}
	items := c.resolveXargsItems(command[0])
	if placeholder := c.findFlags("-I"); placeholder != nil {
		command = replacePlaceholder(command, placeholder[len(placeholder)-1].text, items)
	} else {
		command = append(command, items...)
	}
	c.walkPerFileCommand(command)
}

// resolveXargsItems returns the arguments that xargs reads from its input for program.
func (c *invocation) resolveXargsItems(program word) []word {
	unknown := []word{newUnknownWords("…")}
	if text := c.input.text; text != nil && text.processes != "" && !c.hasFlag("-a") {
		unknown[0].processes = text.processes
	}
	// A file name can start with a dash, so the names are trusted only for a program that no flag makes dangerous.
	entry := c.table.Find(program.text)
	if c.input.names == nil || entry == nil || !entry.IsAlwaysReadOnly() || !program.isStatic() || c.hasFlag("-a") {
		return unknown
	}
	items := slices.Clone(c.input.names)
	for i := range items {
		options := *items[i].within
		options.FollowSymlinks = true
		items[i].within = &options
	}
	if c.hasFlag("-0") {
		return items
	}
	for _, root := range c.input.names {
		fragments, complete := c.findNameFragments(root)
		if !complete {
			return unknown
		}
		items = append(items, fragments...)
	}
	return items
}

// findNameFragments returns the existing files that xargs would name by splitting or unquoting a path under root,
// as it turns "notes .env" into "notes" and ".env". complete is false if a fragment may be missing, or is a flag.
func (c *invocation) findNameFragments(root word) (fragments []word, complete bool) {
	if c.disk.createdSplitName || c.dir == "" {
		return nil, false
	}
	directory, entryCount := c.place.Resolve(c.dir, root.text), 0
	complete = true
	_ = filepath.WalkDir(directory, func(path string, entry fs.DirEntry, err error) error {
		entryCount++
		if entryCount > maxXargsEntries || !complete {
			complete = false
			return fs.SkipAll
		}
		if err == nil && entry.IsDir() && path != directory && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		printed := root.text + path[len(directory):]
		if !strings.ContainsAny(printed, xargsSyntax) {
			return nil
		}
		for _, fragment := range splitXargsInput(printed) {
			if (len(fragment) > 1 && fragment[0] == '-') || !c.consumeBudget(1) {
				complete = false
			} else if c.fileExists(c.dir, fragment) {
				fragments = append(fragments, newLiteral(fragment))
			}
		}
		return nil
	})
	return fragments, complete
}

// splitXargsInput returns the arguments that text may become, whether xargs splits it at blanks or, with -I, at newlines.
func splitXargsInput(text string) []string {
	unquoted := xargsQuoteRemover.Replace(text)
	fields := strings.FieldsFunc(unquoted, func(r rune) bool { return strings.ContainsRune(xargsSeparators, r) })
	if unquoted != text || strings.Contains(text, "\n") {
		fields = append(fields, strings.Split(unquoted, "\n")...)
	}
	return fields
}
