//go:build unix

package diskcache

import "golang.org/x/sys/unix"

// private reports that nobody else can write to the directory, whose files are run as code.
func private(directory string) bool {
	var status unix.Stat_t
	return unix.Stat(directory, &status) == nil && int(status.Uid) == unix.Geteuid() && status.Mode&0o022 == 0
}
