// Package atomicfile writes files that appear whole and durably, or not at all.
package atomicfile

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// Replace puts a file in place of whatever is at path. It is owner-only unless fill changes that.
func Replace(path string, fill func(*os.File) error) error { return write(path, fill, os.Rename) }

// Create is like [Replace], but fails with [os.ErrExist] if anything is at path.
func Create(path string, fill func(*os.File) error) error { return write(path, fill, os.Link) }

func write(path string, fill func(*os.File) error, publish func(tempFile, path string) error) error {
	directory := filepath.Dir(path)
	tempFile, err := os.CreateTemp(directory, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(tempFile.Name())
	if err := cmp.Or(fill(tempFile), tempFile.Sync(), tempFile.Close()); err != nil {
		return err
	}
	if err := publish(tempFile.Name(), path); err != nil {
		return err
	}
	return SyncDirectory(directory)
}

// SyncDirectory makes a change to a directory's entries durable.
func SyncDirectory(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	directory, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(directory.Sync(), directory.Close())
}
