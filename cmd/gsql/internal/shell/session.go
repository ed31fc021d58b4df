// Package shell runs SQL and dot commands from any source of text, through the public API.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/colour"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
	"github.com/gsql/gsql/engine"
)

// Session is an engine with the shell's own settings. One goroutine uses it, though any may call Failed and Close.
type Session struct {
	render.Style
	Engine   *gsql.Engine // Open sets it
	Bail     bool         // stop at the first error
	ReadOnly bool         // for every database that .open opens

	options  []gsql.Option // of each engine
	database string        // its path, if it is stored
	opening  sync.Mutex    // orders Open with Close
	closed   bool

	out      *bufio.Writer // results, and nothing else
	messages io.Writer
	notices  render.Style // of messages
	progress progress
	timer    bool
	depth    int // of .read within .read
	stopped  bool
	failed   atomic.Bool
}

// New starts a session that writes results to out, and errors and notices to messages. It has no engine yet.
func New(options []gsql.Option, out, messages *os.File) *Session {
	s := &Session{Style: render.StyleFor(out), options: options, Bail: true, messages: messages, notices: render.StyleFor(messages)}
	s.out = bufio.NewWriterSize(s.progress.yieldingTo(out), 1<<16)
	s.progress.terminal, s.progress.width = messages, s.notices.ScreenWidth
	return s
}

// Failed reports whether anything has gone wrong so far.
func (s *Session) Failed() bool { return s.failed.Load() }

// Stopped reports that .quit, or an error under .bail, has ended the session.
func (s *Session) Stopped() bool { return s.stopped }

// statement runs one statement and reports on it.
func (s *Session) statement(ctx context.Context, sql string, from place) {
	var stats gsql.Stats
	options := []any{gsql.WithStats(func(ended gsql.Stats) { stats = ended })}
	if s.notices.Terminal {
		s.progress.start()
		options = append(options, gsql.WithProgress(s.progress.report))
	}
	started := time.Now()
	err := s.execute(ctx, sql, options)
	s.progress.stop()
	if ctx.Err() != nil && s.notices.Terminal {
		s.notice(colour.Plain, "") // the terminal has echoed ^C
	}
	if !s.finish(err, sql, from) {
		return
	}
	if s.notices.Terminal {
		s.summarize(stats)
	}
	if stats.Rejected > 0 {
		where := "add store_rejects = true"
		if stats.RejectsTable != "" {
			where = "see the table " + stats.RejectsTable
		}
		s.notice(colour.Yellow, "Left out "+render.Count(stats.Rejected, "bad row")+". For lines and reasons, "+where+".")
	}
	if stats.NotVerified != "" {
		s.notice(colour.Yellow, "Not verified: "+stats.NotVerified)
	}
	if s.timer {
		s.notice(colour.Plain, fmt.Sprintf("Run Time: real %.6f", time.Since(started).Seconds()))
	}
}

func (s *Session) execute(ctx context.Context, sql string, options []any) error {
	switch s.Mode {
	case render.Trash:
		_, err := s.Engine.Exec(ctx, sql, options...)
		return err
	case render.Arrow:
		records, err := s.Engine.QueryArrow(ctx, sql, options...)
		if err != nil {
			return err
		}
		defer records.Release()
		return s.WriteArrow(s.out, records)
	}
	rows, err := s.Engine.Query(ctx, sql, append(options, gsql.Option(engine.ReportTempDirectory(&s.TempDirectory)))...)
	if err != nil {
		return err
	}
	if len(rows.Columns()) > 0 {
		err = s.Write(ctx, s.out, rows)
	}
	return errors.Join(err, rows.Close())
}

// summarize tells a person what a result's own footer would not.
func (s *Session) summarize(stats gsql.Stats) {
	done := map[string]string{"CREATE": "stored", "INSERT": "inserted", "UPDATE": "updated", "DELETE": "deleted", "COPY": "copied"}
	if verb := done[stats.Statement]; verb != "" && stats.Devices != "" && s.Terminal {
		s.notice(colour.Plain, strings.Join(s.notices.Footer(stats, render.Count(stats.Rows, "row")+" "+verb), "\n"))
	}
	if stats.GPUFailure != "" {
		s.notice(colour.Yellow, "Note: the query ran on the CPU after the GPU failed: "+stats.GPUFailure)
	}
}

// finish flushes the output of a statement or a command, then reports any error.
func (s *Session) finish(err error, sql string, from place) (succeeded bool) {
	if flushErr := s.out.Flush(); flushErr != nil {
		err, s.stopped = fmt.Errorf("cannot write the result: %w", flushErr), true
	}
	if err != nil {
		s.failed.Store(true)
		s.stopped = s.stopped || s.Bail
		s.notice(colour.Plain, describeError(err, sql, from, s.notices))
	}
	return err == nil
}

// notice has nowhere to report its own failure.
func (s *Session) notice(shade colour.Colour, text string) {
	_, _ = fmt.Fprintln(s.messages, s.notices.Painter.Paint(shade, text))
}

// println leaves any error for the flush to report.
func (s *Session) println(text string) { _, _ = fmt.Fprintln(s.out, text) }
