package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// A Windows console obeys escape sequences only when asked to.
func init() {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		var mode uint32
		if handle := windows.Handle(file.Fd()); windows.GetConsoleMode(handle, &mode) == nil {
			_ = windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
		}
	}
}
