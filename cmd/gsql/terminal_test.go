//go:build unix

package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestCtrlCCancelsTheQueryAndKeepsTheTables(t *testing.T) {
	command := shellCommand(t, "--device", "cpu")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	defer watchdog.Stop()
	defer func() { _ = terminal.Close() }()

	exchange := func(keys string, wants ...string) {
		t.Helper()
		if _, err := io.WriteString(terminal, keys); err != nil {
			t.Fatal(err)
		}
		screen, buffer := "", make([]byte, 4096)
		for _, want := range wants {
			for !strings.Contains(screen, want) {
				count, err := terminal.Read(buffer)
				if screen += string(buffer[:count]); err != nil {
					t.Fatalf("waiting for %q: %v\n%s", want, err, screen)
				}
			}
			_, screen, _ = strings.Cut(screen, want)
		}
	}
	exchange("", "gsql> ")
	exchange("CREATE TABLE t AS\r", "... ")
	exchange("SELECT 6 * 7 AS a; SELECT 1 + 1; SELECT max(i % 7) FROM range(1000000000000000) r(i);\r", "1 row")
	exchange("\x03", "Error: the statement was canceled", "gsql> ")
	exchange("FROM t;\r", "42", "gsql> ")
	exchange(".quit\r")
	if _, _ = io.Copy(io.Discard, terminal); command.Wait() == nil {
		t.Error("the exit status is 0 after an error")
	}
}
