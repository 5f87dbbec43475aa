// Package rules matches calls against the permission rules that coding agents keep for themselves.
//
// The result is an estimate: agents also take rules from sources other than files.
// It may choose between asking and staying silent, and must never allow a call.
package rules

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/precedent/precedent/internal/strictjson"
)

// A List says what an agent does with a call that a rule matches.
type List string

// Lists.
const (
	Allow List = "allow"
	Ask   List = "ask"
	Deny  List = "deny"
)

// A Rule is one entry of an agent's own permissions.
type Rule struct {
	// Text is the rule as written. Escape it before showing it.
	Text string `json:"text"`
	File string `json:"file"`
	List List   `json:"list"`

	// Tool and Specifier are the parts of Tool(specifier).
	Tool      string `json:"-"`
	Specifier string `json:"-"`
	// Prefix has a Codex rule's choices for each of a command's first words.
	Prefix [][]string `json:"-"`
	// Root is the directory against which a path with one leading slash is resolved.
	Root string `json:"-"`
}

// Locations are the directories from which an agent's rules are loaded.
type Locations struct {
	Home, Cwd string
	// SystemDir has the administrator's settings, and PreferencesDir the managed profiles of macOS.
	// If blank, each is the platform's default.
	SystemDir, PreferencesDir string
}

// Settings are what an agent's files say about calls made from one directory.
type Settings struct {
	Locations
	Rules []Rule
	// Directories are those beside the project in which Claude Code works without asking.
	Directories []string
	// SandboxRuns means that Claude Code runs commands in its sandbox without asking.
	SandboxRuns bool

	// ManagedRulesOnly means that the administrator lets no other source allow a call.
	ManagedRulesOnly bool
}

// ListProjectDirectories returns cwd and the directories above it, up to the top of its repository and short of home.
func (s *Settings) ListProjectDirectories() (directories []string) {
	for dir := filepath.Clean(s.Cwd); filepath.IsAbs(dir) && dir != filepath.Clean(s.Home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		directories = append(directories, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return directories
		}
	}
	return directories[:min(1, len(directories))]
}

func isNotExist(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// ReadFile returns nothing for a file that is missing or blank.
func ReadFile(path string) ([]byte, error) {
	data, err := strictjson.ReadFile(path)
	if isNotExist(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))), nil
}
