package regex

import (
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
	found  bool
	tags   tags
	resume *state // in which the next search starts: at the match's end, or a character later if it is empty
}

// configuration is an NFA between two characters. Its threads have yet to follow their empty transitions, since
// assertions must see the next character.
type configuration struct {
	threads   []thread // by falling priority
	doomed    []thread // an earlier search found that these lead to no match
	searching bool     // a new thread starts here, after those
	best      match    // it stands unless one of the threads matches
	before    rune     // one of contexts, or -1
}

func (c *configuration) isFinal() bool { return len(c.threads) == 0 && !c.searching }

type state struct {
	configuration
	number    int
	registers int
	steps     []step // for each class
	ending    match  // if the text ends here
	row       uint32
}

type step struct {
	to     *state
	action uint32
}

// resumption says how a search goes on after a match.
type resumption uint8

const (
	noResumption resumption = iota
	afresh
	knowingDoomed // takes more states
)

// builder finds the states of a DFA by subset construction.
type builder struct {
	*alphabet
	prog       *syntax.Prog
	assertions syntax.EmptyOp // those that the program makes
	anchored   bool
	tagOf      map[uint32]int // by the number that InstCapture gives an end of a group
	tagCount   int
	work       budget
	resumption resumption

	states  []*state
	known   map[string]*state
	key     []byte
	moves   []uint32
	actions map[string]uint32 // by the registers that they keep

	visited []int // for each instruction, the last closure that reached it
	closure int
	pending []thread
}

func newBuilder(prog *syntax.Prog, groups []int, resumption resumption) *builder {
	b := &builder{
		prog: prog, anchored: prog.StartCond()&syntax.EmptyBeginText != 0, tagOf: map[uint32]int{}, tagCount: 2 * len(groups),
		resumption: resumption, work: compileSteps, known: map[string]*state{}, actions: map[string]uint32{}, visited: make([]int, len(prog.Inst)),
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

func (b *builder) start(before rune, doomed ...[]thread) *state {
	c := configuration{searching: !b.anchored || before < 0, before: before}
	for _, t := range slices.Concat(doomed...) {
		if b.resumption == knowingDoomed {
			c.doomed = append(c.doomed, thread{pc: t.pc})
		}
	}
	return b.intern(c).to
}

// explore fills in every state that can be reached, unless there are too many.
func (b *builder) explore() bool {
	byContext := map[rune][]int{}
	for class, example := range b.examples {
		byContext[b.context(example)] = append(byContext[b.context(example)], class)
	}
	live, doomed := make([][]thread, len(b.examples)), make([][]thread, len(b.examples))
	for i := 0; i < len(b.states); i++ {
		s := b.states[i]
		s.steps, s.ending = make([]step, len(b.examples)), s.best
		if _, _, last := b.follow(&s.configuration, -1); last.found {
			if s.ending = last; b.resumption != noResumption {
				s.ending.resume = b.start(s.before)
			}
		}
		for _, next := range contexts {
			if len(byContext[next]) == 0 {
				continue
			}
			waiting, waitingDoomed, fresh := b.follow(&s.configuration, next)
			if !b.consume(live, waiting) || !b.consume(doomed, waitingDoomed) {
				return false
			}
			for _, class := range byContext[next] {
				best := fresh
				switch {
				case !fresh.found:
					best = s.best
				case b.resumption == noResumption:
				case fresh.tags[0] == here: // it is empty
					best.resume = b.start(next, live[class], doomed[class])
				default: // if the match stands, the threads before it were doomed
					best.resume = b.start(s.before, waiting, waitingDoomed)
				}
				s.steps[class] = b.intern(configuration{live[class], doomed[class], s.searching && !best.found && !b.anchored, best, next})
			}
		}
		if b.work < 0 || len(b.decoder)+len(b.states)*(firstClassColumn+len(b.examples)) > 1<<stateBits ||
			registerCount+len(b.moves) > 1<<(32-stateBits) {
			return false
		}
	}
	return true
}

// consume lists, for each class, the threads that are left after such a character.
func (b *builder) consume(moved [][]thread, waiting []thread) (withinBudget bool) {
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

// follow takes the empty transitions. It gives the threads that wait for a character, and any match that ends here.
func (b *builder) follow(c *configuration, next rune) (waiting, doomed []thread, fresh match) {
	b.closure++
	holds := syntax.EmptyOpContext(c.before, next)
	if doomed, fresh = b.close(c.doomed, holds); fresh.found { // no text comes this way
		return nil, nil, match{}
	}
	threads := c.threads
	if c.searching {
		var none tags
		for tag := range b.tagCount {
			none[tag] = unset
		}
		threads = append(slices.Clip(threads), thread{uint32(b.prog.Start), b.mark(none, 0)})
	}
	waiting, fresh = b.close(threads, holds)
	return waiting, doomed, fresh
}

// close follows threads in turn. One that matches ends all those after it, and of two that meet only the first goes on.
func (b *builder) close(threads []thread, holds syntax.EmptyOp) (waiting []thread, fresh match) {
	pending := append(b.pending[:0], threads...)
	defer func() { b.pending = pending }()
	slices.Reverse(pending)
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
			return waiting, match{found: true, tags: b.mark(t.tags, 1)}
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
	return waiting, match{}
}

// mark notes that an end of a group is here, if it is wanted.
func (b *builder) mark(marked tags, capture uint32) tags {
	if tag, wanted := b.tagOf[capture]; wanted {
		marked[tag] = here
	}
	return marked
}
