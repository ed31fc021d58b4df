package statement

import (
	"sync"

	"github.com/gsql/gsql/internal/ir/schema"
)

// Draws is the values that one statement has taken from sequences. A statement that starts again, after the GPU has
// failed or a file's types were misjudged, gets the same ones, and so leaves no gap. The zero value is ready, and is safe
// for concurrent use.
type Draws struct {
	mutex sync.Mutex
	logs  map[schema.Counter]*drawLog
}

type drawLog struct{ used, spare []drawRun }

// drawRun is values that are a step apart.
type drawRun struct{ first, step, count int64 }

// Next fills the slice with a sequence's next values.
func (d *Draws) Next(sequence *schema.Object, values []int64) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.logs == nil {
		d.logs = map[schema.Counter]*drawLog{}
	}
	log := d.logs[sequence.Counter]
	if log == nil {
		log = &drawLog{}
		d.logs[sequence.Counter] = log
	}
	if fresh := values[log.reuse(values):]; len(fresh) > 0 {
		if err := sequence.Counter.Next(fresh); err != nil {
			return err
		}
	}
	log.record(values, sequence.Sequence.Increment)
	return nil
}

// Rewind makes the values taken so far come again.
func (d *Draws) Rewind() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, log := range d.logs {
		log.used, log.spare = nil, append(log.used, log.spare...)
	}
}

func (l *drawLog) reuse(values []int64) (filled int) {
	for ; filled < len(values) && len(l.spare) > 0; filled++ {
		run := &l.spare[0]
		values[filled] = run.first
		if run.first, run.count = run.first+run.step, run.count-1; run.count == 0 {
			l.spare = l.spare[1:]
		}
	}
	return filled
}

func (l *drawLog) record(values []int64, step int64) {
	// A short cycle would make a run for every few rows. Past this many, the earliest are forgotten.
	const mostRuns = 1 << 16
	for _, v := range values {
		switch last := len(l.used) - 1; {
		case last >= 0 && v == l.used[last].first+l.used[last].count*step:
			l.used[last].count++
		case last == mostRuns:
			l.used = append(l.used[:0], drawRun{v, step, 1})
		default:
			l.used = append(l.used, drawRun{v, step, 1})
		}
	}
}
