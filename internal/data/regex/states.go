package regex

import (
	"encoding/binary"
	"math/bits"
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
		s = &state{configuration: c, number: len(b.states), registers: bits.OnesCount64(kept)}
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
