package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

const usage = `Usage: bench [flags] SUITE[:SIZE]...
       bench report [-svg FILE] RESULTS.json...
       bench generated [-queries N] [-first N] [-device D]

Suites, such as tpch:10 or operators:200k:
` + suite.Help + `
Flags:
`

type settings struct {
	worker.Options
	suites                  []suite.Suite
	devices, states         []string
	data, answers, json     string
	shell                   string
	timeDuckDB, reuseDuckDB bool
	total                   time.Duration
}

func parseFlags(ctx context.Context, args []string) (*settings, error) {
	s := &settings{}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flags.PrintDefaults()
	}
	rows := flags.String("rows", "100M", "rows of the generated tables")
	scale := flags.String("sf", "1", "scale factor of TPC-H and TPC-DS")
	devices := flags.String("device", "cpu", "gsql's devices, from cpu, gpu, sim and auto; they share the loaded tables")
	states := flags.String("state", "warm", "what to time, from warm, first, first-parquet, process, cold, parquet, cached, database and csv (the loading of CSV)")
	only := flags.String("query", "", "the queries to run, such as q1,q6,filter (default all)")
	except := flags.String("skip", "", "the queries to leave out")
	duckDB := flags.String("duckdb", "time", "time: time DuckDB; reuse: take its times from -answers, where they are; skip: run it only for missing answers")
	noFallback := flags.Bool("no-fallback", false, "fail a query that needs the CPU, rather than report why it did")
	verify := flags.Bool("verify", false, "have gsql check the GPU against the CPU too, which spoils the times")
	flags.StringVar(&s.data, "data", filepath.Join(os.TempDir(), "gsql-bench"), "`folder` of generated data, which is reused")
	flags.StringVar(&s.answers, "answers", "", "`file` of DuckDB's answers and times, read if present and kept up to date")
	flags.StringVar(&s.json, "json", "", "`file` to write the results to")
	flags.StringVar(&s.shell, "shell", "./gsql", "the gsql `program`, for the startup suite")
	flags.DurationVar(&s.total, "total", 0, "stop and report after this long")
	flags.IntVar(&s.Threads, "threads", runtime.NumCPU(), "threads of both engines")
	flags.IntVar(&s.Runs, "runs", 5, "timed runs of each query, whose median counts")
	flags.DurationVar(&s.Budget, "budget", 3*time.Second, "stop repeating a query once its runs have taken this long")
	flags.DurationVar(&s.Limit, "limit", 30*time.Second, "time limit of one run of gsql; DuckDB gets ten times as long")
	flags.BoolVar(&s.Explain, "explain", false, "print EXPLAIN ANALYZE of each query to standard error")
	flags.BoolVar(&s.Trace, "trace", false, "run each warmed query once under GSQL_TRACE=1, between marker lines on standard error")
	flags.StringVar(&s.Profile, "cpuprofile", "", "write a CPU profile of each query's timed runs, to files whose names begin with this `prefix`")
	flags.Func("set", "a gsql setting as `name=value`, such as gpu_memory_limit=8GB or memory_limit=2GB; may be repeated", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		s.Settings = append(s.Settings, [2]string{name, value})
		return nil
	})
	var names []string
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if args = flags.Args(); len(args) > 0 {
			names, args = append(names, args[0]), args[1:]
		}
	}
	if len(names) == 0 {
		flags.Usage()
		return nil, flag.ErrHelp
	}

	s.devices, s.states = list(*devices), list(*states)
	s.timeDuckDB, s.reuseDuckDB = *duckDB != "skip", *duckDB == "reuse"
	for _, err := range []error{
		oneOf("-device", s.devices, "cpu", "gpu", "sim", "auto"),
		oneOf("-state", s.states, string(report.Warm), string(report.First), string(report.FirstParquet), string(report.Process), string(report.Cold),
			string(report.Parquet), string(report.Cached), string(report.Database), csvState),
		oneOf("-duckdb", []string{*duckDB}, "time", "reuse", "skip"),
	} {
		if err != nil {
			return nil, err
		}
	}
	if s.Runs < 1 || s.Threads < 1 {
		return nil, fmt.Errorf("-runs and -threads must be 1 or more")
	}
	if *noFallback {
		s.Settings = append(s.Settings, [2]string{"fallback", "false"})
	}
	if *verify {
		s.Settings = append(s.Settings, [2]string{"verify", "true"})
	}
	if s.Trace {
		s.Runs = 1
	}
	var sizes suite.Sizes
	var err error
	if sizes.Rows, err = suite.ParseSize(*rows); err != nil {
		return nil, err
	}
	if sizes.ScaleFactor, err = suite.ParseSize(*scale); err != nil {
		return nil, err
	}
	s.suites, err = chooseSuites(ctx, names, sizes, list(*only), list(*except))
	return s, err
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' })
}

func oneOf(name string, values []string, allowed ...string) error {
	if len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(allowed, value) }) {
		return fmt.Errorf("%s takes %s, not %q", name, strings.Join(allowed, ", "), strings.Join(values, ","))
	}
	return nil
}

func chooseSuites(ctx context.Context, names []string, sizes suite.Sizes, only, except []string) (chosen []suite.Suite, err error) {
	known := map[string]bool{}
	for _, name := range names {
		suites, err := suite.Parse(ctx, name, sizes)
		if err != nil {
			return nil, err
		}
		for _, s := range suites {
			isProgram := len(s.Queries) == 0
			s.Queries = slices.DeleteFunc(slices.Clone(s.Queries), func(q suite.Query) bool {
				known[q.Name] = true
				return len(only) > 0 && !slices.Contains(only, q.Name) || slices.Contains(except, q.Name)
			})
			if len(s.Queries) > 0 || isProgram {
				chosen = append(chosen, s)
			}
		}
	}
	for _, name := range slices.Concat(only, except) {
		if !known[name] {
			return nil, fmt.Errorf("these suites have no query %q", name)
		}
	}
	return chosen, nil
}
