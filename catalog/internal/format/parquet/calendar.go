package parquet

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/zone"
)

// Spark before 3.0, and later ones in LEGACY mode, count days in Java's hybrid calendar, which is Julian before
// 15 October 1582. Java's old zones also had no offsets before 1900. To rebase a value is to find the one that
// shows the same date and time in the Gregorian calendar, as Spark does when it reads such a file.
const (
	firstGregorianDay = -141_427
	startOf1900       = -25_567 * civil.Day
)

// calendar is what a footer says of how its dates and timestamps were written.
type calendar struct {
	bySpark             bool
	hybrid, hybridInt96 bool
	zone                *writerZone
}

func calendarOf(notes metadata.KeyValueMetadata) calendar {
	spark := map[string]string{}
	for _, note := range notes {
		if key, ok := strings.CutPrefix(note.Key, "org.apache.spark."); ok {
			spark[key] = note.GetValue()
		}
	}
	var major, minor int
	_, err := fmt.Sscanf(spark["version"], "%d.%d", &major, &minor)
	_, legacy := spark["legacyDateTime"]
	_, legacyInt96 := spark["legacyINT96"]
	return calendar{
		bySpark:     len(spark) > 0,
		hybrid:      legacy || err == nil && major < 3,
		hybridInt96: legacyInt96 || err == nil && (major < 3 || major == 3 && minor == 0),
		zone:        &writerZone{sync.OnceValues(func() (*time.Location, error) { return findZone(spark["timeZone"]) })},
	}
}

// apply changes the conversion of an annotated leaf. Spark never rebases a timestamp with no time zone.
func (c calendar) apply(leaf *node, annotation schema.LogicalType) {
	timestamp, annotated := annotation.(schema.TimestampLogicalType)
	instant := c.hybrid && annotated && !leaf.t.IsNanos() && timestamp.IsAdjustedToUTC()
	switch {
	case c.hybrid && leaf.t.ID == types.DateID:
		leaf.conversion = fromHybridDays
	case c.hybridInt96 && leaf.conversion == fromInt96:
		leaf.conversion, leaf.zone = fromHybridInt96, c.zone
	case c.hybridInt96 && leaf.conversion == fromInt96Nanos: // Spark writes no nanoseconds, and rebases only microseconds
		leaf.t, leaf.conversion, leaf.zone = types.Timestamp, fromHybridInt96, c.zone
	case instant && leaf.conversion == asStored:
		leaf.conversion, leaf.zone = fromHybridMicros, c.zone
	case instant && leaf.conversion == fromMillis:
		leaf.conversion, leaf.zone = fromHybridMillis, c.zone
	}
}

// rebaseDays converts a day number from the hybrid calendar, and preserves order. A Julian 29 February that the
// Gregorian calendar lacks becomes 1 March.
func rebaseDays(days int64) int64 {
	if days >= firstGregorianDay || days < civil.MinDate {
		return days
	}
	const epochSinceJulianMarch = 719_470 // 1 March of the year 0, after which leap days come last
	year, quarters := civil.FloorDiv(4*(days+epochSinceJulianMarch)+3, 1461)
	return civil.Days(year, 3, 1) + quarters/4
}

// writerZone is the time zone of the session that wrote a file. It is looked up only once an old timestamp needs it.
type writerZone struct {
	location func() (*time.Location, error)
}

// findZone takes a file that names no zone, as none did before Spark 3.2, to be in UTC.
func findZone(name string) (*time.Location, error) {
	found, known := zone.Find([]byte(cmp.Or(name, "UTC")))
	if !known {
		return nil, fmt.Errorf("it has a timestamp before 1900 in Spark's legacy calendar, and its time zone %.64q is unknown", name)
	}
	return found.Location(), nil
}

func (z *writerZone) rebase(timestamps []int64) error {
	for row, micros := range timestamps {
		if micros >= startOf1900 || micros < civil.MinTimestamp+civil.Day {
			continue
		}
		location, err := z.location()
		if err != nil {
			return err
		}
		days, sinceMidnight := civil.SplitTimestamp(micros + standardOffset(location)*civil.Second)
		year, month, day := civil.Split(rebaseDays(days))
		seconds := time.Date(int(year), time.Month(month), int(day), 0, 0, int(sinceMidnight/civil.Second), 0, location).Unix()
		timestamps[row] = seconds*civil.Second + sinceMidnight%civil.Second
	}
	return nil
}

// standardOffset is a zone's present offset without daylight saving, in seconds, which Java applies before 1900.
func standardOffset(location *time.Location) int64 {
	_, winter := time.Date(2025, time.January, 1, 0, 0, 0, 0, location).Zone()
	_, summer := time.Date(2025, time.July, 1, 0, 0, 0, 0, location).Zone()
	return int64(min(winter, summer))
}

// mayBeRebased reports whether a timestamp is old enough for rebasing to change it. Rebasing does not preserve the
// order of timestamps, so statistics with such a minimum cannot be used.
func mayBeRebased(micros int64) bool { return micros < startOf1900+2*civil.Day }
