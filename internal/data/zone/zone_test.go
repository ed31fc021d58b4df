package zone

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/data/civil"
)

// Package time is the model. It follows the rules themselves, where a table repeats its last years.
func TestEveryZoneAgreesWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range Names() {
		z, found := Find([]byte(strings.ToUpper(name)))
		if !found {
			t.Fatalf("%s is not found", name)
		}
		check := func(instant int64) {
			_, seconds := time.UnixMicro(instant).In(z.Location()).Zone()
			if got := z.Offset(instant); got != int64(seconds)*civil.Second {
				t.Fatalf("%s at %v: an offset of %d, not %d seconds", name, time.UnixMicro(instant).UTC(), got, seconds)
			}
			wall, _ := z.Wall(instant)
			back, _ := z.Instant(wall)
			if again, _ := z.Wall(back); again != wall || back < instant {
				t.Fatalf("%s at %v: its wall clock is read as %v", name, time.UnixMicro(instant).UTC(), time.UnixMicro(back).UTC())
			}
		}
		for range 40 {
			at := time.Date(1850+r.IntN(200+1000*r.IntN(2)), 1, 1+r.IntN(365), 0, 0, 0, 0, z.Location())
			check(at.UnixMicro())
			if _, end := at.ZoneBounds(); !end.IsZero() {
				check(end.UnixMicro() - 1)
				check(end.UnixMicro())
			}
		}
		check(civil.MinTimestamp + civil.Day)
	}
}

func TestFind(t *testing.T) {
	for given, want := range map[string]string{
		"europe/oslo": "Europe/Oslo", "utc": "UTC", "Z": "UTC", "UTC+2": "+02:00", "-0330": "-03:30", "GMT+5:45": "+05:45", "+00:53:28": "+00:53:28",
		"": "", "Local": "", "+2": "", "UTCZ": "", "+02:": "", "+99:99": "", "../zoneinfo/UTC": "", "Europe": "",
	} {
		if z, found := Find([]byte(given)); found != (want != "") || found && z.Name() != want {
			t.Errorf("%q gives %q, %v", given, z.Name(), found)
		}
	}
}
