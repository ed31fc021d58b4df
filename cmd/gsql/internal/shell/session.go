// Package shell runs SQL and dot commands from any source of text, through the public API.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
)

// Session is an engine with the shell's own settings. One goroutine uses it, though any may call Failed.
type Session struct {
	render.Style
	Engine *gsql.Engine
	Bail   bool // stop at the first error

	out      *bufio.Writer // results, and nothing else
	messages io.Writer
	timer    bool
	depth    int // of .read within .read
	stopped  bool
	failed   atomic.Bool
}

// New starts a session that writes results to out, and errors and notices to messages.
func New(engine *gsql.Engine, out, messages io.Writer) *Session {
	return &Session{
		Style: render.Style{Mode: render.Table, Headers: true}, Engine: engine, Bail: true,
		out: bufio.NewWriterSize(out, 1<<16), messages: messages,
	}
}

// Failed reports whether anything has gone wrong so far.
func (s *Session) Failed() bool { return s.failed.Load() }

// Stopped reports that .quit, or an error under .bail, has ended the session.
func (s *Session) Stopped() bool { return s.stopped }

// statement runs one statement and reports on it.
func (s *Session) statement(ctx context.Context, sql string, from place) {
	started := time.Now()
	stats, err := s.execute(ctx, sql)
	if !s.finish(err, sql, from) {
		return
	}
	if stats.GPUFailure != "" && s.Terminal {
		s.notice("Note: the query ran on the CPU after the GPU failed: %s", stats.GPUFailure)
	}
	if stats.NotVerified != "" {
		s.notice("Not verified: %s", stats.NotVerified)
	}
	if s.timer {
		s.notice("Run Time: real %.6f", time.Since(started).Seconds())
	}
}

func (s *Session) execute(ctx context.Context, sql string) (gsql.Stats, error) {
	if s.Mode == render.Trash {
		return s.Engine.Exec(ctx, sql)
	}
	if s.Mode == render.Arrow {
		var stats gsql.Stats
		records, err := s.Engine.QueryArrow(ctx, sql, gsql.WithStats(func(ended gsql.Stats) { stats = ended }))
		if err == nil {
			err = s.WriteArrow(s.out, records)
			records.Release()
		}
		return stats, err
	}
	rows, err := s.Engine.Query(ctx, sql)
	if err != nil {
		return gsql.Stats{}, err
	}
	if len(rows.Columns()) > 0 {
		err = s.Write(s.out, rows)
	}
	err = errors.Join(err, rows.Close())
	return rows.Stats(), err
}

// finish flushes the output of a statement or a command, then reports any error.
func (s *Session) finish(err error, sql string, from place) (succeeded bool) {
	if flushErr := s.out.Flush(); flushErr != nil {
		err, s.stopped = fmt.Errorf("cannot write the result: %w", flushErr), true
	}
	if err != nil {
		s.failed.Store(true)
		s.stopped = s.stopped || s.Bail
		s.notice("%s", describeError(err, sql, from))
	}
	return err == nil
}

// notice has nowhere to report its own failure.
func (s *Session) notice(format string, args ...any) {
	_, _ = fmt.Fprintf(s.messages, format+"\n", args...)
}

// println leaves any error for the flush to report.
func (s *Session) println(text string) { _, _ = fmt.Fprintln(s.out, text) }
