//go:build !linux

package device

// atLowPriority has nothing to give way to: no device runs on this system.
func atLowPriority(work func()) { work() }
