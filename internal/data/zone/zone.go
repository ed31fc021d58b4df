// Package zone converts between instants and the wall clock of a time zone. Both are microseconds since 1970.
//
// Go's time package supplies the rules. Each zone's are turned into a table of transitions once, since a look-up there
// is many times faster, and the GPU can read the same table.
package zone

import (
	_ "embed"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for a machine with no zone files

	"github.com/gsql/gsql/internal/data/civil"
)

// Zone is a time zone. It never changes. A nil Zone is UTC, and has every method.
type Zone struct {
	name     string
	location *time.Location
	fixed    int64 // the offset, if there are no steps
	table
}

// The names are those in Go's lib/time/zoneinfo.zip, which package time cannot list or match in any case.
//
//go:embed names.txt
var listed string

// Names lists the named zones.
func Names() []string { return strings.Fields(listed) }

// byName has each zone under its name in lower case. A zone's rules are read when it is first used.
var byName = sync.OnceValue(func() map[string]func() *Zone {
	zones := map[string]func() *Zone{}
	for _, name := range Names() {
		zones[strings.ToLower(name)] = sync.OnceValue(func() *Zone { return load(name) })
	}
	// DuckDB also knows Java's other abbreviations, but those mislead: its BST is Bangladesh's time.
	zones["pst"], zones["jst"] = zones["america/los_angeles"], zones["asia/tokyo"]
	return zones
})

func load(name string) *Zone {
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	return &Zone{name: name, location: location, table: tableOf(location)}
}

// Find looks up a name such as Europe/Oslo, in any case, or reads an offset as ParseOffset does.
func Find(name []byte) (_ *Zone, found bool) {
	if offset, ok := ParseOffset(name); ok {
		if offset == 0 {
			return nil, true
		}
		spelled := string(AppendOffset(nil, offset))
		if len(spelled) == len("+02") {
			spelled += ":00" // as Arrow wants it
		}
		return &Zone{name: spelled, location: time.FixedZone(spelled, int(offset/civil.Second)), fixed: offset}, true
	}
	var lower [40]byte // no name is longer
	if len(name) > len(lower) {
		return nil, false
	}
	for i, c := range name {
		if lower[i] = c; c-'A' < 26 {
			lower[i] |= 0x20
		}
	}
	get := byName()[string(lower[:len(name)])]
	if get == nil {
		return nil, false
	}
	z := get()
	return z, z != nil
}

// Name is a spelling that Find reads.
func (z *Zone) Name() string {
	if z == nil {
		return "UTC"
	}
	return z.name
}

// Location is the zone for package time.
func (z *Zone) Location() *time.Location {
	if z == nil {
		return time.UTC
	}
	return z.location
}

// Offset is how far the wall clock is ahead of UTC at an instant.
func (z *Zone) Offset(instant int64) int64 {
	switch {
	case z == nil:
		return 0
	case z.steps == nil:
		return z.fixed
	}
	return z.offset(instant)
}

// WallOffset is the offset by which a time on the wall clock is read. A time that occurs twice is the later one, and a
// time that the clock skips is read with the offset from before the change, and so lands after it.
func (z *Zone) WallOffset(wall int64) int64 {
	switch {
	case z == nil:
		return 0
	case z.steps == nil:
		return z.fixed
	}
	return z.wallOffset(wall)
}

// Wall is the wall clock at an instant, and whether that is in the range of TIMESTAMP.
func (z *Zone) Wall(instant int64) (int64, bool) { return shifted(instant, z.Offset(instant)) }

// Instant undoes Wall.
func (z *Zone) Instant(wall int64) (int64, bool) { return shifted(wall, -z.WallOffset(wall)) }

func shifted(moment, by int64) (int64, bool) {
	sum := moment + by
	return sum, (moment^sum)&(by^sum) >= 0 && sum >= civil.MinTimestamp && sum <= civil.MaxTimestamp
}
