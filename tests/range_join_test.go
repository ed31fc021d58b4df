package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

func (r *rig) createRanges(left, right int) {
	r.prepare(`CREATE TABLE l AS SELECT i, i %% 2 AS g, nullif(i * 37 %% 101, 5) - 50 AS x, (i * 11 %% 23)::DOUBLE / 4 - 2 AS f, 'k' || i * 7 %% 90 AS s,
			TIMESTAMP '2020-01-01' + INTERVAL (i * 13 %% 97) MINUTE AS t FROM range(%d) r(i);
		CREATE TABLE r AS SELECT j, j %% 3 AS g, nullif(j * 53 %% 97, 9) - 50 AS low, nullif(j * 53 %% 97 + j %% 7 - 1, 20) - 50 AS high,
			if(j = 4, 'nan'::DOUBLE, -(j * 5 %% 19 - 9)::DOUBLE / 4) AS f, 'k' || j * 3 %% 95 AS s, TIMESTAMP '2020-01-01' + INTERVAL (j) MINUTE AS t FROM range(%d) r(j)`, left, right)
}

// checkRangeJoins holds each join against one whose condition no executor can search by.
func (r *rig) checkRangeJoins(conditions, shapes []string) {
	for _, condition := range conditions {
		if plan := r.analyze("SELECT count(*) FROM l JOIN r ON " + condition); !strings.Contains(plan, "sorted and searched") {
			r.Errorf("%s:\n%s", condition, plan)
		}
		for _, shape := range shapes {
			r.want(probe{sql: fmt.Sprintf(shape, condition)}, r.onCPU(probe{sql: fmt.Sprintf(shape, "CASE WHEN "+condition+" THEN i + j ELSE -1 END >= 0")}))
		}
	}
}

var (
	rangeConditions = []string{
		"x >= low AND x < high",
		"l.g = r.g AND l.t BETWEEN r.t - INTERVAL 30 SECOND AND r.t + INTERVAL 1 MINUTE",
		"l.f > r.f AND l.s <= r.s AND x > high + 60",
		"x::HUGEINT * 1e18::HUGEINT < low::HUGEINT * 1e18::HUGEINT - 7e19::HUGEINT",
		"l.t - TIMESTAMP '2020-01-01' > to_minutes(j + 80) AND l.f <= r.f",
		"r.s < l.s AND low > x AND low < x + 3",
	}
	rangeShapes = []string{
		"SELECT i, j FROM l FULL JOIN r ON %s",
		"SELECT i, EXISTS (FROM r WHERE %s) FROM l",
		"SELECT i, j FROM l JOIN r ON %s",
		"SELECT i, j FROM l LEFT JOIN r ON %s",
		"SELECT i FROM l WHERE NOT EXISTS (FROM r WHERE %s)",
		"SELECT j FROM r WHERE EXISTS (FROM l WHERE %s)",
	}
)

func TestRangeJoinsOnTheCPU(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	r.createRanges(5000, 130)
	r.checkRangeJoins(rangeConditions, rangeShapes)
	r.prepare("CREATE TABLE many AS SELECT i * 7919 %% 300000 AS low FROM range(300000) r(i)")
	r.want(probe{sql: "SELECT count(*) FROM range(300000) p(x) JOIN many ON x BETWEEN low AND low + 2"}, []string{"899997\n"})
}

func TestRangeJoinsOnEachTier(t *testing.T) {
	onEachTier(t, func(r *rig, tier string) {
		r.createRanges(scaled(200, 20_000), 130)
		if tier == "ready" || *long {
			r.checkRangeJoins(rangeConditions, rangeShapes)
		} else {
			r.checkRangeJoins(rangeConditions[:3], rangeShapes[:2])
		}
	})
}

func TestABoundThatFailsRaisesOnlyWhereAPairNeedsIt(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.do("CREATE TABLE l AS SELECT i, if(i = 50, 'x', i::VARCHAR) AS s FROM range(200) r(i); CREATE TABLE r AS FROM range(100) r(j)")
		s.expect("SELECT count(*) FROM l JOIN r ON s::INTEGER <= j AND j < i - 50", []string{"0"})
		if _, err := s.Exec(s.Context(), "SELECT count(*) FROM l JOIN r ON s::INTEGER <= j AND j < i", s.onDevice()...); kindOf(err) != gsql.KindData {
			s.Errorf("got %v", err)
		}
	})
}
