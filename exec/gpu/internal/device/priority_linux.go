package device

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// atLowPriority does some work on a thread that gives way to all others.
func atLowPriority(work func()) {
	const lowest = 19
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() { // the main thread's priority is the process's, so this goroutine holds it for another
			defer runtime.UnlockOSThread()
			atLowPriority(work)
			return
		}
		// Only root may raise a priority again, so the thread stays locked, and ends with the goroutine.
		_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), lowest) // the work is the same without it
		work()
	}()
	<-done
}
