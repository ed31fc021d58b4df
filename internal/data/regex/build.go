package regex

import (
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"slices"
)

// tags names the register for each end of each wanted group.
type tags [2 * (lastGroup + 1)]uint8

type thread struct {
	pc   uint32
	tags tags
}

type match struct {
	found bool
	tags  tags
}

// configuration is an NFA between two characters. Its threads have yet to follow their empty transitions, since
// assertions must see the next character.
type configuration struct {
	threads   []thread // by falling priority
	searching bool     // a new thread starts here, after those
	best      match    // it stands unless one of the threads matches
	before    rune     // one of contexts
}

func (c *configuration) isFinal() bool { return len(c.threads) == 0 && !c.searching }

type state struct {
	configuration
	registers int
	steps     []step // for each class
	ending    match  // if the text ends here
	row       uint32
}

type step struct {
	to     *state
	action uint32
}

// builder finds the states of a DFA by subset construction.
type builder struct {
	*alphabet
	prog       *syntax.Prog
	assertions syntax.EmptyOp // those that the program makes
	anchored   bool
	tagOf      map[uint32]int // by the number that InstCapture gives an end of a group
	tagCount   int
	work       budget

	states  []*state
	known   map[string]*state
	key     []byte
	moves   []uint32
	actions map[uint64]uint32 // by the registers that they keep

	visited []int // for each instruction, the last closure that reached it
	closure int
	pending []thread
}

func newBuilder(prog *syntax.Prog, groups []int) *builder {
	b := &builder{
		prog: prog, anchored: prog.StartCond()&syntax.EmptyBeginText != 0, tagOf: map[uint32]int{}, tagCount: 2 * len(groups),
		work: compileSteps, known: map[string]*state{}, actions: map[uint64]uint32{}, visited: make([]int, len(prog.Inst)),
	}
	for i, group := range groups {
		b.tagOf[uint32(2*group)], b.tagOf[uint32(2*group+1)] = 2*i, 2*i+1
	}
	for _, inst := range prog.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			b.assertions |= syntax.EmptyOp(inst.Arg)
		}
	}
	return b
}

func (b *builder) start(before rune) *state {
	return b.intern(configuration{searching: !b.anchored || before < 0, before: before}).to
}

// explore fills in every state that can be reached, unless there are too many.
func (b *builder) explore() bool {
	byContext := map[rune][]int{}
	for class, example := range b.examples {
		byContext[b.context(example)] = append(byContext[b.context(example)], class)
	}
	moved := make([][]thread, len(b.examples))
	for i := 0; i < len(b.states); i++ {
		s := b.states[i]
		_, s.ending = b.follow(&s.configuration, -1)
		s.steps = make([]step, len(b.examples))
		for _, next := range contexts {
			if len(byContext[next]) == 0 {
				continue
			}
			waiting, best := b.follow(&s.configuration, next)
			for class := range moved {
				moved[class] = moved[class][:0]
			}
			for _, t := range waiting {
				if !b.work.spend(len(b.accepted[t.pc])) {
					return false
				}
				for _, class := range b.accepted[t.pc] {
					moved[class] = append(moved[class], thread{b.prog.Inst[t.pc].Out, t.tags})
				}
			}
			for _, class := range byContext[next] {
				s.steps[class] = b.intern(configuration{moved[class], s.searching && !best.found && !b.anchored, best, next})
			}
		}
		if b.work < 0 || len(b.decoder)+len(b.states)*(firstClassColumn+len(b.examples)) > 1<<stateBits ||
			registerCount+len(b.moves) > 1<<(32-stateBits) {
			return false
		}
	}
	return true
}

// context is the one of contexts that the program cannot tell from that character.
func (b *builder) context(char rune) rune {
	switch {
	case char < 0 && b.assertions&(syntax.EmptyBeginText|syntax.EmptyBeginLine) != 0, char == '\n' && b.assertions&lineEnds != 0:
		return char
	case syntax.IsWordChar(char) && b.assertions&wordEnds != 0:
		return 'a'
	}
	return ' '
}

// follow takes the empty transitions, and gives the threads that wait for a character. A thread that matches ends
// all those after it, and of two that meet only the first goes on.
func (b *builder) follow(c *configuration, next rune) (waiting []thread, best match) {
	b.closure++
	holds, pending := syntax.EmptyOpContext(c.before, next), b.pending[:0]
	defer func() { b.pending = pending }()
	if c.searching {
		first := thread{pc: uint32(b.prog.Start)}
		for tag := range b.tagCount {
			first.tags[tag] = unset
		}
		pending = append(pending, thread{first.pc, b.mark(first.tags, 0)})
	}
	for _, t := range slices.Backward(c.threads) {
		pending = append(pending, t)
	}
	for len(pending) > 0 {
		t := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; b.visited[t.pc] == b.closure {
			continue
		}
		b.visited[t.pc] = b.closure
		b.work.spend(1)
		switch inst := &b.prog.Inst[t.pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			if b.tagCount == 0 { // any match will do
				waiting = nil
			}
			return waiting, match{true, b.mark(t.tags, 1)}
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, thread{inst.Arg, t.tags}, thread{inst.Out, t.tags})
		case syntax.InstCapture:
			pending = append(pending, thread{inst.Out, b.mark(t.tags, inst.Arg)})
		case syntax.InstNop, syntax.InstEmptyWidth:
			if inst.Op == syntax.InstNop || syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, thread{inst.Out, t.tags})
			}
		default:
			waiting = append(waiting, t)
		}
	}
	return waiting, c.best
}

// mark notes that an end of a group is here, if it is wanted.
func (b *builder) mark(marked tags, capture uint32) tags {
	if tag, wanted := b.tagOf[capture]; wanted {
		marked[tag] = here
	}
	return marked
}

// intern gives the step to a configuration's state. It changes the threads, and does not keep them.
func (b *builder) intern(c configuration) step {
	const stepsEach = 4
	b.work.spend(stepsEach + len(c.threads))
	if b.tagCount == 0 {
		slices.SortFunc(c.threads, func(x, y thread) int { return int(x.pc) - int(y.pc) })
	}
	b.closure++
	c.threads = slices.DeleteFunc(c.threads, func(t thread) bool {
		met := b.visited[t.pc] == b.closure
		b.visited[t.pc] = b.closure
		return met
	})
	if c.before = b.context(c.before); c.isFinal() {
		c.before = ' '
	}
	kept := b.renumber(&c)
	b.key = append(append(b.key[:0], byte(c.before), flag(c.searching), flag(c.best.found)), c.best.tags[:b.tagCount]...)
	for _, t := range c.threads {
		b.key = append(binary.AppendUvarint(b.key, uint64(t.pc)), t.tags[:b.tagCount]...)
	}
	s := b.known[string(b.key)]
	if s == nil {
		c.threads = slices.Clone(c.threads)
		s = &state{configuration: c, registers: bits.OnesCount64(kept)}
		b.known[string(b.key)], b.states = s, append(b.states, s)
		if s.registers >= unset {
			b.work.spend(compileSteps)
		}
	}
	return step{s, b.action(kept)}
}

// renumber closes the gaps among the registers that are in use, and gives the present position the next one. With
// registers in order of age, configurations that differ only in their numbering are one state. It gives their old numbers.
func (b *builder) renumber(c *configuration) (kept uint64) {
	each := func(visit func(register *uint8)) {
		for tag := range b.tagCount {
			for i := range c.threads {
				visit(&c.threads[i].tags[tag])
			}
			if c.best.found {
				visit(&c.best.tags[tag])
			}
		}
	}
	each(func(register *uint8) { kept |= 1 << *register })
	kept &^= 1 << unset
	each(func(register *uint8) {
		if *register == here {
			*register = uint8(bits.OnesCount64(kept))
		} else if *register != unset {
			*register = uint8(bits.OnesCount64(kept &^ (1 << here) << (63 - *register)))
		}
	})
	return kept
}

// action does to the registers what renumber did to their names.
func (b *builder) action(kept uint64) uint32 {
	if older := kept >> 1; older&(older+1) == 0 { // no gaps
		return uint32(kept&1) * uint32(bits.OnesCount64(kept))
	}
	if b.actions[kept] == 0 {
		b.actions[kept] = uint32(registerCount + len(b.moves))
		to := uint32(1)
		for older := kept &^ (1 << here); older != 0; older, to = older&(older-1), to+1 {
			if from := uint32(bits.TrailingZeros64(older)); from != to {
				b.moves = append(b.moves, to|from<<8)
			}
		}
		if kept&(1<<here) != 0 {
			b.moves = append(b.moves, to|here<<8)
		}
		b.moves[len(b.moves)-1] |= lastMove
	}
	return b.actions[kept]
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}
