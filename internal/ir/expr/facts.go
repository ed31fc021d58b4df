package expr

import (
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

// Facts is what is known of a column's or an expression's values. All but Distinct is proven, so an
// executor may rely on it without a check. The zero value claims nothing.
type Facts struct {
	NotNull bool

	// Dictionary says that the column arrives as codes of a single dictionary.
	Dictionary bool

	// ManyEntries says that the dictionary is too large for one core to compute a function of each entry.
	ManyEntries bool

	// Unique says of a column that no two rows of the node that outputs it hold the same value,
	// NULLs apart.
	Unique bool

	// NoNegativeZero says of a float that it is never -0.0.
	NoNegativeZero bool

	// Bounded says that Min and Max hold every value, of a type stored as an integer, that is not
	// NULL and whose evaluation did not fail.
	Bounded  bool
	Min, Max int128.Int

	// Distinct estimates the number of different values, or is 0. It is only a guess.
	Distinct float64
}

// Range is the proven range of a value of type t, which is the type's own where nothing is known.
func (f Facts) Range(t types.Type) (least, greatest int128.Int) {
	if f.Bounded {
		return f.Min, f.Max
	}
	return t.Limits()
}
