package install

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/rogpeppe/go-internal/diff"
)

// A Change is an edit to one settings file, not yet made.
type Change struct {
	Path string
	// before and after are nil where there is no file.
	before, after []byte
	// original is the file before installation, if removing the hook would not restore it,
	// as with an empty "hooks" object. It is kept at originalPath.
	original     []byte
	originalPath string
	secret       secretChange
}

// Install plans to register the hook in a settings file.
func (w HookConfig) Install(path string) (Change, error) {
	if err := w.validate(); err != nil {
		return Change{}, err
	}
	c, err := w.planChange(path, w.profile.Events)
	if err != nil {
		return c, err
	}
	if len(c.after) > strictjson.MaxBytes {
		return c, fmt.Errorf("%s would grow past the limit of %d MiB", path, strictjson.MaxBytes>>20)
	}
	s, _ := parseSettings(c.before)
	if len(s.findEntries(w)) == 0 {
		c.original = nil
		if !isSameContent(w.removeHooks(path, c.after), c.before) {
			c.original = c.before
		}
	}
	return c, w.rejectLocalFallback(s.findEntries(w))
}

// Uninstall plans to take the hook out of a settings file.
func (w HookConfig) Uninstall(path string) (Change, error) {
	c, err := w.planChange(path, nil)
	if err != nil || isSameContent(c.before, c.after) {
		return c, err
	}
	c.after = w.removeHooks(path, c.before)
	if c.original != nil {
		if installed, err := updateHooks(c.original, w, w.profile.Events); err == nil && isSameContent(w.removeHooks(path, installed), c.after) {
			c.after = c.original
		}
	}
	c.original = nil
	return c, nil
}

func (w HookConfig) planChange(path string, events []hook.Event) (c Change, err error) {
	w = w.withSettingsPath(path)
	c = Change{Path: path, secret: w.planSecret(events != nil)}
	c.originalPath = filepath.Join(w.State, "originals", fmt.Sprintf("%x.json", sha256.Sum256([]byte(path))))
	// A damaged state directory must not stand in the way of uninstalling.
	c.original, _ = ReadFile(c.originalPath)
	if c.before, err = ReadFile(path); err != nil {
		return c, err
	}
	if c.after, err = updateHooks(c.before, w, events); err != nil {
		return c, fmt.Errorf("%s: %w; it was left as it is, so repair it and try again", path, err)
	}
	return c, nil
}

// removeHooks returns valid settings without the hook, or nil where installing would have made the file.
func (w HookConfig) removeHooks(path string, text []byte) []byte {
	text, _ = updateHooks(text, w, nil)
	if string(text) == "{}\n" && !isLink(path) {
		return nil
	}
	return text
}

func isSameContent(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// IsEmpty reports whether the file and its secret are already as they should be.
func (c Change) IsEmpty() bool {
	return isSameContent(c.before, c.after) && isSameContent(c.secret.before, c.secret.after)
}

// Diff returns the lines of a unified diff. They may contain the file's secrets.
func (c Change) Diff() []string {
	lines := strings.FieldsFunc(string(diff.Diff(c.Path, c.before, c.Path, c.after)), func(r rune) bool { return r == '\r' || r == '\n' })
	return lines[min(1, len(lines)):]
}

// Apply makes the change, unless the file was edited since it was planned.
func (c Change) Apply() error {
	if c.IsEmpty() {
		return nil
	}
	if c.original != nil {
		if err := writeFile(c.originalPath, c.original); err != nil {
			return err
		}
	}
	if c.secret.after != nil {
		if err := c.secret.write(); err != nil {
			return err
		}
	}
	now, err := ReadFile(c.Path)
	switch {
	case err != nil:
	case isSameContent(now, c.after):
	case !isSameContent(now, c.before):
		err = fmt.Errorf("%s was changed by another process; try again", c.Path)
	case c.after == nil:
		err = removeFile(c.Path)
	default:
		err = writeFile(c.Path, c.after)
	}
	if err == nil && c.original == nil {
		_ = removeFile(c.originalPath) // One that stays is used only if it still fits.
	}
	if err == nil && c.secret.before != nil && c.secret.after == nil {
		err = removeFile(c.secret.path)
	}
	return err
}
