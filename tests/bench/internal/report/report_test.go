package report

import (
	"encoding/xml"
	"strings"
	"testing"
)

func sample() []Measurement {
	timed := func(query, device string, seconds ...float64) Measurement {
		return Measurement{Suite: "operators:1M", State: Warm, Query: query, Device: device, Seconds: seconds}
	}
	wrong := timed("wrong", "gpu")
	wrong.Failure = "WRONG ANSWER"
	return []Measurement{
		timed("a", DuckDB, 2), timed("b", DuckDB, 8), timed(slowInDuckDB, DuckDB, 32), timed("wrong", DuckDB, 1),
		timed("a", "gpu", 9, 1, 0.5), timed("b", "gpu", 0.5, 1.5), timed(slowInDuckDB, "gpu", 1), wrong,
	}
}

func TestSummary(t *testing.T) {
	const want = "gpu: 3 of 4 in 3000 ms; geometric mean 8.00x DuckDB's speed (4.00x without window_running), least 2.00x (a); FAILED wrong\n"
	if got := Summary(sample()); !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestMarkdownAndChartShowFailures(t *testing.T) {
	runs := []Results{{Machine: "A & B", Measurements: sample()}}
	if table, want := Markdown(runs), "| b | 8000 | 1000 | 8.00x |\n| window_running | 32000 | 1000 | 32.0x |\n| wrong | 1000 | failed | - |\n"; !strings.Contains(table, want) {
		t.Errorf("the table lacks %q:\n%s", want, table)
	}
	chart, err := Chart(runs)
	if err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(chart), new(struct{})); err != nil {
		t.Errorf("the chart is not XML: %v", err)
	}
	if !strings.Contains(chart, ">gpu 8.00x, slowest 2.00x, 1 failed<") {
		t.Errorf("the chart lacks a label:\n%s", chart)
	}
}
