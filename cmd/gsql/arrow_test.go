package main

import (
	"bytes"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filter(t *testing.T, input []byte, arguments ...string) (out []byte, messages string, err error) {
	var stderr strings.Builder
	command := shellCommand(t, arguments...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	out, err = command.Output()
	return out, stderr.String(), err
}

func TestArrowPipeline(t *testing.T) {
	stream, _, err := filter(t, nil, "--format=arrow", "--set=batch_rows=100", "-c", "SET threads = 2; SELECT i, 'k' || i % 2 AS k FROM range(1000) r(i)")
	must(t, err)
	empty, _, err := filter(t, nil, "--format=arrow", "-c", "SELECT 1 AS i WHERE false")
	must(t, err)
	for _, c := range []struct {
		input     []byte
		sql, flag string
		want      string
	}{
		{stream, "SELECT k, sum(t.i) AS s FROM t GROUP BY k ORDER BY k", "--device=cpu", "k,s\nk0,249500\nk1,250000\n"},
		{stream, "SELECT sum(i) AS s FROM t", "--verify", "s\n499500\n"},
		{stream, "SELECT count(*) AS n FROM t a JOIN t b ON a.i = b.i + 1", "--device=cpu", "n\n999\n"},
		{stream, "WITH w AS (FROM t) SELECT count(*) AS n FROM w a, w b", "--device=cpu", "n\n1000000\n"},
		{stream, "SELECT count(DISTINCT k) AS n, count(DISTINCT i) AS m, median(i) AS d FROM t", "--device=cpu", "n,m,d\n2,1000,499.5\n"},
		{stream, "SELECT max(i) AS a FROM t; SELECT min(i) AS b FROM t", "--device=cpu", "a\n999\nb\n0\n"},
		{empty, "FROM t", "--device=cpu", "i\n"},
	} {
		if out, messages, err := filter(t, c.input, "--stdin=t", "--format=csv", c.flag, "-c", c.sql); err != nil || string(out) != c.want {
			t.Errorf("%s: got %q, %v, %s", c.sql, out, err, messages)
		}
	}
}

func wantIncomplete(t *testing.T, stream []byte) {
	t.Helper()
	if out, messages, err := filter(t, stream, "--stdin=t", "--format=csv", "-c", "SELECT count(*) FROM t"); err == nil || len(out) > 0 {
		t.Errorf("%d bytes were read as a whole stream: %s%s", len(stream), out, messages)
	}
}

func TestAFailedArrowStreamIsIncomplete(t *testing.T) {
	stream, messages, err := filter(t, nil, "--format=arrow", "--set=batch_rows=100", "-c", "SELECT 1 // i FROM range(-50000, 1) r(i)")
	if err == nil || len(stream) == 0 || !strings.HasPrefix(messages, "Error: ") {
		t.Fatalf("%d bytes, %v, %s", len(stream), err, messages)
	}
	wantIncomplete(t, stream)
	wantIncomplete(t, nil)
}

func startWithPipes(t *testing.T, arguments ...string) (*exec.Cmd, io.WriteCloser, io.Reader) {
	command := shellCommand(t, arguments...)
	in, err := command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	return command, in, out
}

func TestArrowStreamsBothWaysAndAKillShows(t *testing.T) {
	command, in, out := startWithPipes(t, "--stdin=t", "--format=arrow", "--set=threads=2", "-c", "SELECT a + 1 FROM t")
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: arrow.PrimitiveTypes.Int64}}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	builder.Field(0).(*array.Int64Builder).AppendValues(slices.Repeat([]int64{41}, 1000), nil)
	record := builder.NewRecordBatch()
	go func() {
		// The input never ends: this stops when the shell is killed.
		for writer := ipc.NewWriter(in, ipc.WithSchema(schema)); writer.Write(record) == nil; {
		}
	}()

	var seen bytes.Buffer
	reader, err := ipc.NewReader(io.TeeReader(out, &seen))
	must(t, err)
	for range 3 {
		if !reader.Next() || reader.RecordBatch().Column(0).(*array.Int64).Value(0) != 42 {
			t.Fatalf("no answer while the input is open: %v", reader.Err())
		}
	}
	must(t, command.Process.Kill())
	_, err = io.Copy(&seen, out)
	must(t, err)
	if command.Wait() == nil {
		t.Error("the exit status is 0")
	}
	wantIncomplete(t, seen.Bytes())
}
