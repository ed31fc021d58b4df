package main

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sql/lexer"
)

const stdinPath = "/dev/stdin"

// rewinder is a pipe whose start can be read twice: once to define a view, and once to query it.
type rewinder struct{ io.Reader }

// peek runs read, and then puts back whatever it took.
func (r *rewinder) peek(read func() error) error {
	var taken bytes.Buffer
	rest := r.Reader
	r.Reader = io.TeeReader(rest, &taken)
	err := read()
	r.Reader = io.MultiReader(&taken, rest)
	return err
}

// attachStdin makes the table that --stdin names: a view of the pipe where one pass over it will do,
// and otherwise a copy in memory.
func attachStdin(ctx context.Context, engine *gsql.Engine, given invocation, stdin *rewinder) error {
	if given.stdinTable == "" {
		return nil
	}
	if given.partitionBy != nil {
		// What parses as SQL holds no dot command.
		if _, err := engine.Prepare(given.commands[0]); err != nil {
			return err
		}
	}
	create := func(kind string) error {
		_, err := engine.Exec(ctx, "CREATE TEMP "+kind+" "+lexer.QuoteName(given.stdinTable)+" AS FROM read_arrow('"+stdinPath+"')",
			gsql.WithDevice(gsql.CPU), gsql.WithSetting("verify", "false"), gsql.WithPartitionBy(""))
		if failure, ok := err.(*gsql.Error); ok {
			failure.Line = 0 // the user did not write this SQL
		}
		return err
	}
	if !given.streamsStdin() {
		return create("TABLE")
	}
	return stdin.peek(func() error { return create("VIEW") })
}

func (given *invocation) streamsStdin() bool {
	return !given.verify && !given.mayVerify && len(given.scripts) == 0 && len(given.commands) == 1 && scansOnce(given.commands[0], given.stdinTable)
}

// scansOnce reports whether the SQL is one plain query that names the table once. A subquery, a CTE or
// grouping sets may be planned as several scans.
func scansOnce(sql, table string) bool {
	var tokens []string
	for token := range lexer.Tokens(sql) {
		text := sql[token.Start:token.End]
		if token.Kind == lexer.QuotedName {
			text, _ = lexer.Unquote(text)
		}
		if token.Kind != lexer.Comment {
			tokens = append(tokens, strings.ToLower(text))
		}
	}
	if len(tokens) == 0 || tokens[0] != "select" && tokens[0] != "from" {
		return false
	}
	mentions := 0
	for i, token := range tokens[1:] {
		before, last := tokens[i], i+2 == len(tokens)
		switch {
		case before == ";", token == "rollup", token == "cube", token == "sets", token == "with", token == "lateral":
			return false
		case before == "(" && (token == "select" || token == "from"):
			return false
		case token == strings.ToLower(table) && (last || tokens[i+2] != "."):
			mentions++
		}
	}
	return mentions == 1
}
