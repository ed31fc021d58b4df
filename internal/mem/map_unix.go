//go:build unix

package mem

import "golang.org/x/sys/unix"

func mapMemory(size int) ([]byte, error) {
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		adviseHugePages(bytes)
	}
	return bytes, err
}

func unmapMemory(bytes []byte) {
	_ = unix.Munmap(bytes) // fails only for memory that mapMemory did not return
}
