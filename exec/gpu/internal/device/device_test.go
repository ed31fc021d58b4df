package device

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

var oneThread = Grid{Blocks: 1, Threads: 1}

func adder(amount int) Kernel {
	return Kernel{Name: "add", Source: fmt.Sprintf(`struct P { int* sum; }; extern "C" __global__ void add(P p) { *p.sum += %d; }`, amount)}
}

func sumOf(q *Queue, amounts ...int) (int32, error) {
	span, sum := q.Zeroed(4), []int32{-1}
	for _, amount := range amounts {
		q.Launch(adder(amount), oneThread, span.Address())
	}
	err := q.Read(mem.Of(sum).Bytes(), span)
	return sum[0], err
}

func TestPoolReusesMemoryWithinItsBudget(t *testing.T) {
	hooks := &hal.Hooks{}
	d := openPooled(t, hooks)
	d.SetMemoryLimit(1 << 20)
	q := newQueue(t, d)
	for range 5 {
		q.Alloc(600 << 10)
		q.Alloc(0)
		q.Close()
	}
	if calls := hooks.Calls(hal.Allocation); calls != 2 {
		t.Errorf("the driver allocated %d times", calls)
	}
	if q.Alloc(900 << 10); q.Err() != nil || d.memory.heldBytes > 1<<20 {
		t.Errorf("idle memory did not give way: %v, with %d bytes held", q.Err(), d.memory.heldBytes)
	}
	if span := q.Alloc(900 << 10); !sqlerr.Is(q.Err(), sqlerr.Resource) || span.Len() != 900<<10 {
		t.Errorf("past the budget: %v", q.Err())
	}
	if peak := q.profile.PeakDeviceSize.Load(); peak < 900<<10 || peak > 1<<20 {
		t.Errorf("the peak is %d", peak)
	}
}

// sharedCard has a neighbour, whose memory the test changes.
type sharedCard struct {
	hal.Driver
	free int64
	err  error
}

func (c *sharedCard) FreeMemory() (int64, error) { return c.free, c.err }

func TestBudgetFollowsWhatOtherProgramsLeave(t *testing.T) {
	d := openPooled(t, &hal.Hooks{})
	card := &sharedCard{Driver: d.driver}
	d.memory.driver = card
	budget := func(wanted, free, want int64) {
		t.Helper()
		card.free = free
		if d.SetMemoryLimit(wanted); d.Info().Memory != want {
			t.Errorf("with %d wanted and %d free, the budget is %d, want %d", wanted, free, d.Info().Memory, want)
		}
	}
	budget(8<<20, 1<<20, 15<<16)
	budget(8<<20, 16<<20, 8<<20)
	budget(0, 16<<20, 15<<20)

	// What gsql holds is not free, but is still its to use.
	q := newQueue(t, d)
	if q.Alloc(4 << 20); q.Err() != nil {
		t.Fatal(q.Err())
	}
	budget(0, 12<<20, 15<<20)
	budget(0, 1<<50, d.info.Memory)

	d.memory.measured = d.memory.measured.Add(-2 * time.Second)
	budget(0, 4<<20, 15<<19)

	card.err = plan.ErrDeviceLost
	if d.SetMemoryLimit(0); d.Lost() == nil {
		t.Error("a lost card went unnoticed")
	}
}

func TestModulesLoadOnceAndAreBounded(t *testing.T) {
	hooks := &hal.Hooks{}
	d := openPooled(t, hooks)
	d.modules.limit = 3
	q := newQueue(t, d)
	if err := d.Prepare(t.Context(), []string{adder(1).Source, adder(2).Source, adder(1).Source}, nil, func(int) {}); err != nil {
		t.Fatal(err)
	}
	if sum, err := sumOf(q, 1, 2, 2, 1); sum != 6 || err != nil || hooks.Calls(hal.Compilation) != 2 || q.profile.Launches.Load() != 4 {
		t.Errorf("got %d, %v after %d loads", sum, err, hooks.Calls(hal.Compilation))
	}
	if sum, err := sumOf(q, 3, 4, 2, 1, 3); sum != 13 || err != nil || len(d.modules.bySource) > 3 {
		t.Errorf("got %d, %v with %d modules", sum, err, len(d.modules.bySource))
	}
}

func TestErrorsStickToTheirQuery(t *testing.T) {
	hooks := &hal.Hooks{}
	d := openPooled(t, hooks)
	hooks.Fail(hal.Compilation, 1)
	if sum, err := sumOf(newQueue(t, d), 1, 2); sum != 0 || !errors.Is(err, hal.ErrInjected) || hooks.Calls(hal.Launching) != 0 {
		t.Errorf("got %d, %v", sum, err)
	}
	if sum, err := sumOf(newQueue(t, d), 1, 2); sum != 3 || err != nil {
		t.Errorf("the next query got %d, %v", sum, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	canceled := d.NewQueue(ctx, nil)
	defer canceled.Close()
	cancel()
	if _, err := sumOf(canceled, 1); !sqlerr.Is(err, sqlerr.Canceled) || !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled query got %v", err)
	}

	newQueue(t, d).Fail(sqlerr.New(sqlerr.Device, "a fault; %w", plan.ErrDeviceLost))
	if err := newQueue(t, d).Err(); !errors.Is(err, plan.ErrDeviceLost) || d.Lost() == nil {
		t.Errorf("a query on a lost device got %v", err)
	}
}

func TestInjectedProfileIsEnforced(t *testing.T) {
	d := openPooled(t, &hal.Hooks{Adjust: func(info *hal.Info) { info.SharedMemory, info.Memory = 1024, 4096 }})
	for name, work := range map[string]func(*Queue){
		"memory": func(q *Queue) { q.Alloc(4097) },
		"shared memory": func(q *Queue) {
			q.Launch(adder(1), Grid{Blocks: 1, Threads: 1, SharedBytes: 1025}, q.Alloc(4).Address())
		},
	} {
		q := newQueue(t, d)
		if work(q); q.Sync() == nil {
			t.Errorf("the limit on %s was passed", name)
		}
	}
}
