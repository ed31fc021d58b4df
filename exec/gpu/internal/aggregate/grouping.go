package aggregate

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

type groupingKind uint8

const (
	denseKeys  groupingKind = abi.GroupingDenseKeys  // the packed keys are the slot
	markedKeys groupingKind = abi.GroupingMarkedKeys // likewise, but there are no aggregates, so a slot is one bit
	packedKeys groupingKind = abi.GroupingPackedKeys // hashed; a slot's first word holds the packed keys
	keysByRow  groupingKind = abi.GroupingKeysByRow  // hashed; it holds a source row that has the keys
)

const (
	// Keys index the table directly if that takes at most alwaysDense slots, or at most slotsPerGroup slots (for a
	// bitmap, marksPerGroup bits) for each expected group.
	alwaysDense   = 4096
	slotsPerGroup = 8
	marksPerGroup = 256

	// A hash table starts with this many slots where the number of groups is only a guess. If there are really few
	// groups, the table is then small enough for shared memory. If there are many, it overflows within microseconds
	// and is grown.
	trialSlots = 1024

	leastSlots = 64
)

type grouping struct {
	kind  groupingKind
	slots int
	parts []keyPart
}

func (g grouping) hashed() bool { return g.kind == packedKeys || g.kind == keysByRow }

func (g grouping) String() string {
	return fmt.Sprintf("%d %s", g.slots, [...]string{"dense slots", "bits", "slots of packed keys", "slots of key rows"}[g.kind])
}

// keyPart is one key's share of the packed keys, which are a mixed-radix number with a digit for each key. The
// digit is the key's distance from its least value; if the key is nullable, the digit is one more, and 0 means
// NULL.
type keyPart struct {
	least    int128.Int
	size     uint64
	weight   uint64
	nullable bool
}

// codeRange is the range of an integer, or of the codes of a dictionary that orders them.
func codeRange(v codegen.Value) (least, greatest int128.Int, ok bool) {
	if v.Dict != nil {
		return int128.Int{}, int128.From(int64(max(v.Dict.Len-1, 0))), v.Dict.Ascending
	}
	if !v.Storage.IsInteger() {
		return least, greatest, false
	}
	least, greatest = v.Facts.Range(v.Type)
	span, fits := greatest.SubChecked(least)
	return least, greatest, fits && span.Hi == 0
}

// packKeys numbers the keys' combinations in one word, or returns nil if they do not fit.
func packKeys(keys []codegen.Value) []keyPart {
	parts, weight := make([]keyPart, len(keys)), uint64(1)
	for i, key := range slices.Backward(keys) {
		least, greatest, ok := codeRange(key)
		part := keyPart{least: least, weight: weight, nullable: key.Null != "false"}
		size := greatest.Sub(least).Add(int128.From(1))
		if part.nullable {
			size = size.Add(int128.From(1))
		}
		var overflow uint64
		if overflow, weight = bits.Mul64(weight, size.Lo); !ok || size.Hi != 0 || overflow != 0 {
			return nil
		}
		part.size = size.Lo
		parts[i] = part
	}
	return parts
}

func (a *aggregation) chooseGrouping(q *device.Queue) grouping {
	parts := packKeys(a.keyValues)
	groups := min(max(a.groups, 1), float64(a.input.MaxRows()))
	if parts == nil {
		return grouping{kind: keysByRow, slots: a.firstSlots(groups)}
	}
	combinations := 1.0
	for _, part := range parts {
		combinations *= float64(part.size)
	}
	groups = min(groups, combinations)
	// A dense table that is mostly empty must not crowd out the rest of the query.
	fits := combinations <= 2*groups || combinations*float64(8*(len(a.calls)+1)) <= float64(q.Budget())/4
	switch {
	case combinations > batch.MaxRows:
	case len(a.calls) == 0 && len(a.keys) > 0 && combinations <= max(alwaysDense, marksPerGroup*groups):
		return grouping{kind: markedKeys, slots: int(combinations), parts: parts}
	case combinations <= alwaysDense || combinations <= slotsPerGroup*groups && fits:
		return grouping{kind: denseKeys, slots: int(combinations), parts: parts}
	}
	return grouping{kind: packedKeys, slots: a.firstSlots(groups), parts: parts}
}

func slotsFor(groups float64) int { return int(min(max(1.7*groups, leastSlots), batch.MaxRows)) }

func (a *aggregation) firstSlots(groups float64) int {
	if slices.ContainsFunc(a.keys, func(key *expr.Expr) bool { return key.Facts.Distinct == 0 }) {
		return min(slotsFor(groups), trialSlots)
	}
	return slotsFor(groups)
}

// grownSlots grows quickly, since each try reads the input again, but stops where every row fits.
func (a *aggregation) grownSlots(full int) int {
	enough := max(slotsFor(float64(a.input.MaxRows())), min(2*full, batch.MaxRows))
	if estimated := slotsFor(a.groups); estimated > 2*full {
		return min(estimated, enough)
	}
	return min(slotsFor(max(5*float64(full), a.input.Expected()/8)), enough)
}

// findSlot writes the i32 slot of a row's keys. It drops the row if a hash table is full.
func (t *table) findSlot(row *pipeline.Row, keys []codegen.Value, words string) string {
	k := row.Kernel
	slot := k.Name("slot")
	if !t.grouping.hashed() {
		k.Line("const i32 %s = (i32)%s;", slot, t.pack(k, keys, "u32"))
		return slot
	}
	hashTable := fmt.Sprintf("GroupTable{%s, %d, %s, %s}", words, t.state.stride(),
		k.Param("u32", uint64(t.grouping.slots)), k.Pointer("u64", t.full))
	if t.grouping.kind == packedKeys {
		k.Line("const i32 %s = %s.find_packed(%s);", slot, hashTable, t.pack(k, keys, "u64"))
	} else {
		hash := pipeline.HashKeys(k, keys)
		k.Line("const i32 %s = %s.find_by_row(%s, %s, [&](i32 other) {", slot, hashTable, hash, row.Index)
		same := make([]string, len(keys))
		for i, key := range keys {
			same[i] = pipeline.Same(k, key, k.Load(key.Vector, "other", "false", key.Facts))
		}
		k.Line("return %s;", strings.Join(same, " && "))
		k.Line("});")
	}
	row.Open("if (%s >= 0)", slot)
	return slot
}

// pack writes the expression for the packed keys. It uses an unsigned type, in which a key minus its least value
// is right even where the signed subtraction would overflow.
func (t *table) pack(k *codegen.Kernel, keys []codegen.Value, unsigned string) string {
	packed := "(" + unsigned + ")0"
	for i, key := range keys {
		part := t.grouping.parts[i]
		digit := fmt.Sprintf("(%s)%s - %s", unsigned, key.Code, k.Param(unsigned, part.origin().Lo))
		if part.nullable {
			digit = fmt.Sprintf("(%s) ? 0 : %s", key.Null, digit)
		}
		if i < len(keys)-1 {
			digit = fmt.Sprintf("(%s) * %s", digit, k.Param(unsigned, part.weight))
		}
		packed += " + (" + digit + ")"
	}
	return "(" + packed + ")"
}

// origin is the value for which digit 0 would stand.
func (p keyPart) origin() int128.Int {
	if p.nullable {
		return p.least.Sub(int128.From(1))
	}
	return p.least
}

// storageOf is the narrowest form that holds an integer or a code.
func storageOf(v codegen.Value) types.Physical {
	least, greatest, _ := codeRange(v)
	return types.Narrowest(least, greatest)
}
