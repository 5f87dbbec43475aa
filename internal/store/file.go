package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// A storeFile watches SQLite's file for what SQLite does not notice.
type storeFile struct {
	*os.File
	opened fs.FileInfo
}

// openFile looks before SQLite does, which would take an empty file for a new database.
func openFile(path string) (*storeFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &storeFile{File: file}
	if f.opened, err = file.Stat(); err == nil {
		err = f.checkHeader()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func checkFile(path string) error {
	f, err := openFile(path)
	if err != nil {
		return err
	}
	return f.Close()
}

// checkInPlace fails once the store was moved away or overwritten. An open SQLite
// would go on answering from it, out of reach of every later "forget".
func (f *storeFile) checkInPlace() error {
	if now, err := os.Stat(f.Name()); err != nil || !os.SameFile(f.opened, now) {
		return fmt.Errorf("the store %s was moved or replaced while in use; start this program again", f.Name())
	}
	return f.checkHeader()
}

func (f *storeFile) checkHeader() error {
	const applicationIDOffset = 68
	var id [4]byte
	if _, err := f.ReadAt(id[:], applicationIDOffset); err != nil || binary.BigEndian.Uint32(id[:]) != applicationID {
		return newCorruptionError(f.Name(), errors.New("it does not start like a Precedent store"))
	}
	return nil
}
