package dispatch

import (
	"time"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
)

// clock shares a run's time out among its operators, for EXPLAIN ANALYZE. It has to wait for the
// device at every switch, so it does nothing unless the profile is detailed.
type clock struct {
	queue   *device.Queue
	profile *backend.Profile

	current                              plan.Node // nil while the time is somebody else's
	since                                time.Time
	compileSince, readySince, fusedSince int64
}

// switchTo charges what follows to node, and returns the node charged until now.
func (c *clock) switchTo(node plan.Node) (previous plan.Node) {
	if !c.profile.Detailed {
		return nil
	}
	_ = c.queue.Sync() // the queue keeps the error for the operator
	now, compiled := time.Now(), c.profile.CompileNanos.Load()
	ready, fused := c.profile.ReadyRuns.Load(), c.profile.FusedRuns.Load()
	if previous = c.current; previous != nil {
		share := c.profile.Of(previous)
		share.Nanos.Add(int64(now.Sub(c.since)))
		share.CompileNanos.Add(compiled - c.compileSince)
		share.ReadyRuns.Add(ready - c.readySince)
		share.FusedRuns.Add(fused - c.fusedSince)
	}
	c.current, c.since, c.compileSince, c.readySince, c.fusedSince = node, now, compiled, ready, fused
	return previous
}

func (c *clock) addRows(node plan.Node, rows int64) {
	if c.profile.Detailed {
		c.profile.Of(node).Rows.Add(rows)
	}
}

func (c *clock) addMoved(node plan.Node, bytes int64) {
	if c.profile.Detailed {
		c.profile.Of(node).MovedBytes.Add(bytes)
	}
}

func (c *clock) note(node plan.Node, text string) {
	if c.profile.Detailed {
		c.profile.Of(node).Note.Store(&text)
	}
}

// countFused counts the output rows of an operator that is fused into its consumer's kernel, and so never writes
// them. It runs an extra kernel, whose time is charged to no operator. The query's real kernel is thus the same
// whether or not it is being measured.
func (c *clock) countFused(q *device.Queue, node plan.Node, p *pipeline.Pipeline) {
	if !c.profile.Detailed {
		return
	}
	defer c.switchTo(c.switchTo(nil))
	apart := q.Apart()
	defer apart.Close()
	rows, _ := p.Count(apart) // the real kernel raises any error
	c.profile.Of(node).Rows.Add(rows)
	c.profile.Of(node).Fused.Store(true)
}
