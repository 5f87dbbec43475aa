package workspace

import (
	"strings"

	"github.com/precedent/precedent/toolcall/need"
)

// maxPatchFiles bounds the files of one patch.
const maxPatchFiles = 1024

// BuildPatchNeeds returns the needs of a patch in Codex's format. It is not ok if the
// patch names no file or too many, or has a header that is not known.
func (p *Workspace) BuildPatchNeeds(dir, patch string) ([]need.Need, bool) {
	changes, ok := ParsePatch(patch)
	if len(changes) > maxPatchFiles {
		return nil, false
	}
	var needs []need.Need
	for _, change := range changes {
		for _, path := range p.ListPathVariants(dir, change.Path) {
			needs = append(needs, p.BuildNeeds(change.Action, dir, path, false)...)
		}
	}
	return needs, ok
}

// A Change is one file that a patch writes or deletes.
type Change struct{ Action, Path string }

// ParsePatch lists what a patch in Codex's format does. Codex trims a line before it looks
// for a header, so an indented one counts, though it may be only a line of context.
func ParsePatch(patch string) (changes []Change, ok bool) {
	updated := ""
	for line := range strings.Lines(patch) {
		header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		if !isHeader {
			continue
		}
		verb, path, _ := strings.Cut(header, ": ")
		switch verb {
		case "Begin Patch", "End Patch", "End of File":
			continue
		case "Add File":
			changes = append(changes, Change{need.Write, path})
		case "Update File":
			changes = append(changes, Change{need.Write, path})
			updated = path
		case "Delete File":
			changes = append(changes, Change{need.Delete, path})
		case "Move to":
			if updated == "" {
				return nil, false
			}
			// A move carries the old file's contents to a new name.
			changes = append(changes, Change{need.Read, updated}, Change{need.Delete, updated}, Change{need.Write, path})
		default:
			if line[0] == ' ' {
				continue
			}
			return nil, false
		}
		if path == "" || path != strings.TrimSpace(path) || strings.ContainsRune(path, 0) {
			return nil, false
		}
	}
	return changes, len(changes) > 0
}
