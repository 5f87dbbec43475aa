package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/internal/atomicfile"
	"github.com/precedent/precedent/internal/strictjson"
)

// ReadFile returns nil for a missing file, and never for an empty one.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return strictjson.ReadFile(path)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// writeFile replaces a file atomically and durably. It writes through a link, and keeps the mode and owner.
func writeFile(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if isLink(path) {
		return fmt.Errorf("%s is a link that leads nowhere; repair or remove it", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	err := atomicfile.Replace(path, func(tempFile *os.File) error {
		_, err := tempFile.Write(text)
		if err != nil {
			return err
		}
		if old, statErr := os.Stat(path); statErr == nil {
			if err := keepOwner(tempFile, old); err != nil {
				return err
			}
			return tempFile.Chmod(old.Mode().Perm())
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func removeFile(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return atomicfile.SyncDirectory(filepath.Dir(path))
}
