package toolcall

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// prepareForDerivedWidths completes what the gate needs to offer a learned width, or that of created files.
func prepareForDerivedWidths(needs []need.Need, checkout string) {
	for i := range needs {
		n := &needs[i]
		if n.Usage != nil && (!n.IsLearnable() || n.Usage.Validate() != nil) {
			n.Usage = nil
		}
		n.File = readFileState(n, checkout)
	}
}

// readFileState returns nil unless n writes or deletes a path of the project that is a regular file or is absent.
func readFileState(n *need.Need, checkout string) *need.FileState {
	c := need.ToSandboxed(n.Capability)
	if c.Resource.Namespace != need.Project || c.Scope != kernel.Exact || (n.Action() != need.Write && n.Action() != need.Delete) {
		return nil
	}
	// A renamed file is at a new path, but the agent did not create its contents.
	if n.Action() == need.Write && slices.ContainsFunc(n.Commands(), isMoveCommand) {
		return nil
	}
	path := checkout
	for _, segment := range c.Resource.Path {
		if !need.IsComplete(segment) {
			return nil
		}
		path = filepath.Join(path, need.Text(segment))
	}
	info, err := os.Lstat(path)
	if err == nil && info.Mode().IsRegular() {
		return &need.FileState{ModifiedAt: info.ModTime().UTC()}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// In a history whose checkout is gone, every file is absent.
	if _, err := os.Stat(checkout); err != nil {
		return nil
	}
	return &need.FileState{}
}

func isMoveCommand(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool { return filepath.Base(word) == "mv" })
}

func describeCreated(c kernel.Capability) string {
	switch {
	case !slices.Equal(c.Actions, []string{need.Delete}):
	case len(c.Resource.Path) == 0 && c.Scope == kernel.Descendants:
		return "delete the files that it created itself in this project"
	case c.Scope == kernel.Exact:
		return fmt.Sprintf("delete %s, which it created itself", joinSegmentTexts(c.Resource.Path, "/"))
	}
	return ""
}

// describeLearned lists every slot, so that nothing in the width is hidden from the person.
func describeLearned(c kernel.Capability) string {
	pattern, ok := need.ParsePattern(c)
	if !ok || len(c.Actions) != 1 || (c.Actions[0] != need.Run && c.Actions[0] != need.Call) {
		return ""
	}
	var required, optional []string
	for _, slot := range pattern.Slots {
		if slot.Optional {
			optional = append(optional, describeSlot(slot))
		} else {
			required = append(required, describeSlot(slot))
		}
	}
	text := fmt.Sprintf("%s %#q", c.Actions[0], joinSegmentTexts(pattern.Family, " "))
	if required != nil {
		text += " with " + strings.Join(required, ", ")
	}
	if optional != nil {
		text += ", optionally with " + strings.Join(optional, ", ")
	}
	return text + ", and no other arguments"
}

func describeSlot(slot need.Slot) string {
	name := fmt.Sprintf("%#q", slot.Name)
	if strings.Trim(slot.Name, "0123456789") == "" {
		name = "operand " + slot.Name
	}
	switch {
	case slot.Type != need.Bound:
		return fmt.Sprintf("any %s as %s", slot.Type, name)
	case slot.Value == "":
		return name
	}
	return fmt.Sprintf("%q as %s", need.Text(slot.Value), name)
}

func joinSegmentTexts(segments []string, separator string) string {
	texts := make([]string, len(segments))
	for i, segment := range segments {
		texts[i] = need.Text(segment)
	}
	return strings.Join(texts, separator)
}
