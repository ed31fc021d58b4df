package zone

import (
	"math"
	"time"

	"github.com/gsql/gsql/internal/data/civil"
)

// A table ends with the century. From 2088 to 2098 every zone follows its lasting rule, and 1 March falls on each day of
// the week, so any later year has a twin among those. kernels/zone.cuh does the same.
const (
	firstTwinYear = 2088
	tableEnd      = 47_482 * civil.Day  // 2100-01-01
	tableStart    = -62_091 * civil.Day // 1800-01-01, before any transition

	bucketBits = 43 // a bucket spans some 100 days
)

// step is a transition: the instant from which an offset applies.
type step struct{ start, offset int64 }

type table struct {
	steps   []step   // the first starts before all time, and the last after it
	buckets []uint16 // for each span since tableStart, the step that is in force a day before it begins
}

func tableOf(location *time.Location) (t table) {
	for at := time.UnixMicro(tableStart).In(location); at.UnixMicro() < tableEnd+civil.Day; {
		if _, seconds := at.Zone(); t.steps == nil || t.steps[len(t.steps)-1].offset != int64(seconds)*civil.Second {
			t.steps = append(t.steps, step{at.UnixMicro(), int64(seconds) * civil.Second})
		}
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(at) { // package time ends a leap year's last span a day early
			end = at.Add(24 * time.Hour)
		}
		at = end
	}
	t.steps[0].start = math.MinInt64 / 2
	t.steps = append(t.steps, step{start: math.MaxInt64 / 2})
	current := uint16(0)
	for start := int64(tableStart); start < tableEnd; start += 1 << bucketBits {
		for t.steps[current+1].start <= start-civil.Day {
			current++
		}
		t.buckets = append(t.buckets, current)
	}
	return t
}

// within gives a moment in the table's years that has the same offset.
func within(moment int64) int64 {
	if moment >= tableEnd {
		return twin(moment)
	}
	return max(moment, tableStart)
}

// twin counts years from 1 March, so that leap days move no rule.
func twin(moment int64) int64 {
	year, month, _ := civil.Split(moment / civil.Day)
	if month <= 2 {
		year--
	}
	march := civil.Days(year, 3, 1)
	for year = firstTwinYear; (march-civil.Days(year, 3, 1))%7 != 0; {
		year++
	}
	return moment - (march-civil.Days(year, 3, 1))*civil.Day
}

func (t *table) offset(instant int64) int64 {
	instant = within(instant)
	steps := t.steps[t.buckets[(instant-tableStart)>>bucketBits]:]
	for steps[1].start <= instant {
		steps = steps[1:]
	}
	return steps[0].offset
}

func (t *table) wallOffset(wall int64) int64 {
	wall = within(wall)
	steps := t.steps[t.buckets[(wall-tableStart)>>bucketBits]:]
	for steps[1].start+steps[1].offset <= wall {
		steps = steps[1:]
	}
	return steps[0].offset
}
