// Package repl runs a session on a terminal.
package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gsql/gsql/cmd/gsql/internal/colour"
	"github.com/gsql/gsql/cmd/gsql/internal/complete"
	"github.com/gsql/gsql/cmd/gsql/internal/editor"
	"github.com/gsql/gsql/cmd/gsql/internal/shell"
)

const greeting = "End a statement with a semicolon. Tab completes.\nType .help for the commands, and Ctrl-D to leave."

// completionTime bounds the look at a file's columns, which for CSV reads all of it.
const completionTime = time.Second

// Run reads until .quit, the end of input or a signal to stop. Ctrl-C cancels a running statement, or
// drops the one being typed.
func Run(session *shell.Session) error {
	session.Bail = false
	fmt.Fprintln(os.Stderr, greeting)
	history := historyFile()
	past, err := history.Load()
	if err != nil {
		history = withoutHistory(err)
	}
	input, err := editor.New(editor.Config{
		Prompt: "gsql> ", Continuation: "  ... ", Painter: colour.Wanted(), History: past,
		IsWhole: func(text string) bool { return shell.IsWhole(withDot(text)) },
		Complete: func(before, after string) (int, []string) {
			ctx, cancel := context.WithTimeout(context.Background(), completionTime)
			defer cancel()
			return complete.Candidates(ctx, session.Engine, before, after)
		},
	})
	if err != nil {
		return err
	}

	// Interrupts are caught throughout, or one that came between two statements would lose the tables.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	done := make(chan error, 1)
	go func() { done <- loop(session, input, history) }()
	for {
		select {
		case err := <-done:
			return err
		case received := <-signals:
			if received != os.Interrupt {
				return errors.Join(fmt.Errorf("stopped by a signal (%v)", received), input.Restore())
			}
		}
	}
}

func loop(session *shell.Session, input *editor.Editor, history editor.HistoryFile) error {
	for !session.Stopped() {
		entry, err := input.Read()
		switch {
		case errors.Is(err, editor.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := history.Add(entry); err != nil {
			history = withoutHistory(err)
		}
		runEntry(session, withDot(entry))
	}
	return nil
}

// withDot reads as commands the words that people try first.
func withDot(entry string) string {
	if word := strings.ToLower(strings.Trim(entry, " ;")); word == "exit" || word == "quit" || word == "help" {
		return "." + word
	}
	return entry
}

func runEntry(session *shell.Session, entry string) {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// A plain cancellation keeps the signal's name out of the message.
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(interrupted, cancel)
	session.NewInput("").Feed(ctx, entry+"\n")
}

func historyFile() editor.HistoryFile {
	usual := os.DevNull
	if home, err := os.UserHomeDir(); err == nil {
		usual = filepath.Join(home, ".gsql_history")
	}
	return editor.HistoryFile(cmp.Or(os.Getenv("GSQL_HISTORY"), usual))
}

func withoutHistory(err error) editor.HistoryFile {
	fmt.Fprintln(os.Stderr, "Note: the history will not be saved:", err)
	return editor.HistoryFile(os.DevNull)
}
