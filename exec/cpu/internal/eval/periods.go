package eval

import (
	"math"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	maxPeriods     = 1 << 16
	maxPeriodSteps = 48 // of a format, which bounds the text
	rowsPerPeriod  = 2  // that must have been seen, for each period that is formatted
)

// formattedPeriods is the text of each day, hour or minute in a range, for a format that shows nothing finer. It serves as
// the dictionary of strftime's results.
type formattedPeriods struct {
	spelled string
	texts   *batch.Vector
	start   int64 // of the first period
	credit  int64 // rows that have not yet paid for any periods
}

// period is the longest time, in microseconds, within which the format's text stays the same.
func (f *timeFormat) period() int64 {
	period := int64(types.MicrosPerDay)
	for _, each := range f.steps {
		switch each.directive {
		case 'H', 'I', 'p':
			period = min(period, civil.Hour)
		case 'M':
			period = min(period, civil.Minute)
		case 'S':
			period = min(period, civil.Second)
		case 'f', 'g', 'n':
			return 1
		}
	}
	return period
}

// lookUp gives the call its result, unless the timestamps span too many periods.
func (p *formattedPeriods) lookUp(c *call, format *timeFormat, timestamps []int64) bool {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, row := range c.live() {
		least, greatest = min(least, timestamps[row]), max(greatest, timestamps[row])
	}
	// Nearer the ends of time, the sums below could overflow.
	if least > greatest || least < math.MinInt64/4 || greatest > math.MaxInt64/4 || len(format.steps) > maxPeriodSteps {
		return false
	}
	period := format.period()
	p.credit += int64(c.rows)
	if p.texts == nil || p.spelled != format.spelled || least < p.start || greatest >= p.start+int64(p.texts.Len)*period {
		margin := (greatest - least) / 16 // since the next rows may reach a little further
		first, _ := civil.FloorDiv(least-margin, period)
		last, _ := civil.FloorDiv(greatest+margin, period)
		count := last - first + 1
		if count > min(maxPeriods, p.credit/rowsPerPeriod) {
			return false
		}
		p.credit -= count * rowsPerPeriod
		p.format(c.out.Type, format, first*period, int(count))
	}
	start, last := p.start, uint64(p.texts.Len-1)
	each(output[int32](c, types.Int32), timestamps, func(micros int64) int32 { return int32(min(uint64(micros-start)/uint64(period), last)) })
	c.out.Dict = p.texts
	return true
}

func (p *formattedPeriods) format(t types.Type, format *timeFormat, start int64, count int) {
	var data []byte
	offsets, period := make([]int64, count+1), format.period()
	for i := range count {
		var m moment
		m.days, m.micros = civil.SplitTimestamp(start + int64(i)*period)
		data = format.append(data, &m)
		offsets[i+1] = int64(len(data))
	}
	p.spelled, p.start = format.spelled, start
	p.texts = &batch.Vector{Type: t, Storage: types.Bytes, Len: count, Values: mem.Of(data), Offsets: mem.Of(offsets)}
}
