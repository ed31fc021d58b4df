//go:build unix

package editor

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// suspend does what Ctrl-Z does on a cooked terminal. Readline's own way waits for ever where no shell
// has job control, since the signal is then discarded.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-continued:
		case <-time.After(200 * time.Millisecond):
		}
	}
}
