package dispatch

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/resident"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// With this many scans loading at once, the bus stays busy while one lists its pages or decodes its last wave.
const prefetchers = 2

// prefetch starts making the files under a node resident, in the order in which the query will want them. Their
// scans then find them in the cache, or wait for them there. The caller calls finish last.
func (w *walker) prefetch(q *device.Queue, root plan.Node) (finish func()) {
	var scans []*scanning
	room := w.room
	for _, n := range fileScans(root, nil) {
		s := w.newScanning(n)
		if rows, bytes := s.size(); len(s.unskipped) > 0 && !s.isResident(s.unskipped) && s.fits() && bytes+4*rows <= room {
			scans, room = append(scans, s), room-bytes
		}
	}
	if len(scans) < 2 {
		return func() {}
	}
	var taken atomic.Int64
	var running sync.WaitGroup
	for range prefetchers {
		running.Go(func() {
			for next := taken.Add(1) - 1; next < int64(len(scans)) && q.Err() == nil; next = taken.Add(1) - 1 {
				q.Fail(scans[next].makeResident(q))
			}
		})
	}
	return func() {
		taken.Store(int64(len(scans)))
		running.Wait()
	}
}

// Preload makes a scan's columns resident with no query waiting for them.
func Preload(run *backend.Run, on *device.Device, cache *resident.Cache, n *plan.Scan, mayEvict bool) error {
	q := on.NewQueue(run.Context, run.Profile)
	defer q.Close()
	if run.Settings.Threads == 1 {
		q.UseOneCore()
	}
	s := newWalker(run, q, cache, q.Budget()/firstShare).newScanning(n)
	if _, bytes := s.size(); len(s.unskipped) == 0 || !s.fits() || !mayEvict && on.Used()+bytes > q.Budget()/2 {
		return q.Err()
	}
	q.Fail(s.makeResident(q))
	return q.Sync()
}

func (s *scanning) makeResident(q *device.Queue) (err error) {
	defer sqlerr.Recover(&err)
	scope := q.Scope()
	defer scope.Close()
	s.cache.Columns(scope, s.node.Source, s.toKeep(), s.node.Ordinals, s.load)
	return nil
}

// fileScans leaves out what a LIMIT may never read, and what another executor opens.
func fileScans(node plan.Node, found []*plan.Scan) []*plan.Scan {
	inputs := node.Inputs()
	switch n := node.(type) {
	case *plan.Scan:
		if !plan.InMemory(n.Source) {
			return append(found, n)
		}
	case *plan.Transfer:
		if n.Device == plan.GPU {
			return found
		}
	case *plan.Limit:
		if !readsAll(n.Input) {
			return found
		}
	case *plan.Join:
		inputs = slices.Clone(inputs)
		slices.Reverse(inputs) // its table is built first
	}
	for _, input := range inputs {
		found = fileScans(*input, found)
	}
	return found
}

// readsAll reports whether a node reads all its input before it gives a row.
func readsAll(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Sort, *plan.Aggregate, *plan.Window:
		return true
	case *plan.Project:
		return readsAll(n.Input)
	}
	return false
}
