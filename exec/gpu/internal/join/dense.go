package join

import (
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	// A bitmap of up to this many slots stays in the L2 cache, however few are taken.
	cachedSlots = 1 << 27

	// A larger one pays while there are at most this many slots a build row.
	slotsPerRow = 256

	// Clearing this many slots costs no more than a launch.
	freeSlots = 1 << 22
)

// denseKeys numbers every combination of keys within their proven ranges.
type denseKeys struct {
	least []int64
	sizes []uint32
}

// chooseDense returns nil where a hash table is the better form.
func (t *Table) chooseDense(q *device.Queue, keys []codegen.Value) *denseKeys {
	dense, slots := &denseKeys{}, 1.0
	for i, key := range keys {
		if !key.Type.Physical().IsInteger() || t.node.Keys[i].NullsEqual && key.Null != "false" {
			return nil
		}
		least, greatest := key.Facts.Range(key.Type)
		if !least.IsInt64() || !greatest.IsInt64() || greatest.Sub(least).BitLen() > 31 {
			return nil
		}
		size := greatest.Sub(least).Int64() + 1
		dense.least, dense.sizes = append(dense.least, least.Int64()), append(dense.sizes, uint32(size))
		slots *= float64(size)
	}
	rows := float64(t.count)
	repaid := min(cachedSlots, max(freeSlots, 32*(rows+t.node.Left.About().Rows)))
	fits := slots <= batch.MaxRows && 4*slots <= float64(q.Budget())/16
	if len(keys) == 0 || !fits || slots > max(repaid, slotsPerRow*rows) {
		return nil
	}
	t.slots = int(slots)
	return dense
}

// denseSlot writes the keys' slot, which is -1 where they can match nothing.
func (t *Table) denseSlot(k *codegen.Kernel, keys []codegen.Value) string {
	slot := k.Name("slot")
	k.Include("join.cuh")
	k.Line("i32 %s = %s ? -1 : 0;", slot, t.anyNull(keys))
	for i, key := range keys {
		least := t.dense.least[i]
		form := max(key.Storage, types.Int32)
		if last := least + int64(t.dense.sizes[i]) - 1; int64(int32(least)) != least || int64(int32(last)) != last {
			form = max(form, types.Int64)
		}
		k.Line("%s = dense_slot<%s>(%s, %s, %s, (u32)%s);", slot, codegen.CType(form), slot, k.As(key, form),
			k.Param("i64", uint64(least)), k.Param("u64", uint64(t.dense.sizes[i])))
	}
	return slot
}

func (t *Table) markPresent(q *device.Queue, right *pipeline.Pipeline, keys []*expr.Expr) error {
	t.present = q.Zeroed(batch.BitmapBytes(t.slots))
	return t.forEachSlot(q, right, keys, "join_mark", abi.BuildMarkSlots, func(k *codegen.Kernel, slot, _ string) {
		k.Line("mark_present(%s, %s);", k.Pointer("u32", t.present), slot)
	})
}

// buildDense first assumes that the keys are unique, and writes each row to its slot. Only if a key repeats do
// two more kernels build the chains. The slots are never cleared, since the bitmap says which are taken.
func (t *Table) buildDense(q *device.Queue, stored *pipeline.Pipeline, keys []*expr.Expr) error {
	t.present, t.heads = q.Zeroed(batch.BitmapBytes(t.slots)), q.Alloc(4*t.slots)
	placed := placeSink{t.slotSink(keys, abi.BuildPlaceRows, func(k *codegen.Kernel, slot, row string) {
		k.Line("placer.place(%s, %s, %s, %s);", k.Pointer("u32", t.present), k.Pointer("i32", t.heads), slot, row)
	})}
	placed.findings = q.Zeroed(24)
	placed.reset = func() {
		q.Fill(t.present, 0)
		q.Fill(placed.findings, 0)
	}
	if err := stored.Run(q, placed, pipeline.Launch{Name: "join_place"}); err != nil {
		return err
	}
	found, err := device.Words(q, placed.findings)
	t.count = int(found[0])
	if repeated, moved := found[1] != 0, found[2] != 0; !repeated || err != nil {
		t.inPlace, t.complete = !moved, t.count == t.slots
		return err
	}
	// Each taken slot holds one of its rows already, and that row ends the chain.
	t.chain = q.Alloc(4 * stored.Rows())
	err = t.forEachSlot(q, stored, keys, "join_end_chains", abi.BuildEndChains, func(k *codegen.Kernel, slot, row string) {
		k.Line("end_chain(%s, %s, %s, %s);", k.Pointer("i32", t.heads), k.Pointer("i32", t.chain), slot, row)
	})
	if err != nil {
		return err
	}
	return t.forEachSlot(q, stored, keys, "join_chain", abi.BuildLinkChains, func(k *codegen.Kernel, slot, row string) {
		k.Line("join_chain(%s, %s, %s, %s);", k.Pointer("i32", t.heads), k.Pointer("i32", t.chain), slot, row)
	})
}

func (t *Table) forEachSlot(q *device.Queue, rows *pipeline.Pipeline, keys []*expr.Expr, name string, kind int, write slotWriter) error {
	return rows.Run(q, t.slotSink(keys, kind, write), pipeline.Launch{Name: name})
}

// slotWriter writes the code for a row that has a dense slot.
type slotWriter func(k *codegen.Kernel, slot, row string)

func (t *Table) slotSink(keys []*expr.Expr, kind int, write slotWriter) *keySink {
	return &keySink{table: t, kind: kind, keys: keys, consume: func(row *pipeline.Row, values []codegen.Value) {
		slot := t.denseSlot(row.Kernel, values)
		row.Open("if (%s >= 0)", slot)
		write(row.Kernel, slot, row.Index)
	}}
}

// placeSink gives each thread a Placer, and reports what they found.
type placeSink struct{ *keySink }

func (s placeSink) Begin(k *codegen.Kernel, _ pipeline.Loop) { k.Line("Placer placer;") }
func (s placeSink) End(k *codegen.Kernel) {
	k.Line("placer.report(%s);", k.Pointer("u64", s.findings))
}

// isPresent is the condition that a dense slot is taken. If all are, the bitmap is passed as a null pointer, and
// head does likewise for inPlace. Testing that at run time keeps the probe's source, and so its compiled kernel,
// independent of the data.
func (t *Table) isPresent(k *codegen.Kernel, slot string) string {
	return fmt.Sprintf("is_present(%s, %s)", k.Pointer("const u32", unless(t.complete, t.present)), slot)
}

// head is the first row of a taken dense slot.
func (t *Table) head(k *codegen.Kernel, slot string) string {
	if t.onlyTestsPresence() {
		return slot
	}
	return fmt.Sprintf("head_of(%s, %s)", k.Pointer("const i32", unless(t.inPlace, t.heads)), slot)
}

func unless(needless bool, s mem.Span) mem.Span {
	if needless {
		return mem.Span{}
	}
	return s
}

// keySink hands each row's keys to a function that writes the rest.
type keySink struct {
	pipeline.PlainSink
	table    *Table
	kind     int      // what build_join does in place of consume
	findings mem.Span // a Placer's
	keys     []*expr.Expr
	consume  func(row *pipeline.Row, keys []codegen.Value)
	reset    func()
}

func (s *keySink) Exprs() []*expr.Expr       { return s.keys }
func (s *keySink) Cost() int                 { return 20 }
func (s *keySink) Consume(row *pipeline.Row) { s.consume(row, row.Needed(s.keys)) }

func (s *keySink) Reset() {
	if s.reset != nil {
		s.reset()
	}
}
