//go:build !unix

package diskcache

// private would need this system's access lists, and no device runs here.
func private(string) bool { return false }
