package hook

import (
	"cmp"
	"os"
)

// OpenTranscript opens only a regular file, since a pipe would block every later call.
func OpenTranscript(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, os.ErrInvalid)
	}
	return os.Open(path)
}
