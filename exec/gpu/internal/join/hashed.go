package join

import (
	"fmt"
	"strings"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/ir/expr"
)

// The Bloom filter has a 32-bit word for this many slots, which is 16 bits a row.
const slotsPerFilterWord = 4

func (t *Table) buildHashed(q *device.Queue, stored *pipeline.Pipeline, keys []*expr.Expr) error {
	t.slots = min(max(2*t.count, 64), batch.MaxRows)
	t.present = q.Zeroed(4 * (t.slots / slotsPerFilterWord))
	t.heads, t.chain = q.Alloc(4*t.slots), q.Alloc(4*t.count)
	empty := func() { q.Fill(t.heads, 0xff) }
	empty()
	consume := func(row *pipeline.Row, values []codegen.Value) {
		k := row.Kernel
		row.Open("if (!%s)", t.anyNull(values))
		hash := pipeline.HashKeys(k, values)
		k.Line("add_to_filter(%s, %s);", t.filterArgs(k), hash)
		k.Line("%s[%s] = atomicExch(%s + %s, %[2]s);", k.Pointer("i32", t.chain), row.Index, k.Pointer("i32", t.heads), t.hashedSlot(k, hash))
	}
	return stored.Run(q, &keySink{table: t, kind: abi.BuildHashRows, keys: keys, consume: consume, reset: empty}, pipeline.Launch{Name: "join_hash"})
}

func (t *Table) filterArgs(k *codegen.Kernel) string {
	k.Include("join.cuh")
	return k.Pointer("u32", t.present) + ", (u32)" + k.Param("u64", uint64(t.slots/slotsPerFilterWord))
}

func (t *Table) hashedSlot(k *codegen.Kernel, hash string) string {
	k.Include("join.cuh")
	return fmt.Sprintf("hashed_slot(%s, (u32)%s)", hash, k.Param("u64", uint64(t.slots)))
}

// sameKeys is the condition that a build row has the probe's keys.
func (t *Table) sameKeys(k *codegen.Kernel, probe []codegen.Value, buildRow string) string {
	terms := make([]string, len(probe))
	for i, key := range probe {
		facts := t.node.Keys[i].Right.Facts
		if t.node.Keys[i].NullsEqual {
			terms[i] = pipeline.Same(k, key, k.Load(t.keys[i], buildRow, "false", facts))
			continue
		}
		facts.NotNull = true // other rows are in no chain
		terms[i] = k.Equal(key, k.Load(t.keys[i], buildRow, "false", facts))
	}
	return "(" + strings.Join(terms, ") && (") + ")"
}
