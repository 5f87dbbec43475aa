package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/need"
)

// numberGlob matches every integer, among other names.
const numberGlob = `[0-9\-]*`

// resolvePathTemplate returns the paths that stand for a file in $TMPDIR, or for one with a number in its name: first
// a representative, then each existing file that it may be. It returns nil for any other file.
func (w *walker) resolvePathTemplate(dir string, file word) []word {
	if !file.unknown || file.splits || file.template == "" || w.nestedSeen != nil {
		return nil
	}
	t := w.substituteTemporaryDirectory(file.template)
	if t.hasVariable() || strings.HasPrefix(string(t), templateDelimiter) || strings.HasPrefix(string(t), "-") {
		return nil
	}
	representative, withoutNumbers := t.replaceNumbers(numberText), t.replaceNumbers("")
	if slices.Contains(strings.Split(withoutNumbers, "/"), "..") || (dir == "" && !filepath.IsAbs(representative)) {
		return nil
	}
	paths := []word{newLiteral(representative)}
	if !t.hasNumber() {
		return paths
	}
	// Some shells have no $RANDOM, so the name without its numbers must be ordinary too.
	if !w.isWorkingFile(dir, representative) || !w.isWorkingFile(dir, withoutNumbers) {
		return nil
	}
	glob := template(pattern.QuoteMeta(string(t), 0)).replaceNumbers(numberGlob)
	matches, ok := w.place.Glob(dir, glob)
	if !ok || !w.consumeBudget(len(matches)) {
		return nil
	}
	for _, match := range matches {
		// A glob without matches stands for itself.
		if !strings.Contains(match, "[0-9-]*") {
			paths = append(paths, newLiteral(match))
		}
	}
	return paths
}

// substituteTemporaryDirectory replaces a leading $TMPDIR/ in t.
func (w *walker) substituteTemporaryDirectory(t template) template {
	for _, reference := range []string{"TMPDIR", "TMPDIR" + defaultOperator + "/tmp"} {
		suffix, found := strings.CutPrefix(string(t), string(newVariableTemplate(reference))+"/")
		root := cmp.Or(w.readEnvironment("TMPDIR"), "/tmp")
		if found && filepath.IsAbs(root) && !w.startsWithRootEntry(suffix) {
			return template(filepath.Clean(root) + "/" + suffix)
		}
	}
	return t
}

// startsWithRootEntry reports whether "$NAME/"+suffix is in an existing part of the file system when NAME is unset.
func (w *walker) startsWithRootEntry(suffix string) bool {
	first, _, _ := strings.Cut(suffix, "/")
	return first == "" || w.fileExists("/", first)
}

// isWorkingFile reports whether path is an ordinary file of the project or of a temporary directory.
func (w *walker) isWorkingFile(dir, path string) bool {
	needs := w.place.BuildNeeds(need.Write, dir, path, false)
	return len(needs) == 1 && needs[0].Action() == need.Write && needs[0].Capability.Resource.Namespace != need.Files
}

// addVariableFileNeeds records action on one file below an inherited variable, as in "$DATA_DIR/runs/1.json".
// It reports whether file has that form. The directory cannot be inspected, so the file is classified by name.
func (w *walker) addVariableFileNeeds(action, dir string, file word) bool {
	reference, suffix, ok := file.template.cutLeadingVariable()
	suffix = strings.TrimSuffix(suffix, "/")
	if !ok || file.splits || len(suffix) < 2 || suffix[0] != '/' || filepath.Clean(suffix) != suffix {
		return false
	}
	name, fallback, hasDefault := strings.Cut(reference, defaultOperator)
	for _, n := range w.place.BuildNeeds(action, "", "/$"+name+suffix, false) {
		if n.Action() == action {
			n.Wider, n.Suggested = nil, 0
			if action != need.Write && w.isDataSubdirectory(name, suffix) {
				resource := n.Capability.Resource
				subtree := need.Under([]string{need.List, need.Read}, resource.Namespace, resource.Path[:2]...)
				n.Wider, n.Suggested = []need.Width{{Name: "folder", Capability: subtree}}, 1
			}
		}
		w.addNeeds(n)
	}
	if inherited := w.readEnvironment(name); inherited != "" {
		w.addFileNeed(action, dir, newLiteral(inherited+suffix), nil)
	} else if hasDefault || w.startsWithRootEntry(suffix[1:]) {
		w.addFileNeed(action, dir, newLiteral(fallback+suffix), nil)
	}
	w.disk.wrote = w.disk.wrote || action == need.Write
	return true
}

// isDataSubdirectory reports whether an approval may span the first directory of suffix below the variable name.
// A home or configuration directory holds credentials under any file name, so its files are approved one by one.
func (w *walker) isDataSubdirectory(name, suffix string) bool {
	words := redact.SplitName(name)
	first, _, isNested := strings.Cut(suffix[1:], "/")
	return isNested && first[0] != '.' && !w.startsWithRootEntry(first) &&
		containsAny(words, []string{"dir", "directory", "root", "path", "workspace"}) &&
		!containsAny(words, []string{
			"home", "user", "profile", "config", "conf", "settings", "xdg", "runtime", "ssh", "ssl", "tls", "cert", "certs",
			"key", "keys", "vault", "auth", "private",
		})
}

// addTemplateFileNeed is addFileNeed for one file whose path may be a template.
func (w *walker) addTemplateFileNeed(action, dir string, file word) {
	paths := w.resolvePathTemplate(dir, file)
	for _, path := range paths {
		w.addFileNeed(action, dir, path, nil)
		if action == need.Write {
			w.recordWrittenFile(dir, path)
		}
	}
	if paths == nil && !w.addVariableFileNeeds(action, dir, file) {
		w.addFileNeed(action, dir, file, nil)
	}
}
