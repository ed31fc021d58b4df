package regex

import (
	"unicode/utf8"
	"unsafe"
)

// words reads an automaton's table with no check of bounds. Every position that the table gives lies inside it.
type words struct{ first unsafe.Pointer }

func (a *automaton) words() words { return words{unsafe.Pointer(unsafe.SliceData(a.table))} }

func (w words) at(position uint32) uint32 {
	return *(*uint32)(unsafe.Add(w.first, 4*uintptr(position)))
}

// step reads a byte. The entry that it gives is the next state, if the automaton has no tags.
func (w words) step(node, state uint32, b byte) (nextNode, entry uint32) {
	decoded := w.at(node + uint32(b))
	return decoded >> columnBits, w.at(state + decoded&(1<<columnBits-1))
}

// lane is a text that is partly read.
type lane struct {
	node, state uint32
	rest        []byte
	row         int32
}

func (a *automaton) finish(l lane) bool {
	table, node, state, firstLive := a.words(), l.node, l.state, a.firstLive
	for _, b := range l.rest {
		if node, state = table.step(node, state, b); state < firstLive {
			break
		}
	}
	return table.at(state+outcomeColumn) != 0
}

// MatchRows sets out[row] to 1 or 0 for each of the rows, if the matcher HasTables. One text would keep the processor
// waiting for each step's entry, so four are read at once.
func (m *Matcher) MatchRows(out []byte, rows []int32, text func(row int32) []byte) {
	a, betweenChecks := m.automaton, 32
	if a.settlesEarly {
		betweenChecks = 8
	}
	var lanes [4]lane
	for i := range lanes {
		lanes[i].row = -1
	}
	for {
		steps := betweenChecks
		for i := range lanes {
			l := &lanes[i]
			for len(l.rest) == 0 || l.state < a.firstLive {
				if l.row >= 0 {
					out[l.row] = flag(a.table[l.state+outcomeColumn] != 0)
				}
				if len(rows) == 0 {
					for _, last := range lanes {
						if last.row >= 0 {
							out[last.row] = flag(a.finish(last))
						}
					}
					return
				}
				l.node, l.state, l.rest, l.row, rows = 0, a.start, text(rows[0]), rows[0], rows[1:]
			}
			steps = min(steps, len(l.rest))
		}
		a.words().advance(&lanes, steps)
	}
}

func (w words) advance(lanes *[4]lane, steps int) {
	a, b, c, d := &lanes[0], &lanes[1], &lanes[2], &lanes[3]
	textA, textB, textC, textD := a.rest[:steps], b.rest[:steps], c.rest[:steps], d.rest[:steps]
	nodeA, nodeB, nodeC, nodeD := a.node, b.node, c.node, d.node
	stateA, stateB, stateC, stateD := a.state, b.state, c.state, d.state
	for i := range textA {
		nodeA, stateA = w.step(nodeA, stateA, textA[i])
		nodeB, stateB = w.step(nodeB, stateB, textB[i])
		nodeC, stateC = w.step(nodeC, stateC, textC[i])
		nodeD, stateD = w.step(nodeD, stateD, textD[i])
	}
	a.node, b.node, c.node, d.node = nodeA, nodeB, nodeC, nodeD
	a.state, b.state, c.state, d.state = stateA, stateB, stateC, stateD
	a.rest, b.rest, c.rest, d.rest = a.rest[steps:], b.rest[steps:], c.rest[steps:], d.rest[steps:]
}

// HasTables reports whether the matcher takes a few nanoseconds a byte, whatever the pattern.
func (m *Matcher) HasTables() bool { return m.automaton != nil }

// search finds the first match that starts at or after a position.
func (m *Matcher) search(s []byte, from int, state uint32) []int {
	a, registers := m.automaton, &m.registers
	table, firstLive := a.words(), a.firstLive
	node := uint32(0)
	for at := from; uint(at) < uint(len(s)) && state >= firstLive; at++ {
		var entry uint32
		node, entry = table.step(node, state, s[at])
		state = entry & (1<<stateBits - 1)
		if action := entry >> stateBits; action < registerCount {
			registers[action] = at
		} else {
			registers[here] = at
			for next, move := a.moves+action, uint32(0); move < lastMove; next++ {
				move = table.at(next)
				registers[move%registerCount] = registers[move>>8%registerCount]
			}
		}
	}
	outcome := table.at(state+outcomeColumn) >> 1
	if outcome == 0 {
		return nil
	}
	if registers[here] = len(s); m.global {
		m.resume = a.table[int(outcome)+2*len(a.groups)]
	}
	for tag := range 2 * len(a.groups) {
		// The step for a character may come at any of its bytes.
		at := registers[a.table[int(outcome)+tag]]
		for at > from && at < len(s) && !utf8.RuneStart(s[at]) {
			at--
		}
		m.match[2*a.groups[tag/2]+tag%2] = at
	}
	return m.match
}
