//go:build cgo

package main

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// longestWait bounds how late the caller sees a signal.
const longestWait = 50 * time.Millisecond

// statement runs SQL on a goroutine, and keeps as many of its rows ready as the caller has asked for.
type statement struct {
	cancel context.CancelFunc
	ended  chan struct{}
	news   chan struct{}      // wakes the caller
	demand chan struct{}      // wakes the goroutine
	offers chan *engine.Frame // the answer to status.Frame

	asking sync.Mutex // one question at a time; it guards frames
	frames []*engine.Frame

	mutex     sync.Mutex
	status    status
	schema    *arrow.Schema
	fields    []types.Field
	ready     []arrow.RecordBatch
	readyRows int64
	wanted    int64
}

// status is what the caller learns by waiting.
type status struct {
	Frame       *question // which it must answer with offer
	Read, Total int64     // the progress
	Records     int       // ready to take
	Enough      bool      // they have the rows that it asked for
	Ended       bool      // none follow
	Failure     *gsql.Error
	SQL         string      // with a failure: the text to show, which has no credentials
	Stats       *gsql.Stats // of the last statement
	Rejected    int64       // rows, by all the statements
}

type question struct {
	Name    string
	Columns []int
}

// start runs the SQL once for each row of values. The last run gives the result.
func start(connection *gsql.Conn, sql string, names []string, values *cdata.CArrowArrayStream) (*statement, error) {
	arguments, err := importArguments(names, values)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &statement{
		cancel: cancel, ended: make(chan struct{}), news: make(chan struct{}, 1), demand: make(chan struct{}, 1),
		offers: make(chan *engine.Frame, 1),
	}
	go func() {
		defer close(s.ended)
		err := s.run(ctx, connection, sql, arguments)
		s.locked(func() {
			if s.status.Ended, s.status.Frame = true, nil; err != nil {
				s.status.Failure, s.status.SQL = describe(err), credential.Mask(sql)
			}
		})
		wake(s.news)
	}()
	return s, nil
}

func (s *statement) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

func wake(sleeper chan struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}

func (s *statement) run(ctx context.Context, connection *gsql.Conn, sql string, sets [][]any) (err error) {
	defer sqlerr.Recover(&err)
	defer func() {
		for _, frame := range s.frames {
			release(frame)
		}
	}()
	earlier, last := sets[:len(sets)-1], sets[len(sets)-1]
	counted, err := s.repeat(ctx, connection, sql, earlier)
	if err != nil {
		return err
	}
	progress := gsql.WithProgress(func(read, total int64) { s.locked(func() { s.status.Read, s.status.Total = read, total }) })
	reader, err := connection.QueryArrow(ctx, sql, append(last, s.asHost(), s.counting(counted), progress)...)
	if err != nil {
		return err
	}
	defer reader.Release()
	s.locked(func() { s.schema, s.fields = reader.Schema(), reader.(interface{ Fields() []types.Field }).Fields() })
	for reader.Next() {
		s.deliver(ctx, reader)
	}
	return reader.Err()
}

// repeat runs the SQL for each set of arguments, and counts the rows.
func (s *statement) repeat(ctx context.Context, connection *gsql.Conn, sql string, sets [][]any) (rows int64, _ error) {
	if len(sets) == 0 {
		return 0, nil
	}
	prepared, err := connection.Prepare(sql)
	for i := 0; i < len(sets) && err == nil; i++ {
		var stats gsql.Stats
		stats, err = prepared.Exec(ctx, append(sets[i], s.asHost(), s.counting(0))...)
		rows += stats.Rows
	}
	return rows, err
}

func (s *statement) asHost() gsql.Option { return gsql.Option(engine.WithHost(s)) }

// counting records each statement's statistics, with the rows of earlier runs.
func (s *statement) counting(earlier int64) gsql.Option {
	return gsql.WithStats(func(stats gsql.Stats) {
		stats.Rows += earlier
		s.locked(func() { s.status.Stats, s.status.Rejected = &stats, s.status.Rejected+stats.Rejected })
	})
}

// deliver returns once more rows are wanted. After a cancellation the reader soon ends with its error.
func (s *statement) deliver(ctx context.Context, reader array.RecordReader) {
	record := reader.RecordBatch()
	record.Retain()
	s.locked(func() { s.ready, s.readyRows = append(s.ready, record), s.readyRows+record.NumRows() })
	for ctx.Err() == nil && s.look().Enough {
		wake(s.news)
		select {
		case <-s.demand:
		case <-ctx.Done():
		}
	}
}

func (s *statement) look() status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.status.Records, s.status.Enough = len(s.ready), s.readyRows > 0 && s.readyRows >= s.wanted
	return s.status
}

// wait returns when that many rows are ready, when the statement ends or needs a frame, or after longestWait.
func (s *statement) wait(rows int64) status {
	if rows < 0 {
		rows = math.MaxInt64
	}
	s.locked(func() { s.wanted = rows })
	wake(s.demand)
	timeout := time.NewTimer(longestWait)
	defer timeout.Stop()
	for {
		if now := s.look(); now.Ended || now.Enough || now.Frame != nil {
			return now
		}
		select {
		case <-s.news:
		case <-timeout.C:
			return s.look()
		}
	}
}

// Frame implements engine.Host.
func (s *statement) Frame(ctx context.Context, name string, columns []int) (*engine.Frame, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	if ctx.Err() == nil {
		s.locked(func() { s.status.Frame = &question{name, columns} })
		wake(s.news)
	}
	select {
	case frame := <-s.offers:
		s.frames = append(s.frames, frame)
		if ctx.Err() == nil { // or it may answer an earlier question
			return frame, nil
		}
	case <-ctx.Done():
	}
	return nil, sqlerr.New(sqlerr.Canceled, "the statement was canceled: %w", ctx.Err())
}

// offer answers status.Frame, with nil for a name that is not a frame's.
func (s *statement) offer(stream *cdata.CArrowArrayStream) error {
	frame, err := importFrame(stream)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.status.Frame == nil {
		release(frame) // it was canceled meanwhile
		return nil
	}
	s.status.Frame = nil
	s.offers <- frame
	return nil
}

// describe exports the result's schema, and gives its SQL types.
func (s *statement) describe(to *cdata.CArrowSchema) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	cdata.ExportArrowSchema(s.schema, to)
	names := make([]string, len(s.fields))
	for i, field := range s.fields {
		names[i] = field.Type.String()
	}
	return names
}

// take hands over the first records that are ready.
func (s *statement) take(to []cdata.CArrowArray) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(to) > len(s.ready) {
		return errClosed
	}
	for i, record := range s.ready[:len(to)] {
		exportRecord(record, &to[i])
		s.readyRows -= record.NumRows()
		record.Release()
	}
	s.ready = append([]arrow.RecordBatch(nil), s.ready[len(to):]...)
	wake(s.demand) // the next rows are computed while the caller works on these
	return nil
}

// Close stops the statement, and waits until it has.
func (s *statement) Close() error {
	s.cancel()
	<-s.ended
	select {
	case unread := <-s.offers:
		release(unread)
	default:
	}
	s.locked(func() {
		release(&engine.Frame{Records: s.ready})
		s.ready = nil
	})
	return nil
}
