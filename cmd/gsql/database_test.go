package main

import (
	"strings"
	"testing"
)

func TestDatabases(t *testing.T) {
	folder := t.TempDir()
	for _, step := range []struct {
		arguments, input string
		out, message     string
		status           int
	}{
		{arguments: "shop.gsql", input: "CREATE TABLE t AS SELECT 1 AS a;\nBEGIN; DELETE FROM t;", message: "was rolled back"},
		{arguments: "--db other", input: "CREATE TABLE u (b INTEGER);\n.open shop.gsql\nFROM t;\n.open\n.tables\n", out: "a\n1\n"},
		{arguments: "shop.gsql/ --read-only", input: "ATTACH 'other';\n.tables\nDROP TABLE other.u;", out: "shop.t\nother.u\n", message: "read-only", status: 1},
		{arguments: "shop.gsql", input: ".open --read-only ./shop.gsql\nDROP TABLE t;", message: "read-only", status: 1},
		{arguments: "shop.gsql", input: ".bail off\n.open .\n.tables\n", out: "t\n", message: "is not a gsql database", status: 1},
		{arguments: "check shop.gsql", out: "ok\n"},
		{arguments: "check absent", message: "there is no database", status: 1},
		{arguments: "absent.gsql --read-only", message: "there is no database", status: 1},
		{arguments: "--read-only", message: "cannot be read-only", status: 2},
		{arguments: "shop.gsql --db other", message: "two databases", status: 2},
	} {
		var out, messages strings.Builder
		command := shellCommand(t, strings.Fields("--format csv "+step.arguments)...)
		command.Dir, command.Stdin, command.Stdout, command.Stderr = folder, strings.NewReader(step.input), &out, &messages
		err := command.Run()
		if command.ProcessState.ExitCode() != step.status || out.String() != step.out || !strings.Contains(messages.String(), step.message) {
			t.Fatalf("gsql %s: %v\noutput:\n%s\nmessages:\n%s", step.arguments, err, &out, &messages)
		}
	}
}
