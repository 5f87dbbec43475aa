package toolcall

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

func (r *callAnalyzer) addFileNeeds(action, path string) {
	for _, variant := range r.listPathVariants(path) {
		r.needs = append(r.needs, r.workspace.BuildNeeds(action, r.workspace.Cwd, variant, false)...)
	}
	r.summary = redact.Text(path)
}

// listPathVariants checks a path from the input, and returns all that the tool may take it for.
func (r *callAnalyzer) listPathVariants(path string) []string {
	switch {
	case strings.ContainsRune(path, 0):
		r.recordError("a path has a NUL in it")
	case len(path) > maxNameBytes:
		r.recordError("a path is longer than the limit of %d bytes", maxNameBytes)
	case r.workspace.Home == "" && (path == "~" || strings.HasPrefix(path, "~/")):
		r.recordError("a path starts with ~, but the home directory is unknown")
	}
	if r.err != nil {
		return nil
	}
	return r.workspace.ListPathVariants(r.workspace.Cwd, r.workspace.ExpandHome(path))
}

// analyzeGlob lists the tree that the pattern starts from, which may lie outside the path it was given.
func (r *callAnalyzer) analyzeGlob() {
	pattern, path := r.getRequiredField("pattern"), cmp.Or(r.getOptionalField("path"), ".")
	r.ignoreFields("limit", "offset", "head_limit")
	r.summary = redact.Text(pattern) + " in " + redact.Text(path)
	start, rest := doublestar.SplitPattern(r.workspace.ExpandHome(filepath.ToSlash(pattern)))
	switch {
	case slices.Contains(strings.FieldsFunc(rest, isGlobSeparator), ".."), strings.Contains(rest, "{/"), strings.Contains(rest, ",/"):
		start = "/"
	case !filepath.IsAbs(start):
		start = path + "/" + start
	}
	for _, variant := range r.listPathVariants(start) {
		r.needs = append(r.needs, r.workspace.BuildNeeds(need.List, r.workspace.Cwd, variant, true)...)
	}
}

func isGlobSeparator(r rune) bool { return strings.ContainsRune("/{,}", r) }

// analyzeGrep is ripgrep with hidden files switched on.
func (r *callAnalyzer) analyzeGrep() {
	pattern, path := r.getOptionalField("pattern"), cmp.Or(r.getOptionalField("path"), ".")
	if pattern == "" {
		r.recordError("pattern is missing")
	}
	r.ignoreFields("output_mode", "-i", "-n", "-o", "-A", "-B", "-C", "context", "head_limit", "offset", "multiline")
	r.summary = redact.Text(pattern) + " in " + redact.Text(path)
	o := workspace.TreeOptions{Gitignore: true, Exclude: []string{".git"}}
	globs, fileType := r.getOptionalField("glob"), r.getOptionalField("type")
	if len(globs) > maxNameBytes {
		r.recordError("glob is longer than the limit of %d bytes", maxNameBytes)
		return
	}
	for _, glob := range splitGlobs(globs) {
		if excluded, ok := strings.CutPrefix(glob, "!"); ok {
			o.Exclude = append(o.Exclude, excluded)
		} else {
			o.Include = append(o.Include, glob)
		}
	}
	// These types contain only source files. Others, such as sh and json, take in .env and keys.
	switch fileType {
	case "c", "cpp", "cs", "css", "go", "html", "java", "js", "kotlin", "md", "py", "rust", "swift", "ts":
		if o.Include == nil {
			o.Include = []string{"*." + fileType}
		}
	}
	for _, variant := range r.listPathVariants(path) {
		r.needs = append(r.needs, r.workspace.BuildTreeReadNeeds(r.workspace.Cwd, variant, o)...)
	}
}

// splitGlobs splits globs at spaces, and at commas where there are no braces.
func splitGlobs(text string) (globs []string) {
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "{") {
			globs = append(globs, word)
		} else {
			globs = append(globs, strings.FieldsFunc(word, func(r rune) bool { return r == ',' })...)
		}
	}
	return globs
}

func (r *callAnalyzer) analyzePatch() {
	text, dir := r.getRequiredField("patch", "command", "input"), r.resolveWorkdir()
	changes, ok := workspace.ParsePatch(text)
	if len(changes) > MaxNeeds {
		r.recordError("the patch changes more than the limit of %d files: split it", MaxNeeds)
	} else if !ok {
		r.recordError(`the patch names no file, or has a "***" line that is not understood`)
	}
	if r.err != nil {
		return
	}
	r.needs, _ = r.workspace.BuildPatchNeeds(dir, text)
	var lines []string
	for _, change := range changes {
		if change.Action != need.Read {
			lines = append(lines, change.Action+" "+redact.Text(change.Path))
		}
	}
	r.summary = strings.Join(lines, ", ")
}
