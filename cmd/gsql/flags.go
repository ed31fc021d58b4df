package main

import (
	"errors"
	"flag"
	"io"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
)

const usage = `Usage: gsql [flags] [script.sql ...]
       gsql doctor

With no script and no -c, gsql reads standard input: a REPL on a terminal.
gsql doctor checks the GPU set-up and says how to mend it.

Flags:
  -c SQL            run this, after any scripts, and exit
  --device NAME     auto (the default), cpu, gpu or sim
  --no-fallback     a query that needs the CPU for an operator is an error
  --verify          check every query on the CPU too; a mismatch is an error
  --format NAME     table (the default), line, csv, tsv, json, jsonl, markdown,
                    trash, or arrow for an Arrow IPC stream
  --stdin NAME      standard input is an Arrow IPC stream, read as this table
  --partition-by COLUMN
                    that table is one partition, split by this column (repeat the
                    flag for more; '' for any split): refuse a query that needs others
  --set NAME=VALUE  as SET: threads, batch_rows, memory_limit, gpu_memory_limit,
                    temp_directory or signed_zero
  --nvrtc PATH      the NVRTC library or its folder, if it is not in a usual place
  --version         print the version
  --help            print this

The exit status is 0, 1 after any error, and 2 for wrong usage.
`

// invocation is what the command line asks for.
type invocation struct {
	scripts, commands       []string
	partitionBy             []string
	options                 []gsql.Option
	format                  render.Mode
	nvrtc, stdinTable       string
	doctor, version, verify bool
	mayVerify               bool // --set names that setting
}

func parseArguments(arguments []string) (invocation, error) {
	given := invocation{format: render.Table}
	flags := flag.NewFlagSet("gsql", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	device := flags.String("device", string(gsql.Auto), "")
	noFallback := flags.Bool("no-fallback", false, "")
	flags.BoolVar(&given.verify, "verify", false, "")
	flags.StringVar(&given.stdinTable, "stdin", "", "")
	flags.StringVar(&given.nvrtc, "nvrtc", "", "")
	flags.BoolVar(&given.version, "version", false, "")
	flags.Func("c", "", func(sql string) error {
		given.commands = append(given.commands, sql)
		return nil
	})
	flags.Func("partition-by", "", func(column string) error {
		given.partitionBy = append(given.partitionBy, column)
		return nil
	})
	flags.Func("format", "", func(name string) (err error) {
		given.format, err = render.ParseMode(name)
		return err
	})
	flags.Func("set", "", func(pair string) error {
		name, value, _ := strings.Cut(pair, "=")
		given.options = append(given.options, gsql.WithSetting(name, value))
		given.mayVerify = given.mayVerify || strings.EqualFold(name, "verify")
		return nil
	})

	// Package flag stops at the first script, but flags may follow one.
	for ; len(arguments) > 0; arguments = flags.Args()[1:] {
		if err := flags.Parse(arguments); err != nil {
			return given, err
		}
		if flags.NArg() == 0 {
			break
		}
		given.scripts = append(given.scripts, flags.Arg(0))
	}
	given.doctor = len(given.scripts) > 0 && given.scripts[0] == "doctor"
	if given.doctor && len(given.scripts)+len(given.commands) > 1 {
		return given, errors.New("gsql doctor takes no arguments")
	}
	if given.stdinTable != "" && len(given.scripts)+len(given.commands) == 0 {
		return given, errors.New("--stdin takes standard input for data, so the SQL must come from -c or a script")
	}
	if err := given.partition(); err != nil {
		return given, err
	}
	given.options = append([]gsql.Option{
		gsql.WithNVRTC(given.nvrtc),
		gsql.WithDevice(gsql.Device(*device)),
		gsql.WithSetting("fallback", strconv.FormatBool(!*noFallback)),
		gsql.WithSetting("verify", strconv.FormatBool(given.verify)),
	}, given.options...)
	return given, nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
