package operator

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/plan"
)

// ReadsLate reports a scan that decodes its columns, and so gains from testing rows first.
func ReadsLate(node *plan.Scan) bool {
	segments := node.Source.Segments()
	if node.Device != plan.CPU || segments == nil || len(segments.List) == 0 {
		return false
	}
	_, late := segments.List[0].(plan.LateSegment)
	return late
}

// LateScan is Scan for the rows that pass all the conditions, of a node that ReadsLate. Each condition reads its own columns for
// the rows that are left, and the columns wanted are decoded only for those that are left at the end.
func LateScan(env *flow.Env, node *plan.Scan, columns []plan.Column, hints func() []plan.Hint, conditions []Condition) *flow.Flow {
	return blockScan(env, node, columns, hints, conditions, func(rows int) { env.CountRows(node, rows) })
}

// blockScan lends its rows, a block at a time. It tells count of each block, before any condition drops rows.
func blockScan(env *flow.Env, node *plan.Scan, columns []plan.Column, hints func() []plan.Hint, conditions []Condition, count func(rows int)) *flow.Flow {
	read := slices.Clone(columns)
	for _, condition := range conditions {
		for _, each := range condition.Columns {
			if plan.Position(read, each.ID) < 0 {
				read = append(read, each)
			}
		}
	}
	return flow.From(node, columns, func(context.Context) (*flow.Source, error) {
		request := scanRequest(env, node, read, hints())
		queue := node.Source.Segments().Queue(request)
		scanners := make(chan *lateScanner, env.Threads) // those that no worker is using
		rows, _ := node.Source.Rows()
		if node.Source.Segments().FindsByKey(request.Hints) {
			rows = min(rows, plan.MostKeys)
		}
		return &flow.Source{Rows: rows, LongMorsels: true, Next: func(ctx context.Context, _ int) (flow.Morsel, error) {
			segment, done, err := queue.Next(ctx)
			if segment == nil {
				return nil, err
			}
			return func(worker *flow.Worker, emit flow.Emit) (err error) {
				defer done()
				var s *lateScanner
				select {
				case s = <-scanners:
				default:
					if s, err = newLateScanner(worker.Context, env, read, len(columns), conditions); err != nil {
						return err
					}
				}
				defer func() { scanners <- s }()
				blocks := plan.BlockRequest{ScanRequest: request, Rows: env.VectorRows, Scratch: &worker.Scratch}
				return segment.(plan.LateSegment).Blocks(worker.Context, blocks, func(block plan.Block) error {
					env.Profile.ScannedRows.Add(int64(block.Rows()))
					count(block.Rows())
					if err := worker.Poll(); err != nil {
						return err
					}
					return s.scan(block, emit)
				})
			}, nil
		}}, nil
	})
}

// Conditions are put in order again after this many blocks.
const blocksPerOrder = 8

// lateScanner serves one goroutine at a time.
type lateScanner struct {
	conditions []*runningCondition
	blocks     int
	scratch    batch.Scratch
	out        batch.Batch

	block   plan.Block
	rows    []int32         // of the block that have passed so far, or nil for all
	decoded []*batch.Vector // by column, for exactly those rows; or nil
}

func newLateScanner(ctx context.Context, env *flow.Env, read []plan.Column, wanted int, conditions []Condition) (*lateScanner, error) {
	s := &lateScanner{decoded: make([]*batch.Vector, len(read)), out: batch.Batch{Columns: make([]*batch.Vector, wanted)}}
	for _, condition := range conditions {
		keep, err := condition.Start(ctx)
		if err != nil {
			return nil, err
		}
		if keep != nil {
			s.conditions = append(s.conditions, &runningCondition{Condition: condition, keep: keep, positions: flow.Positions(read, condition.Columns), pieceRows: env.VectorRows})
		}
	}
	return s, nil
}

func (s *lateScanner) scan(block plan.Block, emit flow.Emit) (err error) {
	s.scratch.Reset()
	clear(s.decoded)
	s.block, s.rows = block, nil
	if s.blocks++; s.blocks%blocksPerOrder == 2 {
		slices.SortStableFunc(s.conditions, func(a, b *runningCondition) int { return cmp.Compare(b.worth(), a.worth()) })
	}
	for _, condition := range s.conditions {
		if err := condition.apply(s); err != nil || s.count() == 0 {
			return err
		}
	}
	s.out.Rows = s.count()
	for i := range s.out.Columns {
		if s.out.Columns[i], err = s.column(i); err != nil {
			return err
		}
	}
	return emit(&s.out)
}

func (s *lateScanner) count() int {
	if s.rows == nil {
		return s.block.Rows()
	}
	return len(s.rows)
}

func (s *lateScanner) column(position int) (_ *batch.Vector, err error) {
	if s.decoded[position] == nil {
		s.decoded[position], err = s.block.Column(position, s.rows)
	}
	return s.decoded[position], err
}

// narrow keeps the rows at those positions among the present ones. It may keep the slice.
func (s *lateScanner) narrow(kept []int32) {
	if len(kept) == s.count() {
		return
	}
	clear(s.decoded)
	if s.rows == nil && kept != nil {
		s.rows = kept
		return
	}
	rows := append(batch.Temporary[int32](&s.scratch, len(kept)+1)[:0], kept...) // never nil
	for i, position := range rows {
		rows[i] = s.rows[position]
	}
	s.rows = rows
}
