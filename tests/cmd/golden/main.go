// Command golden runs sqllogictest files. It is one binary, so it also serves on a GPU host that has no Go.
//
//	golden [flags] file-or-folder[:line] ...
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/golden"
)

var (
	device     = flag.String("device", "cpu", "auto, cpu, gpu or sim")
	noFallback = flag.Bool("no-fallback", false, "fail a query that needs the CPU for an operator")
	verify     = flag.Bool("verify", false, "check every query on the CPU too")
	batchRows  = flag.Int("batch-rows", 0, "cap the rows of a batch")
	rulesOff   = flag.Bool("rules-off", false, "switch the optimiser's optional rules off")
	seed       = flag.Uint64("seed", 0, "the simulator's schedule")
	sample     = flag.Int("sample", 1, "run one query in `N`")
	timeout    = flag.Duration("timeout", time.Minute, "the time limit for each record")
	keepGoing  = flag.Bool("keep-going", false, "go on after a failure, and summarise the causes")
	show       = flag.Int("show", 5, "print at most `N` failures of each file in full")
	stored     = flag.Bool("stored", false, "keep the database on disk, and reopen it between statements")
	complete   = flag.Bool("complete", false, "write the answers into the files; check them against another engine")
)

func main() {
	var options []gsql.Option
	flag.Func("set", "a setting, as `name=value`; may be repeated", func(pair string) error {
		name, value, _ := strings.Cut(pair, "=")
		options = append(options, gsql.WithSetting(name, value))
		return nil
	})
	if flag.Parse(); flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: golden [flags] file-or-folder[:line] ...")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(append(flagOptions(), options...)); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func flagOptions() []gsql.Option {
	options := []gsql.Option{
		gsql.WithDevice(gsql.Device(*device)), gsql.WithBatchRows(*batchRows),
		gsql.WithSetting("fallback", strconv.FormatBool(!*noFallback)), gsql.WithSetting("verify", strconv.FormatBool(*verify)),
	}
	if *rulesOff {
		options = append(options, gsql.Option(engine.WithRulesOff()))
	}
	if *seed != 0 {
		hooks := &hal.Hooks{}
		hooks.Seed.Store(*seed)
		options = append(options, gsql.Option(engine.WithHooks(hooks)))
	}
	return options
}

func run(options []gsql.Option) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	targets, err := findTargets(flag.Args())
	if err != nil {
		return err
	}
	var failures []golden.Failure
	var kernels int64
	for _, each := range targets {
		result, err := each.run(ctx, options)
		if err != nil {
			return err
		}
		failures, kernels = append(failures, result.Failures...), kernels+result.Kernels
		if len(failures) > 0 && !*keepGoing || ctx.Err() != nil {
			break
		}
	}
	switch {
	case len(failures) > 0:
		summarise(failures)
		return fmt.Errorf("%d records failed", len(failures))
	case kernels == 0 && (*device == string(gsql.GPU) || *device == string(gsql.Sim)):
		return fmt.Errorf("no kernel ran on the device %s", *device)
	}
	return ctx.Err()
}

type target struct {
	path string // absolute
	line int
}

func findTargets(arguments []string) (targets []target, err error) {
	for _, argument := range arguments {
		line := 0
		if colon := strings.LastIndexByte(argument, ':'); colon > 0 {
			if number, err := strconv.Atoi(argument[colon+1:]); err == nil {
				argument, line = argument[:colon], number
			}
		}
		paths, err := golden.Find(argument)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			targets = append(targets, target{path, line})
		}
	}
	return targets, nil
}

func (t target) run(ctx context.Context, options []gsql.Option) (result golden.Result, err error) {
	file, err := golden.Load(t.path)
	if err != nil {
		return result, err
	}
	if err := os.Chdir(filepath.Dir(t.path)); err != nil {
		return result, err
	}
	started := time.Now()
	result, err = file.Run(ctx, golden.Config{
		Options: options, Sample: *sample, Line: t.line, Timeout: *timeout, KeepGoing: *keepGoing, Complete: *complete, Stored: *stored,
	})
	for _, failure := range result.Failures[:max(0, min(len(result.Failures), *show))] {
		fmt.Printf("%s\n\n", failure)
	}
	status := "ok"
	if len(result.Failures) > 0 {
		status = "FAIL"
	}
	fmt.Printf("%-4s %-24s %d passed, %d failed, %d on the GPU, %d verified, %.1f s\n", status, filepath.Base(t.path),
		result.Passed, len(result.Failures), result.OnGPU, result.Verified, time.Since(started).Seconds())
	return result, err
}

// summarise groups failures by the first line of their message, commonest first.
func summarise(failures []golden.Failure) {
	byCause := map[string][]golden.Failure{}
	for _, failure := range failures {
		cause, _, _ := strings.Cut(failure.Err.Error(), "\n")
		if cause, _, _ = strings.Cut(cause, " (line "); strings.HasPrefix(cause, "line ") || strings.HasPrefix(cause, "got ") {
			cause = "a wrong answer"
		}
		byCause[cause] = append(byCause[cause], failure)
	}
	causes := slices.SortedFunc(maps.Keys(byCause), func(a, b string) int {
		return cmp.Or(len(byCause[b])-len(byCause[a]), cmp.Compare(a, b))
	})
	fmt.Println()
	for _, cause := range causes[:min(len(causes), 30)] {
		first := byCause[cause][0]
		fmt.Printf("%6d  %.160s  [first at %s:%d]\n", len(byCause[cause]), cause, filepath.Base(first.Path), first.Line)
	}
}
