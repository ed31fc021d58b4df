package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const runShellVariable = "GSQL_TEST_RUN_SHELL"

// TestMain lets the test binary stand in for the shell's.
func TestMain(m *testing.M) {
	if os.Getenv(runShellVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

func shellCommand(t *testing.T, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], arguments...)
	command.Env = append(os.Environ(), runShellVariable+"=1")
	return command
}

func writeScript(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "script.sql")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestShell(t *testing.T) {
	const sample = `FROM (VALUES (1.50, 'a,"b"'), (NULL, ''), (10.00, '山|')) t(n, s);`
	script := writeScript(t, "SELECT 1 AS a;\n.print two\nSELECT\n\tnope;\nSELECT 3;")
	for _, c := range []struct {
		name, input string
		arguments   []string
		out         string
		messages    string // their start
		status      int
	}{
		{name: "table", input: sample, out: `┌──────────────┬─────────┐
│            n │ s       │
│ decimal(4,2) │ varchar │
├──────────────┼─────────┤
│         1.50 │ a,"b"   │
│         NULL │         │
│        10.00 │ 山|     │
└──────────────┴─────────┘
`},
		{name: "csv", input: ".mode csv\n" + sample, out: "n,s\n1.50,\"a,\"\"b\"\"\"\n,\"\"\n10.00,山|\n"},
		{name: "tsv", input: ".mode tsv\n.headers off\n.nullvalue '\\N'\n" + sample, out: "1.50\ta,\"b\"\n\\N\t\n10.00\t山|\n"},
		{name: "markdown", input: ".mode markdown\n" + sample,
			out: "|     n | s     |\n| ----: | ----- |\n|  1.50 | a,\"b\" |\n|  NULL |       |\n| 10.00 | 山\\|  |\n"},
		{name: "json", input: ".mode json\nSELECT i FROM range(2) t(i); SELECT 1 WHERE false;", out: "[{\"i\":0},\n{\"i\":1}]\n[]\n"},
		{name: "jsonl", input: ".mode jsonl\nSELECT {'z': [0.5::decimal(1,1), NULL], 'a': 'nan'::double} AS r, e'\\n' AS s",
			out: `{"r":{"z":[0.5,null],"a":"nan"},"s":"\n"}` + "\n"},
		{name: "trash computes", input: ".mode trash\nSELECT 1; SELECT 1 // i FROM range(-9000, 1) t(i);", messages: "Error: ", status: 1},
		{name: "no result", input: "CREATE TABLE t (a INT PRIMARY KEY, \"b c\" TEXT DEFAULT 'x');\nINSERT INTO t (a) VALUES (1);\n.tables\n.schema\n",
			out: "t\nCREATE TABLE t (a INTEGER NOT NULL, \"b c\" VARCHAR DEFAULT 'x', PRIMARY KEY (a));\n"},
		{name: "a dot within a statement", input: ".mode csv\nSELECT\n.5e0 AS \"a;\" -- ;\n;\n.quit\nSELECT 2;", out: "a;\n0.5\n"},
		{name: "bail", input: "oops;\n.print after\n", messages: "Error: syntax error", status: 1},
		{name: "no bail", input: ".bail off\n.nope\noops;\n.print after  'a  b'\n", out: "after a  b\n", messages: "Error: ", status: 1},
		{name: "script", arguments: []string{script, "--format", "csv"}, out: "a\n1\ntwo\n", messages: "Error: ", status: 1},
		{name: "missing script", arguments: []string{script + "x"}, messages: "Error: ", status: 1},
		{name: "data on standard input", input: "a\n1\n2\n", arguments: []string{"--format=csv", "-c", "SELECT sum(a) AS s FROM read_csv('/dev/stdin')"}, out: "s\n3\n"},
		{name: "caret", input: "\n\nSELECT '山' 1;", messages: "Error: syntax error at or near \"1\"\nLINE 3: SELECT '山' 1;\n                    ^\n", status: 1},
		{name: "caret in a secret", input: "CREATE SECRET (TYPE s3, KEY_ID 'id' SECRET 'key');", status: 1,
			messages: "Error: syntax error at or near \"SECRET\": expected \")\"\nLINE 1: CREATE SECRET (TYPE s3, KEY_ID **** SECRET *****);\n"},
		{name: "URLs are enabled", input: "FROM 'ftp://me:word@127.0.0.1/a.csv';", status: 1,
			messages: "Error: ftp://127.0.0.1/a.csv is not supported: a URL must start with http://, https:// or s3://\nLINE 1: FROM 'ftp://*******@127.0.0.1/a.csv';\n"},
		{name: "verify", arguments: []string{"--device", "cpu", "--verify", "--format", "trash", "-c", "SELECT 1"},
			messages: "Not verified: nothing ran on the GPU"},
		{name: "timer", input: ".mode trash\n.timer on\nSELECT 1;", messages: "Run Time: real 0."},
		{name: "bad flag", arguments: []string{"--fast"}, messages: "Error: ", status: 2},
		{name: "bad device", arguments: []string{"--device", "tpu"}, messages: "Error: ", status: 2},
		{name: "bad format", arguments: []string{"--format", "xml"}, messages: "Error: ", status: 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out, messages strings.Builder
			command := shellCommand(t, c.arguments...)
			command.Stdin, command.Stdout, command.Stderr = strings.NewReader(c.input), &out, &messages
			err := command.Run()
			if command.ProcessState.ExitCode() != c.status || out.String() != c.out ||
				!strings.HasPrefix(messages.String(), c.messages) || c.messages == "" && messages.Len() > 0 {
				t.Errorf("%v\noutput:\n%s\nmessages:\n%s", err, &out, &messages)
			}
		})
	}
}

func TestAnswersArriveBeforeInputEnds(t *testing.T) {
	command := shellCommand(t, "--format", "jsonl")
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if inErr != nil || outErr != nil || command.Start() != nil {
		t.Fatal("cannot start the shell")
	}
	answers := bufio.NewReader(out)
	for _, step := range [][2]string{{"SELECT 1 AS a;", "{\"a\":1}\n"}, {"\n.print ready\n", "ready\n"}} {
		if _, err := io.WriteString(in, step[0]); err != nil {
			t.Fatal(err)
		}
		if got, err := answers.ReadString('\n'); got != step[1] {
			t.Fatalf("got %q and %v, want %q", got, err, step[1])
		}
	}
	if err := in.Close(); err != nil || command.Wait() != nil {
		t.Errorf("the shell did not end cleanly: %v", command.ProcessState)
	}
}

func TestDoctor(t *testing.T) {
	out, err := shellCommand(t, "doctor").Output()
	if err != nil || !strings.Contains(string(out), "the self-check passed") {
		t.Errorf("%v\n%s", err, out)
	}
}
