package main

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/remote"
)

const usage = `Usage: gsql [flags] [database.gsql] [script.sql ...]
       gsql check DATABASE
       gsql doctor

With no script and no -c, gsql reads standard input: a REPL on a terminal.
With no database, tables last until it exits.
gsql check reads every byte of a database, and names whatever is damaged.
gsql doctor checks the GPU set-up and says how to mend it.

Flags:
  -c SQL            run this, after any scripts, and exit
  --db PATH         open or create this database, whatever its name ends in
  --read-only       only read the database, so that other readers may too
  --device NAME     auto (the default), cpu, gpu or sim
  --no-fallback     a query that needs the CPU for an operator is an error
  --verify          check every query on the CPU too; a mismatch is an error
  --format NAME     table (the default), line, csv, tsv, json, jsonl, markdown,
                    trash, or arrow for an Arrow IPC stream
  --stdin NAME      standard input is an Arrow IPC stream, read as this table
  --partition-by COLUMN
                    that table is one partition, split by this column (repeat the
                    flag for more; '' for any split): refuse a query that needs others
  --set NAME=VALUE  as SET, for any setting: threads, memory_limit, timezone...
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
	database                string
	readOnly, check         bool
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
	flags.StringVar(&given.database, "db", "", "")
	flags.BoolVar(&given.readOnly, "read-only", false, "")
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
	if err := given.findDatabase(); err != nil {
		return given, err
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
		gsql.Option(engine.WithEnvironment(os.Getenv)),
		remote.Enable(),
		gsql.WithDevice(gsql.Device(*device)),
		gsql.WithSetting("fallback", strconv.FormatBool(!*noFallback)),
		gsql.WithSetting("verify", strconv.FormatBool(given.verify)),
	}, given.options...)
	return given, nil
}

// findDatabase takes the word check, and a database's path, from the front of the scripts.
func (given *invocation) findDatabase() error {
	if given.check = len(given.scripts) > 0 && given.scripts[0] == "check"; given.check {
		given.scripts = given.scripts[1:]
	}
	if len(given.scripts) > 0 && (given.check || strings.HasSuffix(filepath.Clean(given.scripts[0]), ".gsql")) {
		if given.database != "" {
			return errors.New("two databases are given: ATTACH the second")
		}
		given.database, given.scripts = given.scripts[0], given.scripts[1:]
	}
	if given.check && (given.database == "" || len(given.scripts)+len(given.commands) > 0) {
		return errors.New("gsql check takes the path of one database")
	}
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
