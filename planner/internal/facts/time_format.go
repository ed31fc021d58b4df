package facts

import (
	"cmp"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

// formatPeriods lists the directives of strftime that are finer than a day, finest first.
var formatPeriods = []struct {
	directives string
	perDay     float64
}{{"fgn", types.MicrosPerDay}, {"ScXT", 24 * 60 * 60}, {"M", 24 * 60}, {"HIp", 24}}

// estimateFormatted allows strftime one text for each of its format's finest periods in the range of its timestamps.
// A report by hour or day is then planned as a small aggregate.
func estimateFormatted(e *expr.Expr) {
	moments, format := e.Args[0], e.Args[1]
	if !moments.Facts.Bounded || format.Op != expr.Constant {
		return
	}
	perDay := 1.0
	for _, after := range strings.Split(strings.ReplaceAll(format.Value.Str, "%-", "%"), "%")[1:] {
		for _, period := range formatPeriods {
			if strings.IndexAny(after, period.directives) == 0 {
				perDay = max(perDay, period.perDay)
			}
		}
	}
	days := moments.Facts.Max.Sub(moments.Facts.Min).Float64() / float64(moments.Type.TicksPerDay())
	most := min(mostRows, days*perDay+2)
	e.Facts.Distinct = min(most, cmp.Or(e.Facts.Distinct, most))
}
