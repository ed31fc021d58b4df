// Command bench times gsql beside DuckDB, and checks every answer before it reports a time.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/gsql/gsql/tests/bench/internal/worker"
)

func main() {
	err := dispatch(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func dispatch(args []string) error {
	if len(args) > 0 && args[0] == worker.Command {
		return worker.Serve()
	}
	if len(args) == 2 && args[0] == spillCommand {
		return serveSpill(args[1])
	}
	if len(args) > 0 && args[0] == "report" {
		return writeReport(args[1:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(args) > 0 && args[0] == "generated" {
		return compareGenerated(ctx, args[1:])
	}
	settings, err := parseFlags(ctx, args)
	if err != nil {
		return err
	}
	return run(ctx, settings)
}
