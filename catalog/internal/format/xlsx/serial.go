package xlsx

import (
	"math"

	"github.com/gsql/gsql/internal/data/civil"
)

// A cell holds a date as a serial number, which counts days, and only its format says that it is one.
var (
	epoch1900 = civil.Days(1899, 12, 30) // of serials from firstSureSerial on
	epoch1904 = civil.Days(1904, 1, 1)
	lastDay   = civil.Days(9999, 12, 31)
)

// firstSureSerial is 1 March 1900. Excel counts a 29 February before it that never was, and other programs do not.
const firstSureSerial = 61

// Excel keeps milliseconds, and what a serial has below them is the noise of its arithmetic. Only in a format that ends
// in microsMark, as gsql's do where they need to, does it count.
const microsMark = "ss.000;@"

func serialOf(days, micros int64) float64 { return float64(days) + float64(micros)/civil.Day }

// splitSerial undoes serialOf.
func splitSerial(serial float64, keepsMicros bool) (days, micros int64) {
	whole, unit := math.Floor(serial), int64(1000)
	if keepsMicros {
		unit = 1
	}
	carry, micros := civil.FloorDiv(int64(math.Round((serial-whole)*float64(civil.Day/unit)))*unit, civil.Day)
	return int64(whole) + carry, micros
}
