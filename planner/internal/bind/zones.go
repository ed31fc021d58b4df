package bind

import (
	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/build"
)

func (b *binder) timeZones() relation {
	b.ReadsClock = true
	listed := &plan.Values{Columns: []plan.Column{
		b.ids.New("name", types.Varchar), b.ids.New("abbrev", types.Varchar), b.ids.New("utc_offset", types.Interval), b.ids.New("is_dst", types.Boolean),
	}}
	for _, name := range zone.Names() {
		z, _ := zone.Find([]byte(name))
		now := b.Now.In(z.Location())
		abbreviation, seconds := now.Zone()
		offset := value.Value{Type: types.Interval, Interval: types.IntervalValue{Micros: int64(seconds) * civil.Second}}
		listed.Data = append(listed.Data, []*expr.Expr{build.Text(name), build.Text(abbreviation), expr.Const(offset), build.Bool(now.IsDST())})
	}
	return relationOf(listed)
}
