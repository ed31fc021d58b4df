package regex

import (
	"encoding/binary"
	"slices"
)

// intern gives the step to a configuration's state. It changes the threads, and does not keep them.
func (b *builder) intern(c configuration) step {
	const stepsEach = 4
	b.work.spend(stepsEach + len(c.threads) + len(c.doomed))
	byPlace := func(x, y thread) int { return int(x.pc) - int(y.pc) }
	if slices.SortFunc(c.doomed, byPlace); b.tagCount == 0 {
		slices.SortFunc(c.threads, byPlace)
	}
	b.closure++
	repeated := func(t thread) bool {
		met := b.visited[t.pc] == b.closure
		b.visited[t.pc] = b.closure
		return met
	}
	c.doomed = slices.DeleteFunc(c.doomed, repeated)
	c.threads = slices.DeleteFunc(c.threads, repeated)
	if c.before = b.context(c.before); c.isFinal() {
		c.before, c.doomed = ' ', nil
	}
	kept := b.renumber(&c)
	b.key = append(append(b.key[:0], byte(c.before), flag(c.searching), flag(c.best.found)), c.best.tags[:b.tagCount]...)
	resume := 0
	if c.best.resume != nil {
		resume = c.best.resume.number
	}
	b.key = binary.AppendUvarint(binary.AppendUvarint(b.key, uint64(resume)), uint64(len(c.doomed)))
	for _, t := range c.doomed {
		b.key = binary.AppendUvarint(b.key, uint64(t.pc))
	}
	for _, t := range c.threads {
		b.key = append(binary.AppendUvarint(b.key, uint64(t.pc)), t.tags[:b.tagCount]...)
	}
	s := b.known[string(b.key)]
	if s == nil {
		c.threads, c.doomed = slices.Clone(c.threads), slices.Clone(c.doomed)
		s = &state{configuration: c, number: len(b.states), registers: len(kept)}
		b.known[string(b.key)], b.states = s, append(b.states, s)
		if s.registers >= unset {
			b.work.spend(compileSteps)
		}
	}
	return step{s, b.action(kept)}
}

// renumber closes the gaps among the registers that are in use, and gives the present position the next one. With
// registers in order of age, configurations that differ only in their numbering are one state. It lists their old numbers.
func (b *builder) renumber(c *configuration) (kept []uint8) {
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
	var renamed [registerCount]uint8
	renamed[unset] = unset
	each(func(register *uint8) {
		if renamed[*register] == 0 {
			renamed[*register], kept = 1, append(kept, *register)
		}
	})
	slices.SortFunc(kept, func(x, y uint8) int { return int(x-1) - int(y-1) }) // here wraps round, and comes last
	for i, register := range kept {
		renamed[register] = uint8(i + 1)
	}
	each(func(register *uint8) { *register = renamed[*register] })
	return kept
}

// action does to the registers what renumber did to their names.
func (b *builder) action(kept []uint8) uint32 {
	var moves []uint32
	for i, from := range kept {
		if to := uint32(i + 1); uint32(from) != to {
			moves = append(moves, to|uint32(from)<<8)
		}
	}
	switch {
	case len(moves) == 0:
		return 0
	case len(moves) == 1 && moves[0]>>8 == here:
		return moves[0]
	case b.actions[string(kept)] == 0:
		moves[len(moves)-1] |= lastMove
		b.actions[string(kept)], b.moves = uint32(registerCount+len(b.moves)), append(b.moves, moves...)
	}
	return b.actions[string(kept)]
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}
