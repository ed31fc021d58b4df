//go:build !unix

package editor

// suspend does nothing, since there is no job control.
func suspend() {}
