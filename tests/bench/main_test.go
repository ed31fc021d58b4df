package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

// TestMain lets the test program stand in for the benchmark's own, which workers are copies of.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == worker.Command {
		main()
		return
	}
	m.Run()
}

func TestAWrongAnswerGetsNoTime(t *testing.T) {
	folder := t.TempDir()
	at := func(name string) string { return filepath.Join(folder, name) }
	filter := func(suites ...string) (report.Measurement, error) {
		flags := []string{"-data", folder, "-answers", at("answers"), "-json", at("json"), "-duckdb", "skip", "-runs", "2", "-query", "filter"}
		failure := dispatch(append(flags, suites...))
		encoded, err := os.ReadFile(at("json"))
		if err != nil {
			t.Fatal(err)
		}
		var results report.Results
		if err := json.Unmarshal(encoded, &results); err != nil {
			t.Fatal(err)
		}
		return results.Measurements[0], failure
	}
	if m, err := filter("operators:1k", "operators:2k"); err != nil || len(m.Seconds) != 2 {
		t.Fatalf("got %+v, %v; want two times", m, err)
	}

	// With other data, gsql gives another answer than the kept one.
	if err := os.Rename(at("operators2k/events.parquet"), at("operators1k/events.parquet")); err != nil {
		t.Fatal(err)
	}
	if m, err := filter("operators:1k"); err == nil || len(m.Seconds) > 0 || !strings.HasPrefix(m.Failure, "WRONG ANSWER") {
		t.Errorf("got %+v, %v; want a wrong answer and no time", m, err)
	}
}
