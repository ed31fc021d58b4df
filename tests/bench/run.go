package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsql/gsql/tests/bench/internal/answer"
	"github.com/gsql/gsql/tests/bench/internal/report"
)

// session is one invocation.
type session struct {
	doctor sync.Once
	*settings
	known   *answers
	results report.Results
	started time.Time
}

func run(ctx context.Context, settings *settings) error {
	known, err := readAnswers(settings.answers)
	if err != nil {
		return err
	}
	if settings.total > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, settings.total)
		defer cancel()
	}
	s := &session{settings: settings, known: known, started: time.Now()}
	s.results = report.Results{
		Command: strings.Join(append([]string{"bench"}, os.Args[1:]...), " "),
		Date:    s.started.Format(time.DateOnly),
		Machine: describeMachine(ctx, s.Threads),
	}
	fmt.Printf("%s\nAnswers must match DuckDB's exactly; a DOUBLE within a relative %g.\n", s.results.Machine, answer.DoubleTolerance)
	var failures []error
	for _, suite := range s.suites {
		if err := errors.Join(s.runSuite(ctx, suite), s.save()); err != nil {
			fmt.Printf("%s FAILED: %v\n", suite.Name(), err)
			failures = append(failures, fmt.Errorf("%s: %w", suite.Name(), err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	s.heading("summary")
	fmt.Print(report.Summary(s.results.Measurements))
	if slices.ContainsFunc(s.results.Measurements, func(m report.Measurement) bool { return m.Failure != "" }) {
		failures = append(failures, errors.New("some queries failed"))
	}
	return errors.Join(failures...)
}

func (s *session) heading(title string) {
	fmt.Printf("== %s (at %.0f s)\n", title, time.Since(s.started).Seconds())
}

// record keeps a measurement and shows it. DuckDB's times share one line, since each shows again as a ratio.
func (s *session) record(m report.Measurement) {
	s.results.Measurements = append(s.results.Measurements, m)
	var rival report.Measurement
	for _, other := range s.results.Measurements {
		if other.Device == report.DuckDB && other.Suite == m.Suite && other.State == m.State && other.Query == m.Query {
			rival = other
		}
	}
	if m.Device == report.DuckDB && m.Failure == "" {
		fmt.Printf("%s %.1f, ", m.Query, m.Median()*1000)
		return
	}
	fmt.Println(report.Line(m, rival))
}

func (s *session) save() error {
	if s.answers != "" {
		if err := s.known.write(s.answers); err != nil {
			return err
		}
	}
	if s.json == "" {
		return nil
	}
	encoded, err := json.MarshalIndent(s.results, "", " ")
	if err != nil {
		return err
	}
	return replaceFile(s.json, encoded)
}
