// Package repl reads the shell's input from a terminal, with line editing and history.
package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"

	"github.com/chzyer/readline"

	"github.com/gsql/gsql/cmd/gsql/internal/shell"
)

const (
	prompt             = "gsql> "
	continuationPrompt = "  ... "
)

// Run reads until .quit or the end of input. Ctrl-C cancels a running statement, or drops the one being typed.
func Run(session *shell.Session) (err error) {
	// Prompts go to standard error, since standard output may be a file that collects results.
	editor, err := readline.NewEx(&readline.Config{Stdout: os.Stderr, InterruptPrompt: "^C"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, editor.Close()) }()
	if _, err := io.WriteString(os.Stderr, "End each statement with a semicolon. Type .help for the commands, and .quit to leave.\n"); err != nil {
		return err
	}
	session.Bail = false
	for input := session.NewInput(""); !session.Stopped(); {
		if editor.SetPrompt(continuationPrompt); !input.Incomplete() {
			input = session.NewInput("")
			editor.SetPrompt(prompt)
		}
		switch line, err := editor.Readline(); {
		case errors.Is(err, readline.ErrInterrupt):
			input = session.NewInput("")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !feed(input, line):
			input = session.NewInput("")
		}
	}
	return nil
}

// feed reports false if Ctrl-C cut the work short.
func feed(input *shell.Input, line string) bool {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	input.Feed(ctx, line+"\n")
	return ctx.Err() == nil
}
