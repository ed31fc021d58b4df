package keys

import (
	"bytes"
	"math/bits"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
)

// Packed is the keys of some rows, by column.
type Packed struct {
	Words [][]uint64
	Texts []column.Text

	spelled bool // the words say all that the strings do
}

// Unspelled is the strings that are left to compare once two rows' words are equal: all of Texts, or none.
func (p *Packed) Unspelled() []column.Text {
	if p.spelled {
		return nil
	}
	return p.Texts
}

// Len is the number of rows.
func (p *Packed) Len() int { return len(p.Words[0]) }

// Equal compares a row with a row of another.
func (p *Packed) Equal(row int, other *Packed, otherRow int) bool {
	for w, words := range p.Words {
		if words[row] != other.Words[w][otherRow] {
			return false
		}
	}
	for t := range p.Unspelled() {
		if !bytes.Equal(p.Texts[t].At(row), other.Texts[t].At(otherRow)) {
			return false
		}
	}
	return true
}

// Slice views a range of rows.
func (p *Packed) Slice(start, end int) *Packed {
	part := &Packed{}
	for _, words := range p.Words {
		part.Words = append(part.Words, words[start:end])
	}
	for _, text := range p.Texts {
		part.Texts = append(part.Texts, column.Text{Data: text.Data, Offsets: text.Offsets[start : end+1]})
	}
	return part
}

// Gather copies those rows.
func (p *Packed) Gather(scratch *batch.Scratch, rows []int32) (*Packed, error) {
	picked := &Packed{}
	for _, words := range p.Words {
		to := batch.Temporary[uint64](scratch, len(rows))
		for i, row := range rows {
			to[i] = words[row]
		}
		picked.Words = append(picked.Words, to)
	}
	for _, text := range p.Texts {
		v, err := batch.Gather(scratch, text.Vector(scratch, types.Blob), rows)
		if err != nil {
			return nil, err
		}
		picked.Texts = append(picked.Texts, column.TextOf(v))
	}
	return picked, nil
}

// Mix spreads a word's bits over a hash.
func Mix(x uint64) uint64 {
	high, low := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	high, low = bits.Mul64(high^low, 0xd6e8feb86659fd93)
	return high ^ low
}

// Hashes hashes each row.
func (p *Packed) Hashes(scratch *batch.Scratch) []uint64 {
	hashes := batch.Temporary[uint64](scratch, p.Len())
	for row, word := range p.Words[0] {
		hashes[row] = Mix(word)
	}
	for _, words := range p.Words[1:] {
		for row, word := range words {
			hashes[row] = Mix(hashes[row] + word)
		}
	}
	return hashes
}

// Runs finds the rows whose key differs from that of the row before, and gives each row the position of its run among
// those. It gives nil unless the runs average two rows, as they do where the input is clustered by the key.
func (p *Packed) Runs(scratch *batch.Scratch) (starts, positions []int32) {
	const sampled = 64
	rows, repeats := p.Len(), 0
	if len(p.Unspelled()) > 0 || rows < sampled {
		return nil, nil
	}
	for row := 1; row < sampled; row++ {
		repeats += column.Bool(p.Equal(row, p, row-1))
	}
	if repeats < sampled/2 {
		return nil, nil
	}
	starts, positions = batch.Temporary[int32](scratch, rows+1), batch.Temporary[int32](scratch, rows)
	first, last := p.Words[0], p.Words[len(p.Words)-1][:rows]
	clear(positions)
	for w := 1; w < len(p.Words)-1; w++ {
		for row, words := 1, p.Words[w]; row < len(words); row++ {
			positions[row] |= int32(column.Bool(words[row] != words[row-1]))
		}
	}
	starts[0], positions = 0, positions[:rows]
	var run int32
	firstBefore, lastBefore := first[0], last[0]
	for row, word := range first {
		starts[run+1] = int32(row) // which stays only if it does start a run
		run += int32(column.Bool((word^firstBefore)|(last[row]^lastBefore)|uint64(positions[row]) != 0))
		positions[row], firstBefore, lastBefore = run, word, last[row]
	}
	return starts[:run+1], positions
}
