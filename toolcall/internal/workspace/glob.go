package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// maxMatches bounds one glob.
const maxMatches = 4096

// Glob expands a pattern as bash does by default: a backslash quotes, a leading dot must be
// written, ** is *, and a pattern that matches nothing stands for itself. Paths are spelled
// as the pattern spells them. It is not ok if the answer is too large or depends on the shell.
func (p *Workspace) Glob(dir, glob string) (paths []string, ok bool) {
	if p.isRemote {
		return []string{unescapeGlob(glob)}, true
	}
	if len(glob) > maxPathBytes || !filepath.IsAbs(joinUncleaned(dir, glob)) {
		return nil, false
	}
	paths = []string{""}
	entryCount := 0
	for i, part := range strings.Split(glob, "/") {
		for j := range paths {
			if i > 0 {
				paths[j] += "/"
			}
			if !pattern.HasMeta(part, 0) {
				paths[j] += unescapeGlob(part)
			}
		}
		if pattern.HasMeta(part, 0) {
			paths, ok = p.expandComponent(dir, paths, part, &entryCount)
			if !ok {
				return nil, false
			}
		}
	}
	var existing []string
	for _, path := range paths {
		if _, err := os.Lstat(joinUncleaned(dir, path)); err == nil {
			existing = append(existing, path)
		}
	}
	if existing == nil {
		return []string{unescapeGlob(glob)}, true
	}
	return existing, true
}

// expandComponent appends to each directory the names in it that match part.
func (p *Workspace) expandComponent(dir string, directories []string, part string, entryCount *int) (paths []string, ok bool) {
	expression, err := pattern.Regexp(part, pattern.EntireString)
	if err != nil {
		return nil, false
	}
	matcher, err := regexp.Compile(expression)
	dotted := hasPrefix(part, ".", `\.`)
	// Before version 5.2, bash lets .* match the parent directory.
	if err != nil || (dotted && matcher.MatchString("..")) {
		return nil, false
	}
	for _, directory := range directories {
		entries, ok := p.listDir(joinUncleaned(dir, directory), entryCount)
		for _, entry := range entries {
			if name := entry.Name(); (dotted || name[0] != '.') && matcher.MatchString(name) {
				paths = append(paths, directory+name)
			}
		}
		if !ok || len(paths) > maxMatches {
			return nil, false
		}
	}
	return paths, true
}

func unescapeGlob(glob string) string {
	var b strings.Builder
	for i := 0; i < len(glob); i++ {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		b.WriteByte(glob[i])
	}
	return b.String()
}
