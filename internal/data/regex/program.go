package regex

import (
	"encoding/binary"
	"slices"
	"sync"
)

// Call is a function with all its operands but the text.
type Call struct {
	Kind                          Kind
	Pattern, Options, Replacement string
	Group                         int
}

// Program is a compiled Call. It is never changed.
type Program struct {
	Pattern *Pattern

	automaton *automaton // nil if the call is in error, or too large
	tooLarge  bool
	packed    []byte
}

// Planning a query asks for its programs several times, and each worker asks again.
var programs struct {
	sync.Mutex
	known map[Call]func() *Program
}

const maxCachedPrograms = 64

// Compile builds a call's tables, or finds them built.
func Compile(call Call) *Program {
	programs.Lock()
	program := programs.known[call]
	if program == nil {
		if programs.known == nil {
			programs.known = map[Call]func() *Program{}
		}
		for other := range programs.known { // in no set order, so a query with too many patterns still finds most
			if len(programs.known) < maxCachedPrograms {
				break
			}
			delete(programs.known, other)
		}
		program = sync.OnceValue(func() *Program { return compile(call) })
		programs.known[call] = program
	}
	programs.Unlock()
	return program()
}

func compile(call Call) *Program {
	p := &Program{Pattern: Parse(call.Kind, call.Pattern, call.Options)}
	pieces, problem := p.Pattern.AppendPieces(nil, []byte(call.Replacement))
	if p.Pattern.Problem != "" || problem != "" || p.Pattern.GroupProblem(call.Group) != "" {
		return p
	}
	var groups []int
	want := func(group int) {
		if group != NoGroup && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	if call.Kind > Extract {
		want(0)
	}
	if call.Kind >= Extract {
		want(call.Group)
	}
	for _, piece := range pieces {
		want(piece.Group)
	}
	if !p.Pattern.global {
		p.automaton = newAutomaton(p.Pattern.tree, groups, noResumption)
	} else if p.automaton = newAutomaton(p.Pattern.tree, groups, knowingDoomed); p.automaton == nil {
		p.automaton = newAutomaton(p.Pattern.tree, groups, afresh)
	}
	if p.automaton == nil {
		p.tooLarge = true
		return p
	}
	if call.Kind != Replace {
		pieces = []Piece{{Group: call.Group}}
	}
	p.pack(pieces)
	return p
}

// Fails reports a call that is an error for any text.
func (p *Program) Fails() bool { return p.automaton == nil && !p.tooLarge }

// TooLarge reports a valid call that has no tables.
func (p *Program) TooLarge() bool { return p.tooLarge }

// Packed is the program as the Regex of kernels/regex.cuh, or nil if it has no tables.
func (p *Program) Packed() []byte { return p.packed }

// pack writes the header, the table, the pieces and then their text. An extraction's one piece names its group.
func (p *Program) pack(pieces []Piece) {
	a := p.automaton
	words := []uint32{
		a.start, a.firstLive, a.moves, uint32(2 * len(a.groups)), uint32(flag(p.Pattern.global)), uint32(flag(p.Pattern.KeepUnmatched)), uint32(len(a.table)), uint32(len(pieces)),
	}
	const headerWords, pieceWords = 32, 3
	words = slices.Concat(words, make([]uint32, headerWords-len(words)), a.table)
	var text []byte
	for _, piece := range pieces {
		start := 4*(len(a.table)+pieceWords*len(pieces)) + len(text)
		words = append(words, uint32(start), uint32(len(piece.Text)), uint32(slices.Index(a.groups, piece.Group)))
		text = append(text, piece.Text...)
	}
	for _, word := range words {
		p.packed = binary.LittleEndian.AppendUint32(p.packed, word)
	}
	p.packed = append(p.packed, text...)
}
