// Package shell statically analyzes a shell command and returns its needs. It runs nothing: it follows
// the script with what is known of its directory and variables, and looks each program up in a table.
package shell

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// Limits on one command. Past any of them it matches only itself.
const (
	maxScriptBytes = 1 << 20
	// maxDepth bounds the nesting of statements, substitutions, functions and wrappers.
	maxDepth = 100
	// maxWork bounds the statements followed and words expanded, loops unrolled.
	maxWork = 20_000
	// maxExpandedBytes bounds all the text that expansions produce.
	maxExpandedBytes = 8 << 20
	maxVariables     = 256
	// maxDirs bounds the directories that a script may be in at one point.
	maxDirs     = 4
	maxDirBytes = 512
	maxNeeds    = 400
)

// A Program is one entry of the table of programs.
type Program = table.Program

// A Analyzer turns commands into needs. It is safe for concurrent use.
type Analyzer struct{ table *table.Table }

// New returns a reader whose table is the built-in one, extended by extra.
func New(extra map[string]Program) (*Analyzer, error) {
	for _, key := range slices.Sorted(maps.Keys(extra)) {
		if name := extra[key].Reader; name != "" && findProgramAnalyzer(name) == nil {
			return nil, fmt.Errorf("program %q: there is no reader named %q", key, name)
		}
	}
	t, err := table.New(extra)
	if err != nil {
		return nil, err
	}
	return &Analyzer{t}, nil
}

// Needs returns what command would do when run in dir, which is empty if it is not known.
// Only a command with no effect has none.
func (r *Analyzer) Needs(p *workspace.Workspace, dir, command string) []need.Need {
	w := r.newWalker(p, dir, command)
	w.walkScript(command, syntax.LangBash, state{dirs: []string{dir}})
	w.walkUncalledFunctions()
	w.addGlobListNeeds()
	w.markOpaqueIfGlobMatchesFlag()
	w.markOpaqueIfLinked()
	if w.limitExceeded {
		w.commands = nil
		w.needs = append(w.needs, w.buildOpaqueNeed(command))
		w.scanScriptForAdminCommands()
	}
	return w.needs
}

// BuildOpaqueNeed returns the need of text that is not read at all, and so matches only itself.
func (r *Analyzer) BuildOpaqueNeed(p *workspace.Workspace, dir, text string) need.Need {
	return r.newWalker(p, dir, text).buildOpaqueNeed(text)
}

func (r *Analyzer) newWalker(p *workspace.Workspace, dir, text string) *walker {
	return &walker{
		table: r.table, place: p, startDir: dir, script: text, masks: sync.OnceValue(func() redact.ScriptSecrets { return redact.FindSecrets(text) }),
		needIndexes: map[string]int{}, readCountByDir: map[string]int{}, written: map[string]bool{}, unusedMatches: map[string]string{},
	}
}
