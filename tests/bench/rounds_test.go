package main

import (
	"slices"
	"testing"

	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

func TestRoundsPoolTimesAndKeepFailures(t *testing.T) {
	query := suite.Query{Name: "filter"}
	r := newRounds(slices.Repeat([]worker.Task{{Query: query, Device: "cpu"}, {Query: query, Device: "gpu"}}, 2))
	timed := func(device string, seconds ...float64) report.Measurement {
		return report.Measurement{Query: query.Name, Device: device, Seconds: seconds}
	}
	if _, last := r.add(timed("cpu", 1, 2)); last {
		t.Error("the first of two rounds was taken for the last")
	}
	r.add(report.Measurement{Query: query.Name, Device: "gpu", Failure: "wrong"})
	if m, last := r.add(timed("cpu", 3)); !last || !slices.Equal(m.Seconds, []float64{1, 2, 3}) {
		t.Errorf("got %+v, %v; want all three times", m, last)
	}
	if m, last := r.add(timed("gpu", 4)); !last || m.Failure != "wrong" || len(m.Seconds) > 0 {
		t.Errorf("got %+v, %v; want the first round's failure and no time", m, last)
	}
}
