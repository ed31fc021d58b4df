package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/exec/gpu/internal/decode"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// scanning is one run of a Scan.
type scanning struct {
	*walker
	node      *plan.Scan
	segments  *plan.Segments
	unskipped []int32
	decoder   *decode.Loader // nil for a source in host memory
}

func (w *walker) newScanning(n *plan.Scan) *scanning {
	s := &scanning{walker: w, node: n, segments: n.Source.Segments()}
	s.unskipped = s.segments.Unskipped(n.Hints)
	if !s.segments.InMemory {
		s.decoder = &decode.Loader{Context: w.run.Context, Source: n.Source, Memory: w.run.Memory, Threads: w.run.Settings.Threads}
	}
	return s
}

// scan gives a source's resident columns in one batch. It streams them where they do not fit, or where only
// the first rows of a file are wanted.
func (w *walker) scan(q *device.Queue, n *plan.Scan, wanted int, emit emitter) error {
	s := w.newScanning(n)
	switch {
	case len(s.unskipped) == 0:
		return nil
	case !s.fits():
		defer s.describe("streamed: the columns do not fit in device memory")
		return s.stream(q, wanted, emit)
	case s.decoder != nil && int64(wanted) < s.segments.RowsAt(s.unskipped) && !s.isResident(s.unskipped):
		defer s.describe("streamed")
		return s.stream(q, wanted, emit)
	}
	defer s.describe("")
	scope := q.Scope()
	defer scope.Close()
	positions := s.toKeep()
	rows := w.cache.Columns(scope, n.Source, positions, n.Ordinals, s.load)
	if scope.Fail(s.checkClaims(scope, positions)); len(positions) > len(s.unskipped) {
		rows = s.withoutSkipped(scope, rows)
	}
	return emit(rows)
}

// toKeep lists the segments to make resident. For a table that is all of them, even those that this query skips,
// since the next query may filter differently. A file costs more to load, so only the segments that are needed
// are taken, unless all are resident already, in one piece.
func (s *scanning) toKeep() []int32 {
	if len(s.unskipped) < len(s.segments.List) {
		if s.decoder == nil || s.isOneExtent() {
			return plan.AllPositions(len(s.segments.List))
		}
	}
	return s.unskipped
}

func (s *scanning) isOneExtent() bool {
	return !slices.ContainsFunc(s.node.Ordinals, func(ordinal int) bool { return !s.cache.IsContiguous(s.segments.Chunks(ordinal)) })
}

func (s *scanning) isResident(positions []int32) bool {
	return !slices.ContainsFunc(s.node.Ordinals, func(ordinal int) bool {
		return len(s.cache.Absent(s.segments.ChunksAt(ordinal, positions))) > 0
	})
}

// load is a resident.Loader.
func (s *scanning) load(q *device.Queue, positions []int32, ordinals []int) []*batch.Vector {
	before := s.run.Profile.Uploaded.Load()
	defer func() { s.clock.addMoved(s.node, s.run.Profile.Uploaded.Load()-before) }()
	if s.decoder == nil {
		return s.uploadTable(q, positions, ordinals).Columns
	}
	defer s.run.Profile.ScannedRows.Add(s.segments.RowsAt(positions))
	return s.decoder.Load(q, positions, ordinals)
}

// checkClaims checks that the segments just loaded agree with the file statistics that the plan relies on.
func (s *scanning) checkClaims(q *device.Queue, positions []int32) error {
	for i := 0; i < len(s.node.Columns) && !s.segments.Exact && q.Err() == nil; i++ {
		facts, chunks := s.node.Facts[s.node.Columns[i].ID], s.segments.Chunks(s.node.Ordinals[i])
		for _, position := range positions {
			if !decode.Satisfies(chunks[position].Stats(), s.segments.List[position].Rows(), &facts) {
				return s.wrongClaims(i)
			}
		}
	}
	return nil
}

// wrongClaims is a Device error, so that the query can fall back to the CPU, which does not rely on a file's
// statistics.
func (s *scanning) wrongClaims(column int) error {
	return sqlerr.New(sqlerr.Device, "the statistics in %s are wrong for the column %s", s.node.Source.Name(), s.node.Columns[column].Name)
}

// fits reports whether the columns can be resident. A scan needs no memory beside them, so it may take
// more than an operator's input.
func (s *scanning) fits() bool {
	rows, bytes := s.size()
	return rows <= batch.MaxRows && (bytes+4*rows <= 2*s.room || s.decoder != nil && len(s.node.Ordinals) > 0 && s.isResident(s.unskipped))
}

// size is about what the segments that become resident take on their way there.
func (s *scanning) size() (rows, bytes int64) {
	source := s.node.Source
	total, _ := source.Rows()
	if rows = total; s.decoder != nil {
		rows = s.segments.RowsAt(s.unskipped)
	}
	for _, ordinal := range s.node.Ordinals {
		stats := source.Stats(ordinal)
		if s.decoder != nil {
			stats.Bytes = int64(float64(decode.Weight(source.Schema()[ordinal].Type, &stats, total)) * float64(rows) / float64(max(total, 1)))
		}
		bytes += stats.Bytes
	}
	return rows, bytes
}

// streams reports whether a node is a scan that comes in pieces because it does not fit.
func (w *walker) streams(node plan.Node) bool {
	n, isScan := node.(*plan.Scan)
	if !isScan {
		return false
	}
	if plan.InMemory(n.Source) { // which of its segments are skipped does not matter
		return !(&scanning{walker: w, node: n}).fits()
	}
	return !w.newScanning(n).fits()
}

// describe tells EXPLAIN ANALYZE how the rows came.
func (s *scanning) describe(note string) {
	if !s.run.Profile.Detailed {
		return
	}
	var notes []string
	if note != "" {
		notes = append(notes, note)
	}
	if d := s.decoder; d != nil {
		if d.Pages.Load() > 0 {
			notes = append(notes, fmt.Sprintf("%d pages decoded on the GPU", d.Pages.Load()))
		}
		if d.Chunks.Load() > 0 {
			notes = append(notes, fmt.Sprintf("%d chunks decoded on the GPU", d.Chunks.Load()))
		}
		if d.HostColumns.Load() > 0 {
			notes = append(notes, fmt.Sprintf("%d of %d columns decoded on the CPU", d.HostColumns.Load(), len(s.node.Ordinals)))
		}
		if len(notes) == 0 && len(s.node.Ordinals) > 0 {
			notes = append(notes, "resident")
		}
	}
	if len(notes) > 0 {
		s.clock.note(s.node, strings.Join(notes, "; "))
	}
}
