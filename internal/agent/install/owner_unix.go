//go:build unix

package install

import (
	"io/fs"
	"os"
	"syscall"
)

func keepOwner(tempFile *os.File, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	return tempFile.Chown(int(owner.Uid), int(owner.Gid))
}
