package join

import "github.com/gsql/gsql/internal/data/batch"

// pairs is some left rows, each with a right row or -1.
type pairs struct{ left, right []int32 }

// KeepOrder has the rows come in the left side's order, as those of a semi, anti or mark join always do. All the pairs
// of a batch are then held at once, so it is for joins that give a left row about once, as a subquery's does.
func (j *Join) KeepOrder() { j.keepsOrder = true }

// give emits pairs, or holds them back until the batch is finished.
func (p *probe) give(left, right []int32) error {
	if !p.keepsOrder {
		return p.emit(left, right)
	}
	p.held.left, p.held.right = append(p.held.left, left...), append(p.held.right, right...)
	return nil
}

// emitHeld emits the pairs that were held back, sorted by their left rows, of which there are count.
func (p *probe) emitHeld(count int) error {
	held := p.held
	if p.held = (pairs{held.left[:0], held.right[:0]}); len(held.left) == 0 {
		return nil
	}
	next := batch.Temporary[int32](&p.scratch, count+1)
	clear(next)
	for _, row := range held.left {
		next[row+1]++
	}
	for row := range count {
		next[row+1] += next[row]
	}
	left, right := batch.Temporary[int32](&p.scratch, len(held.left)), batch.Temporary[int32](&p.scratch, len(held.left))
	for i, row := range held.left {
		left[next[row]], right[next[row]] = row, held.right[i]
		next[row]++
	}
	return p.emit(left, right)
}
