package eval

import (
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	maxTableTexts = 1 << 16
	rowsPerText   = 2 // that must have been seen, for each text that is made
)

// textTable is the text of each number in a range, such as days or hours. It serves as the dictionary of a kernel's
// results. All the numbers from a multiple of some unit up to the next have one text.
type textTable struct {
	texts  *batch.Vector
	start  int64 // the first text's number
	credit int64 // rows that have not yet paid for any texts
}

// lookUp gives the call its result, unless the numbers span too many units. Write must take any number that is a
// little outside the rows' range.
func (t *textTable) lookUp(c *call, numbers []int64, unit int64, write func(dst []byte, number int64) []byte) bool {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, row := range c.live() {
		least, greatest = min(least, numbers[row]), max(greatest, numbers[row])
	}
	// Nearer the ends, the sums below could overflow.
	if least > greatest || least < math.MinInt64/4 || greatest > math.MaxInt64/4 {
		return false
	}
	t.credit += int64(c.rows)
	if t.texts == nil || least < t.start || greatest >= t.start+int64(t.texts.Len)*unit {
		margin := (greatest - least) / 16 // since the next rows may reach a little further
		first, _ := civil.FloorDiv(least-margin, unit)
		last, _ := civil.FloorDiv(greatest+margin, unit)
		count := last - first + 1
		if count > min(maxTableTexts, t.credit/rowsPerText) {
			return false
		}
		var data []byte
		offsets := make([]int64, count+1)
		for i := range count {
			data = write(data, (first+i)*unit)
			offsets[i+1] = int64(len(data))
		}
		t.start, t.credit = first*unit, t.credit-count*rowsPerText
		t.texts = &batch.Vector{Type: c.out.Type, Storage: types.Bytes, Len: int(count), Values: mem.Of(data), Offsets: mem.Of(offsets)}
	}
	codes, start, last := output[int32](c, types.Int32), t.start, uint64(t.texts.Len-1)
	if c.out.Dict = t.texts; unit == 1 {
		each(codes, numbers, func(number int64) int32 { return int32(min(uint64(number-start), last)) })
	} else {
		each(codes, numbers, func(number int64) int32 { return int32(min(uint64(number-start)/uint64(unit), last)) })
	}
	return true
}
