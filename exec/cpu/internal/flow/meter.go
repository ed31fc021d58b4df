package flow

import (
	"errors"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Meter sizes batches by bytes, for a step that can make far more than it is given, such as repeat() or a
// join that copies one long string to many rows. The step asks before it allocates. If it asks for more
// than the budget, it is refused and tried again on fewer rows. A single row cannot be split, so what
// it takes beyond the budget is charged to the memory limit.
//
// A Meter serves one goroutine. A nil one allows everything.
type Meter struct {
	memory *mem.Pool
	budget int

	rows, mostRows int // of a piece: as has lately fitted, and at most

	splits        bool // the piece in hand has several rows
	used, charged int
}

var errOverBudget = errors.New("a batch is over its budget of bytes")

// NewMeter makes pieces of at most that many rows.
func (e *Env) NewMeter(mostRows int) *Meter {
	return &Meter{memory: e.Memory, budget: e.VectorBytes, rows: mostRows, mostRows: mostRows}
}

// Fresh is another meter with the same budget.
func (m *Meter) Fresh(mostRows int) *Meter {
	if m == nil {
		return nil
	}
	return &Meter{memory: m.memory, budget: m.budget, rows: mostRows, mostRows: mostRows}
}

// Take implements batch.Meter. The step must end with its error, having passed on no rows.
func (m *Meter) Take(bytes int) error {
	if m == nil {
		return nil
	}
	m.used += bytes
	excess := m.used - m.budget - m.charged
	if excess <= 0 {
		return nil
	}
	if m.splits {
		return errOverBudget
	}
	err := m.memory.Charge(excess)
	if err == nil {
		m.charged += excess
	}
	return err
}

// Briefly runs a part of a step whose memory the next such part reuses, so that only the largest counts.
func (m *Meter) Briefly(part func()) {
	if m != nil {
		defer func(used int) { m.used = used }(m.used)
	}
	part()
}

// Pieces runs a step on consecutive ranges of count rows, each as long as fits the budget.
func (m *Meter) Pieces(count int, step func(start, end int) error) error {
	if m == nil {
		return step(0, count)
	}
	defer m.refund()
	for start := 0; start < count; {
		rows := min(m.rows, count-start)
		m.refund()
		m.splits = rows > 1
		switch err := step(start, start+rows); {
		case errors.Is(err, errOverBudget):
			m.rows = max(rows/4, 1)
		case err != nil:
			return err
		default:
			if start += rows; rows == m.rows && m.used < m.budget/4 {
				m.rows = min(2*rows, m.mostRows)
			}
		}
	}
	return nil
}

func (m *Meter) refund() {
	if m.charged > 0 {
		m.memory.Refund(m.charged)
	}
	m.used, m.charged = 0, 0
}

// Split is Pieces for a step that takes batches.
func (m *Meter) Split(push Push) Push {
	return func(in *batch.Batch, sel []int32) error {
		return m.Pieces(Count(in, sel), func(start, end int) error { return push(in, part(in, sel, start, end)) })
	}
}

// AllRows is 0 to MaxVectorRows-1. Nobody writes to it.
var AllRows = func() []int32 {
	rows := make([]int32, MaxVectorRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// part selects a range of the rows that a Push is given.
func part(in *batch.Batch, sel []int32, start, end int) []int32 {
	switch {
	case sel != nil:
		return sel[start:end:end]
	case end-start == in.Rows:
		return nil
	}
	return AllRows[start:end:end]
}

// WithinBytes splits the batches whose strings and lists would pass VectorBytes once they were copied.
// A dictionary hides that size, and the step that spells its codes out would otherwise be the first to know.
func (e *Env) WithinBytes(worker *Worker, push Push) Push {
	return func(in *batch.Batch, sel []int32) error {
		count, size := Count(in, sel), in.RoughVariableBytes()+1
		step := int(max(int64(in.Rows)*int64(e.VectorBytes)/size, 1))
		if step >= count {
			return push(in, sel)
		}
		for start := 0; start < count; start += step {
			if err := worker.Poll(); err != nil {
				return err
			}
			if err := pushRange(push, in, sel, start, min(start+step, count)); err != nil {
				return err
			}
		}
		return nil
	}
}

// pushRange pushes a range of the rows that a Push is given, with no selection unless they had one.
func pushRange(push Push, in *batch.Batch, sel []int32, start, end int) error {
	if sel == nil {
		return push(in.Slice(start, end), nil)
	}
	return push(in, sel[start:end])
}
