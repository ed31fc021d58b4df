package aggregate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// While a thread's consecutive rows have the same slot, it accumulates them in registers, which are said to hold
// the words, and updates the table only when the slot changes. Sorted and frequent keys then cost few atomics.
// This is done only for slots of at most this many words.
const mostHeldWords = 12

// sink writes a pass's kernel.
type sink struct {
	*pass
	queue      *device.Queue
	launch     pipeline.Launch
	usedArgs   []int
	exprs      []*expr.Expr // the keys, then the used arguments
	planeOf    map[int]int  // by word
	held       map[int]operation
	wordsParam string
	before     mem.Span // the table as earlier passes left it
}

func newSink(q *device.Queue, p *pass, launch pipeline.Launch) *sink {
	s := &sink{pass: p, queue: q, launch: launch, exprs: slices.Clone(p.keys), planeOf: map[int]int{}, held: map[int]operation{}}
	plane := 0
	if p.hot {
		plane = hotPlanes
	}
	for _, each := range p.accumulators {
		if each.arg != noArg && !slices.Contains(s.usedArgs, each.arg) {
			s.usedArgs, s.exprs = append(s.usedArgs, each.arg), append(s.exprs, p.args[each.arg])
		}
		for i, word := range each.words {
			s.planeOf[each.first+i] = plane
			plane += word.planes()
			if !p.shared && !each.indexed && p.state.size <= mostHeldWords {
				s.held[each.first+i] = word
			}
		}
	}
	// An argument with no accumulator, as in count(a + b), may still fail.
	for i, arg := range p.args {
		if arg.CanFail() && !slices.ContainsFunc(p.state.accumulators, func(each *accumulator) bool { return each.arg == i }) {
			s.exprs = append(s.exprs, arg)
		}
	}
	// A launch that runs out of string scratch is repeated, and must start again from what the earlier passes left,
	// so the table is saved. That is cheap: there are several passes only when the table nearly fits shared memory.
	if p.later {
		s.before = q.Alloc(p.words.Len())
		q.Copy(s.before, p.words)
	}
	return s
}

func (s *sink) Exprs() []*expr.Expr { return s.exprs }

func (s *sink) Cost() int {
	cost := 4*len(s.held) + 4*len(s.keys)
	for _, each := range s.accumulators {
		if cost += 3; each.indexed {
			cost += 25
		}
	}
	if s.grouping.hashed() {
		cost += 30
	}
	return cost
}

func (s *sink) Reset() {
	if s.before.Len() > 0 {
		s.queue.Copy(s.words, s.before)
		return
	}
	s.queue.Fill(s.words, 0)
	if s.grouping.hashed() {
		s.queue.Fill(s.full, 0)
	}
}

func (s *sink) Begin(k *codegen.Kernel, _ pipeline.Loop) {
	k.Include("aggregate.cuh")
	s.wordsParam = k.Pointer("u64", s.words)
	if s.shared {
		k.Line("SharedSlots shared_slots(%d, %s, %s);", s.planes, k.Param("i32", uint64(s.planeLength())), k.Param("i32", uint64(s.copies)))
	}
	if len(s.held) == 0 {
		return
	}
	var toGlobal, toShared strings.Builder
	for _, word := range slices.Sorted(maps.Keys(s.held)) {
		k.Line("HeldWord held_%d;", word)
		fmt.Fprintf(&toGlobal, " held_%d.flush<%d>(cold, %[1]d);", word, s.held[word])
		fmt.Fprintf(&toShared, " held_%d.flush<%d>(hot, %d);", word, s.held[word], s.planeOf[word])
	}
	k.Line("i32 held_slot = 0;")
	if s.hot {
		k.Line("const HotSlots hot_slots(%d);", s.planes)
	}
	k.Line("const auto flush_held = [&]() {")
	if s.hot {
		k.Line("if (SharedSlot hot; hot_slots.find(held_slot, &hot)) {%s return; }", toShared.String())
	}
	k.Line("const GlobalSlot cold{%s};%s", s.slotWords("held_slot"), toGlobal.String())
	k.Line("};")
}

func (s *sink) slotWords(slot string) string {
	return fmt.Sprintf("%s + (i64)%s * %d", s.wordsParam, slot, s.state.stride())
}

func (s *sink) Consume(row *pipeline.Row) {
	k := row.Kernel
	values := row.Needed(s.exprs)
	keys, args := values[:len(s.keys)], values[len(s.keys):]
	slot := s.findSlot(row, keys, s.wordsParam)
	if s.grouping.kind == markedKeys {
		k.Line("mark_present((u32*)%s, %s);", s.wordsParam, slot)
		return
	}
	k.Line("const GlobalSlot global_slot{%s};", s.slotWords(slot))
	if s.shared && s.slots < s.grouping.slots {
		slot = fmt.Sprintf("(%s - %s)", slot, k.Param("i32", uint64(s.first)))
		row.Open("if ((u32)%s < %s)", slot, k.Param("u32", uint64(s.slots)))
	}
	if s.shared {
		k.Line("const SharedSlot shared_slot = shared_slots.at(%s);", slot)
	}
	if len(s.held) > 0 {
		k.Line("if (%s != held_slot) { flush_held(); held_slot = %[1]s; }", slot)
	}
	for _, each := range s.accumulators {
		var arg codegen.Value
		if each.arg != noArg {
			arg = args[slices.Index(s.usedArgs, each.arg)]
		}
		each.update(&updater{k: k, sink: s, of: each}, arg)
	}
}

func (s *sink) EndTile(k *codegen.Kernel, _ pipeline.Loop) {
	if s.grouping.hashed() {
		k.Line("if (warp_sees_flag(%s)) break;", k.Pointer("u64", s.full))
	}
}

func (s *sink) End(k *codegen.Kernel) {
	if len(s.held) > 0 {
		k.Line("flush_held();")
	}
	if s.planes == 0 {
		return
	}
	var described []string
	for _, each := range s.accumulators {
		for i, op := range each.words {
			if _, isHeld := s.held[each.first+i]; isHeld || s.shared && op != bestRow {
				described = append(described, fmt.Sprintf("{%d, %d, %d}", op, s.planeOf[each.first+i], each.first+i))
			}
		}
	}
	k.Declare("__device__ const SharedWord shared_words[] = {%s};", strings.Join(described, ", "))
	if s.hot {
		k.Line("hot_slots.merge(shared_words, %d, %s, %d);", len(described), s.wordsParam, s.state.stride())
		return
	}
	k.Line("shared_slots.merge(shared_words, %d, %s, %s, %d);", len(described),
		k.Param("i32", uint64(s.slots)), s.slotWords(k.Param("i32", uint64(s.first))), s.state.stride())
}

// updater writes one statement that updates a word of an accumulator, wherever that word lies.
type updater struct {
	k    *codegen.Kernel
	sink *sink
	of   *accumulator
}

func (u *updater) apply(word int, amount string) { u.applyAt(word, "0", amount) }

// applyAt updates word number word+beyond of the accumulator. beyond is a C++ expression, and the words that it
// can reach must all have the same operation.
func (u *updater) applyAt(word int, beyond, amount string) {
	op, index := u.of.words[word], u.of.first+word
	switch _, isHeld := u.sink.held[index]; {
	case isHeld:
		u.k.Line("held_%d.%s(%s);", index, op, amount)
	case u.sink.shared:
		u.k.Line("shared_slot.%s(%d + %d * %s, %s);", op, u.sink.planeOf[index], op.planes(), beyond, amount)
	default:
		u.k.Line("global_slot.%s(%d + %s, %s);", op, index, beyond, amount)
	}
}

// address is where a word lies in the global table.
func (u *updater) address(word int) string {
	return fmt.Sprintf("global_slot.words + %d", u.of.first+word)
}
