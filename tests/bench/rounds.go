package main

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

// rounds pools the runs of tasks that a job repeats.
type rounds struct {
	left   map[queryOn]int
	pooled map[queryOn]report.Measurement
}

type queryOn struct{ query, device string }

func newRounds(tasks []worker.Task) rounds {
	r := rounds{map[queryOn]int{}, map[queryOn]report.Measurement{}}
	for _, task := range tasks {
		r.left[queryOn{task.Query.Name, task.Device}]++
	}
	return r
}

// add returns all of the task's rounds so far as one. A failure in any leaves it with no time.
func (r rounds) add(m report.Measurement) (pooled report.Measurement, last bool) {
	key := queryOn{m.Query, m.Device}
	before := r.pooled[key]
	m.Seconds, m.CompileSeconds = slices.Concat(before.Seconds, m.Seconds), before.CompileSeconds+m.CompileSeconds
	m.Failure, m.Fallback = cmp.Or(before.Failure, m.Failure), cmp.Or(before.Fallback, m.Fallback)
	if m.Failure != "" {
		m.Seconds = nil
	}
	r.pooled[key] = m
	r.left[key]--
	return m, r.left[key] == 0
}
