package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/strictjson"
)

// StateFiles pass state from one event of a call to the next, which is another process.
// They contain no secrets, and no record allows a call without the gate.
type StateFiles struct {
	// Decided has the calls that were decided before the agent's own prompt.
	// Prompted has the questions that were displayed in that prompt.
	Decided, Prompted RecordDirectory
}

// NewStateFiles returns the state files under stateDir.
func NewStateFiles(stateDir string) StateFiles {
	root := filepath.Join(stateDir, "hook")
	return StateFiles{RecordDirectory{filepath.Join(root, "decided"), time.Hour}, RecordDirectory{filepath.Join(root, "asked"), 24 * time.Hour}}
}

func (n StateFiles) deleteExpired() {
	for _, f := range []RecordDirectory{n.Decided, n.Prompted} {
		for _, name := range f.ListNames() {
			if info, err := os.Lstat(f.getPath(name)); err == nil && time.Since(info.ModTime()) > f.lifetime {
				_ = f.Remove(name) // The next turn retries.
			}
		}
	}
}

// A RecordDirectory stores one JSON file for each record.
type RecordDirectory struct {
	path     string
	lifetime time.Duration
}

// HashKey returns the record name for parts.
func HashKey(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(normalize.Quotef("%q", parts)))[:32]
}

func (f RecordDirectory) getPath(name string) string { return filepath.Join(f.path, name) }

// ListNames returns the names of all records.
func (f RecordDirectory) ListNames() (names []string) {
	// A record that cannot be listed is not imported, and its question stays in the inbox.
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Remove deletes the named record, if it exists.
func (f RecordDirectory) Remove(name string) error {
	if err := os.Remove(f.getPath(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteRecord creates or replaces the named record.
func WriteRecord[T any](f RecordDirectory, name string, record T) error {
	data, err := json.Marshal(record)
	if err := cmp.Or(err, os.MkdirAll(f.path, 0o700)); err != nil {
		return err
	}
	return os.WriteFile(f.getPath(name), data, 0o600)
}

// Update rewrites an existing record and keeps its modification time, by which it expires.
// If that fails, the next event only repeats some work.
func (f RecordDirectory) Update[T any](name string, record T) {
	if info, err := os.Stat(f.getPath(name)); err == nil && WriteRecord(f, name, record) == nil {
		_ = os.Chtimes(f.getPath(name), time.Time{}, info.ModTime())
	}
}

// ReadRecord finds no record if the file is partly written.
func ReadRecord[T any](f RecordDirectory, name string) (record T, found bool) {
	data, err := os.ReadFile(f.getPath(name))
	found = err == nil && strictjson.Decode(data, &record) == nil
	return record, found
}

// TakeRecord reads and deletes a record. Of concurrent callers, only one finds it.
func TakeRecord[T any](f RecordDirectory, name string) (T, bool) {
	record, found := ReadRecord[T](f, name)
	return record, found && os.Remove(f.getPath(name)) == nil
}
