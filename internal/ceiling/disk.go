package ceiling

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// maxEntries bounds the files that OnDisk looks at for one call.
const maxEntries = 100_000

// ResolveOnDisk returns the ceiling as it stands for one call on this machine. A rule whose path
// is a symbolic link then restricts the link's target too, and a rule such as read:**/*.db
// no longer restricts a tree that has no such file. With no rule on a path it reads nothing.
func (c *Ceiling) ResolveOnDisk(r *toolcall.Reading) *Ceiling {
	if !c.hasPaths {
		return c
	}
	resolved := &Ceiling{rules: slices.Clone(c.rules), hasPaths: true}
	remainingEntries := maxEntries
	needs := slices.Clone(r.Needs)
	for _, n := range r.Needs {
		needs = append(needs, n.IndirectNeeds...)
	}
	for i, rule := range resolved.rules {
		p, ok := rule.target.(pathPattern)
		if !ok {
			continue
		}
		p.symlinkTarget = p.makeAbsolute(r).resolveSymlinks()
		p.unmatchedTrees = map[string]bool{}
		rule.target = p
		for _, n := range needs {
			n.Capability.Resource.Namespace = strings.TrimPrefix(n.Capability.Resource.Namespace, need.Unsandboxed)
			// A write may make a file that is not there yet.
			createsNoFile := len(n.Capability.Actions) == 1 && slices.Contains([]string{need.List, need.Read, need.ReadSecret, need.Delete}, n.Action())
			if createsNoFile && n.Capability.Scope == kernel.Descendants && len(n.Aliases) == 0 && rule.restricts(n, r) {
				tree, _ := parseFile(n.Capability, r)
				p.unmatchedTrees[need.Format(n.Capability)] = p.isAbsentFrom(tree, r, &remainingEntries)
			}
		}
		resolved.rules[i] = rule
	}
	return resolved
}

// resolveSymlinks resolves the links in the part of the pattern that has no wildcard and exists.
func (p absolutePattern) resolveSymlinks() *absolutePattern {
	literalCount := slices.IndexFunc(p.globs, func(glob string) bool { return strings.ContainsAny(glob, wildcards) })
	if literalCount < 0 {
		literalCount = len(p.globs)
	}
	names := slices.Concat(p.names, p.globs[:literalCount])
	for end := len(names); end > 0 && names[0] != ".."; end-- {
		path := joinPath(names[:end])
		for _, variant := range slices.Compact([]string{path, norm.NFC.String(path), norm.NFD.String(path)}) {
			if target, err := filepath.EvalSymlinks(variant); err == nil {
				return &absolutePattern{append(splitPath(target), names[end:]...), p.globs[literalCount:]}
			}
		}
	}
	return nil
}

// isAbsentFrom reports whether the whole of a tree was read, and nothing in it matches.
func (p pathPattern) isAbsentFrom(tree file, r *toolcall.Reading, remainingEntries *int) bool {
	pattern := p.makeAbsolute(r)
	if !slices.Contains(pattern.globs, anyDepth) {
		return false
	}
	var root []string
	for _, n := range tree.names {
		root = append(root, n.text)
		if n.isPartial || n.text == "." || n.text == ".." {
			return false
		}
	}
	return filepath.WalkDir(joinPath(root), func(path string, _ fs.DirEntry, err error) error {
		var f file
		for _, text := range splitPath(path) {
			f.names = append(f.names, name{text: text})
		}
		*remainingEntries--
		if *remainingEntries < 0 || pattern.matches(f) || (p.symlinkTarget != nil && p.symlinkTarget.matches(f)) {
			return os.ErrExist
		}
		return err
	}) == nil
}

func joinPath(names []string) string {
	path := strings.Join(names, string(filepath.Separator))
	if filepath.VolumeName(path) == "" {
		return string(filepath.Separator) + path
	}
	return path
}
