//go:build unix

package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

const deleteOnClose = 0

func lock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// Unlock lets go of a file's lock. Closing is not enough while a child that has just been forked shares the descriptor.
func Unlock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_UN) }
