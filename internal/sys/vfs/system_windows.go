package vfs

import (
	"os"

	"golang.org/x/sys/windows"
)

const deleteOnClose = windows.O_FILE_FLAG_DELETE_ON_CLOSE

// lock takes a byte far past the end, since a lock on the contents would keep readers out.
func lock(file *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
}

// Unlock has nothing to do, since closing the file lets go of its lock.
func Unlock(*os.File) error { return nil }
