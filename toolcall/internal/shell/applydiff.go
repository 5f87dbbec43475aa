package shell

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// analyzeGitApply adds needs for the files that git apply and git am write.
func (c *invocation) analyzeGitApply(operands []*argument) {
	if c.hasFlag("--continue", "--abort") || c.hasFlag("--check") && !c.hasFlagClass(table.UnknownFlag) {
		return
	}
	// git resolves the names of a diff in its own format from the top of the working tree, and others from here.
	dirs := slices.Compact([]string{c.place.Resolve(c.dir, "."), c.findRepositoryRoot()})
	c.analyzeDiffs(operands, dirs, 1)
}

// analyzePatchProgram adds needs for the files that patch writes.
func (c *invocation) analyzePatchProgram() {
	if c.hasFlag("--dry-run") {
		return
	}
	sources, operands := c.findFlags("-i"), c.listOperands()
	if len(operands) > 1 {
		sources = append(sources, operands[1])
	}
	if len(operands) > 0 {
		// The first operand replaces the names in the diff.
		c.analyzeDiffs(sources, nil, -1)
		return
	}
	c.analyzeDiffs(sources, []string{c.dir}, -1)
}

// analyzeDiffs adds the needs of applying the diffs in sources, or in the input, in each of dirs.
// It binds the approval to their contents. If they cannot be read, the approval is for one call.
func (c *invocation) analyzeDiffs(sources []*argument, dirs []string, stripCount int) {
	if c.isHelpRequest() || !c.isDir(c.startDir, ".") {
		return
	}
	text, readable := c.loadDiffs(sources)
	for _, flag := range c.findFlags("-p") {
		var err error
		stripCount, err = strconv.Atoi(flag.text)
		readable = readable && err == nil
	}
	changes, parsed := workspace.ParseDiff(text, stripCount, c.hasFlag("-R"))
	// An unknown flag, such as --directory, may send the changes elsewhere.
	if !readable || c.hasFlagClass(table.UnknownFlag) || !parsed && text != "" && dirs != nil {
		c.addOneTimeNeed()
	}
	for _, change := range changes {
		for _, dir := range dirs {
			c.addFileNeed(change.Action, dir, newLiteral(filepath.FromSlash(change.Path)), nil)
		}
	}
	if text != "" {
		c.addContentsNeed("the diff", text, false)
	}
}

func (c *invocation) loadDiffs(sources []*argument) (string, bool) {
	if len(sources) == 0 {
		sources = []*argument{{word: newLiteral("-")}}
	}
	var all strings.Builder
	for _, source := range sources {
		text, ok := c.loadText(source.word)
		// A file that is missing, and that nothing can have created, makes the command fail.
		isMissing := source.isStatic() && source.text != "-" && source.text != substitutedFile &&
			!c.fileExists(c.dir, source.text) && !c.disk.wrote && !c.disk.removed
		if !ok && !isMissing {
			return "", false
		}
		all.WriteString(text)
	}
	return all.String(), true
}

// loadText returns what a program would read from file, or from its input for "-".
func (c *invocation) loadText(file word) (string, bool) {
	dir := c.dir
	if file.text == "-" {
		if text := c.input.text; text != nil && !text.unknown {
			return text.text, true
		}
		file = newLiteral(c.input.file)
		dir = ""
	}
	if !file.isStatic() || file.text == "" || c.wroteFile(dir, file.text) {
		return "", false
	}
	// The names and the digest of a secret's contents must not reach a need.
	if slices.ContainsFunc(c.place.BuildNeeds(need.Read, dir, file.text, false), func(n need.Need) bool {
		return n.Action() != need.Read
	}) {
		return "", false
	}
	return workspace.ReadText(c.place.Resolve(dir, file.text))
}

// wroteFile reports whether an earlier part of the command may have written path.
func (c *invocation) wroteFile(dir, path string) bool {
	writes := c.place.BuildNeeds(need.Write, dir, path, false)
	return slices.ContainsFunc(c.needs, func(earlier need.Need) bool {
		return slices.ContainsFunc(writes, func(n need.Need) bool {
			return n.Capability.Within(earlier.Capability, kernel.Address{})
		})
	})
}
