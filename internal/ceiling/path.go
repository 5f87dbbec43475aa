package ceiling

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

const (
	anyDepth  = "**"
	wildcards = "*?[{"
	// minTruncatedNameBytes is shorter than any name that a segment has had to cut.
	minTruncatedNameBytes = 64
)

type anchor int

const (
	atRoot anchor = iota
	atHome
	atCheckout
)

// A pathPattern restricts what it matches, and all that lies below.
type pathPattern struct {
	anchor anchor
	// parentCount counts the ".." before the globs, of which there is one for each name.
	parentCount int
	globs       []string

	// symlinkTarget is where the pattern leads through symbolic links, and clear are the trees
	// that were seen to contain no match. [Ceiling.OnDisk] sets them.
	symlinkTarget  *absolutePattern
	unmatchedTrees map[string]bool
}

// A absolutePattern pattern is plain names from the root, then globs.
type absolutePattern struct{ names, globs []string }

func parsePath(pattern string) (pathPattern, error) {
	p := pathPattern{anchor: atCheckout}
	pattern = filepath.ToSlash(pattern)
	switch first, rest, _ := strings.Cut(pattern, "/"); {
	case first == "~":
		p.anchor = atHome
		pattern = "./" + rest
	case strings.HasPrefix(first, "~"), strings.HasPrefix(first, "$"), strings.HasPrefix(first, "%"):
		return p, errors.New("only ~/ is expanded: write the path from ~/, from / or from the project")
	case strings.ContainsAny(pattern[:1], `"'`):
		return p, errors.New("write the path with no quotes, even if it has spaces")
	case first == "" || first == anyDepth || filepath.IsAbs(pattern):
		p.anchor = atRoot
	case first == pattern && strings.Contains(first, "*"):
		p.anchor = atRoot
		pattern = anyDepth + "/" + pattern
	}
	for _, glob := range splitPath(path.Clean(pattern)) {
		switch {
		case glob == ".":
		case glob == "..":
			p.parentCount++
		case !doublestar.ValidatePattern(glob):
			return p, errors.New("a bracket or brace is not closed within one name of the path")
		default:
			p.globs = append(p.globs, glob)
		}
	}
	for len(p.globs) > 0 && p.globs[len(p.globs)-1] == anyDepth {
		p.globs = p.globs[:len(p.globs)-1]
	}
	return p, nil
}

func (p pathPattern) makeAbsolute(r *toolcall.Reading) absolutePattern {
	var names []string
	switch {
	case p.anchor == atCheckout:
		names = splitCheckout(r)
	case p.anchor == atHome && r.Home == "":
		return absolutePattern{globs: append([]string{anyDepth}, p.globs...)}
	case p.anchor == atHome:
		names = splitPath(r.Home)
	}
	return absolutePattern{names[:max(0, len(names)-p.parentCount)], p.globs}
}

// splitCheckout gives a project that has no directory a name that no real one can have.
func splitCheckout(r *toolcall.Reading) []string {
	if r.Checkout == "" {
		return []string{".."}
	}
	return splitPath(r.Checkout)
}

func (p pathPattern) restricts(n need.Need, r *toolcall.Reading) bool {
	own, ok := parseFile(n.Capability, r)
	if !ok {
		return false
	}
	files := []file{own}
	for _, alias := range n.Aliases {
		files = append(files, file{parseNames(alias), own.isTree})
	}
	pattern := p.makeAbsolute(r)
	for _, f := range files {
		f.isTree = f.isTree && !p.unmatchedTrees[need.Format(n.Capability)]
		if pattern.matches(f) || (p.symlinkTarget != nil && p.symlinkTarget.matches(f)) {
			return true
		}
		// Where another project starts is not known here, so its rules apply at any depth.
		isOtherProject := p.anchor == atCheckout && p.parentCount == 0 && len(p.globs) > 0 && n.Capability.Resource.Namespace != need.Scratch && !f.isInCheckout(r)
		if isOtherProject && (absolutePattern{globs: append([]string{anyDepth}, p.globs...)}).matches(file{names: f.names}) {
			return true
		}
	}
	return false
}

// A file is an absolute path, or with tree all that lies below it too.
type file struct {
	names  []name
	isTree bool
}

type name struct {
	text string
	// isPartial says that text is masked or cut.
	isPartial bool
}

func parseFile(c kernel.Capability, r *toolcall.Reading) (f file, ok bool) {
	switch c.Resource.Namespace {
	case need.Project:
		for _, text := range splitCheckout(r) {
			f.names = append(f.names, name{text: text})
		}
	case need.Files, need.Scratch:
	default:
		return f, false
	}
	path := c.Resource.Path
	f.names = append(f.names, parseNames(path)...)
	f.isTree = c.Scope == kernel.Descendants || (len(path) == kernel.MaxEntries && !need.IsComplete(path[len(path)-1]))
	return f, true
}

func parseNames(segments []string) (names []name) {
	for _, segment := range segments {
		// The last segment of a very deep path contains several names.
		for _, text := range splitPath(need.Text(segment)) {
			names = append(names, name{text, !need.IsComplete(segment)})
		}
	}
	return names
}

// isInCheckout reports whether f is in the caller's checkout, and not in a worktree kept there.
func (f file) isInCheckout(r *toolcall.Reading) bool {
	checkout, f := splitCheckout(r), file{names: f.names}
	return absolutePattern{names: checkout}.matches(f) && !absolutePattern{checkout, []string{anyDepth, "{.,}worktrees", "*"}}.matches(f)
}

func (p absolutePattern) matches(f file) bool {
	for i, want := range p.names {
		if i == len(f.names) {
			return f.isTree && want != ".."
		}
		if !f.names[i].equals(want) {
			return false
		}
	}
	rest := f.names[len(p.names):]
	// reached[i] says that the globs so far can take exactly i names.
	reached := make([]bool, len(rest)+1)
	reached[0] = true
	for _, glob := range p.globs {
		if f.isTree && reached[len(rest)] {
			return true
		}
		next := make([]bool, len(reached))
		for i := range next {
			if glob == anyDepth {
				next[i] = reached[i] || (i > 0 && next[i-1])
			} else {
				next[i] = i > 0 && reached[i-1] && rest[i-1].matches(glob)
			}
		}
		reached = next
	}
	return slices.Contains(reached, true)
}

func (n name) equals(text string) bool {
	if n.isPartial && (len(text) > minTruncatedNameBytes || strings.EqualFold(redact.Text(text), n.text)) {
		return true
	}
	return foldName(norm.NFC, text) == foldName(norm.NFC, n.text)
}

// matches also takes the glob as plain text, for a name such as [id].
func (n name) matches(glob string) bool {
	return n.equals(glob) || (n.isPartial && strings.ContainsAny(glob, wildcards)) ||
		n.matchesInForm(norm.NFC, glob) || n.matchesInForm(norm.NFD, glob)
}

// matchesInForm is tried in both forms, because "?" matches "é" only in NFC and "e*" matches it only in NFD.
func (n name) matchesInForm(form norm.Form, glob string) bool {
	return doublestar.MatchUnvalidated(foldName(form, glob), foldName(form, n.text))
}

// foldName removes differences of letter case and Unicode normalization from text.
func foldName(form norm.Form, text string) string {
	return form.String(need.FoldText(norm.NFD.String(text)))
}

func splitPath(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}
