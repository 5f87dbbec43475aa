package store

import (
	"math"
	"syscall"
)

// addressSpaceIsLimited is true under ulimit -v, where a large reservation would starve the rest of the process.
func addressSpaceIsLimited() bool {
	var limit syscall.Rlimit
	return syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur != math.MaxUint64
}
