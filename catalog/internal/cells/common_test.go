package cells

import (
	"math/rand/v2"
	"testing"

	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

func TestShortcutsAgreeWithFullClassification(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	models := []string{"12", "-7", "0", "1.234", "0.25", "-10.5", "1,5", "9223372036854775807", "2024-02-29", "0001-12-31", "13/01/2024", ""}
	for range 50_000 {
		options := &Options{decimal: []byte{0, 0, '.', ','}[random.IntN(4)], thousands: []byte{0, 0, '.', ','}[random.IntN(4)]}
		var cells [][]byte
		var want, got Evidence
		for first := random.IntN(len(models)); len(cells) < 4; {
			cell := []byte(models[(first+random.IntN(2))%len(models)])
			if len(cell) > 0 && random.IntN(3) == 0 {
				cell[random.IntN(len(cell))] = "0123456789-.,:/ \xb0"[random.IntN(17)]
			}
			want.addOne(options, cell)
			cells = append(cells, cell)
			if days, ok := isoDate(cell); ok {
				if stored, valid := text.ParseStored(cell, types.Date); !valid || stored.Int64() != int64(days) {
					t.Fatalf("%q is read as day %d", cell, days)
				}
			}
		}
		if got.Add(options, cells...); got != want {
			t.Fatalf("%q with %+v shows %+v, not %+v", cells, options, got, want)
		}
	}
}
