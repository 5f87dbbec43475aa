package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxIgnoreBytes bounds an ignore file, since each rule is tried on each directory.
const maxIgnoreBytes = 64 << 10

// ignoreSet are the ignore rules in force in a directory. The user's global ones are
// left out, which can only add a question.
type ignoreSet struct {
	inRepository bool
	rules        []ignoreRule
	// overrides are the "!" lines of search tools' own ignore files, which outrank git's.
	overrides []ignoreRule
}

type ignoreRule struct {
	dir, glob           string
	negated, onlyForDir bool
}

// loadInheritedIgnores returns the rules that dir inherits.
func (p *Workspace) loadInheritedIgnores(dir string) ignoreSet {
	root := p.findCheckout(dir)
	if root == "" || root == dir {
		return ignoreSet{}
	}
	parent := filepath.Dir(dir)
	entries, _ := readDir(parent, maxEntries)
	return p.loadInheritedIgnores(parent).enterDirectory(parent, entries)
}

// enterDirectory returns the rules in force inside dir.
func (ig ignoreSet) enterDirectory(dir string, entries []fs.DirEntry) ignoreSet {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if has(".git") {
		ig.inRepository, ig.rules = true, readIgnores(dir, filepath.Join(".git", "info", "exclude"))
	}
	if ig.inRepository && has(".gitignore") {
		ig.rules = slices.Concat(ig.rules, readIgnores(dir, ".gitignore"))
	}
	for _, name := range []string{".ignore", ".rgignore"} {
		if has(name) {
			ig.overrides = slices.Concat(ig.overrides, readIgnores(dir, name))
		}
	}
	return ig
}

func readIgnores(dir, name string) []ignoreRule {
	text, ok := readFile(filepath.Join(dir, name), maxIgnoreBytes)
	if !ok {
		// What cannot be read may revive any file.
		return []ignoreRule{{dir: dir, glob: "*", negated: true}}
	}
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.onlyForDir = strings.CutSuffix(line, "/")
		// To git, a/** is what lies inside a, and braces are plain text.
		if strings.HasSuffix(line, "/**") {
			line += "/*"
		}
		rule.glob = strings.ReplaceAll(strings.ReplaceAll(line, "{", `\{`), "}", `\}`)
		rules = append(rules, rule)
	}
	return rules
}

func (ig ignoreSet) match(file string, isDirectory bool) bool {
	if slices.ContainsFunc(ig.overrides, func(r ignoreRule) bool { return r.negated && r.match(file, isDirectory) }) {
		return false
	}
	for _, rule := range slices.Backward(ig.rules) {
		if rule.match(file, isDirectory) {
			return !rule.negated
		}
	}
	return false
}

func (r ignoreRule) match(file string, isDirectory bool) bool {
	if r.onlyForDir && !isDirectory {
		return false
	}
	subject := filepath.Base(file)
	if strings.Contains(r.glob, "/") {
		subject, _ = cutRoot(r.dir, file)
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(r.glob, "/"), filepath.ToSlash(subject))
}
