// Command gsql is the SQL shell: a REPL on a terminal, and otherwise a filter that runs each statement
// as soon as its semicolon arrives.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/doctor"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
	"github.com/gsql/gsql/cmd/gsql/internal/repl"
	"github.com/gsql/gsql/cmd/gsql/internal/shell"
	internal "github.com/gsql/gsql/engine"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() { os.Exit(run(os.Args[1:])) }

func run(arguments []string) int {
	given, err := parseArguments(arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		return wrongUsage(err)
	case given.version:
		fmt.Println("gsql", version())
		return 0
	case given.doctor:
		if !doctor.Run(context.Background(), os.Stdout, given.nvrtc, term.IsTerminal(int(os.Stdout.Fd()))) {
			return exitFailure
		}
		return 0
	case given.check:
		return check(given)
	}

	readsStdin := len(given.scripts) == 0 && len(given.commands) == 0
	stdin := &rewinder{Reader: os.Stdin}
	if !readsStdin {
		given.options = append(given.options, gsql.Option(internal.WithStdin(stdin)))
	}
	session := shell.New(given.options, os.Stdout, os.Stderr)
	session.Mode, session.ReadOnly = given.format, given.readOnly
	err = session.Open(given.database, given.readOnly)
	if failure, is := errors.AsType[*gsql.Error](err); is && failure.Kind == gsql.KindFile {
		session.Report(err)
		return exitFailure
	} else if err != nil {
		return wrongUsage(err)
	}

	if readsStdin && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		err = repl.Run(session)
	} else {
		err = runUnattended(session, given, stdin, readsStdin)
	}
	if err = errors.Join(err, session.Close()); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
	}
	if err != nil || session.Failed() {
		return exitFailure
	}
	return 0
}

func check(given invocation) int {
	damage := gsql.Check(context.Background(), given.database, given.options...)
	for _, each := range damage {
		fmt.Fprintln(os.Stderr, "Error:", render.Printable(each.Error()))
	}
	if len(damage) > 0 {
		return exitFailure
	}
	fmt.Println("ok")
	return 0
}

func wrongUsage(err error) int {
	fmt.Fprintf(os.Stderr, "Error: %v\nRun gsql --help for the usage.\n", err)
	return exitUsage
}

// runUnattended returns at a signal even if it is waiting for input. Closing the engine then stops
// any statement, and removes its temporary files.
func runUnattended(session *shell.Session, given invocation, stdin *rewinder, readsStdin bool) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	done := make(chan error, 1)
	go func() {
		defer close(done)
		ctx := context.Background()
		if err := attachStdin(ctx, session.Engine, given, stdin); err != nil {
			done <- err
			return
		}
		for _, script := range given.scripts {
			session.RunFile(ctx, script)
		}
		for _, command := range given.commands {
			session.Run(ctx, "", strings.NewReader(command))
		}
		if readsStdin {
			session.Run(ctx, "", os.Stdin)
		}
	}()
	select {
	case err := <-done:
		return err
	case received := <-signals:
		return fmt.Errorf("stopped by a signal (%v)", received)
	}
}
