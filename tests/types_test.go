package tests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/data/types"
)

// samples has two values of each type, in ascending order and as the type prints them.
var samples = map[types.ID][2]string{
	types.BooleanID:       {"false", "true"},
	types.TinyIntID:       {"-128", "127"},
	types.SmallIntID:      {"-32768", "32767"},
	types.IntegerID:       {"-2147483648", "2147483647"},
	types.BigIntID:        {"-9223372036854775808", "9223372036854775807"},
	types.HugeIntID:       {"-99999999999999999999", "99999999999999999999"},
	types.UTinyIntID:      {"0", "255"},
	types.USmallIntID:     {"0", "65535"},
	types.UIntegerID:      {"1", "4294967295"},
	types.UBigIntID:       {"1", "18446744073709551615"},
	types.UUIDID:          {"7fffffff-ffff-ffff-ffff-ffffffffffff", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	types.FloatID:         {"-0.5", "1.25"},
	types.DoubleID:        {"-0.1", "1e+300"},
	types.DecimalID:       {"-1.500", "999999999999999.999"},
	types.VarcharID:       {"a", "é"},
	types.BlobID:          {`\x00`, `a\xFF`},
	types.DateID:          {"1969-12-31", "2024-02-29"},
	types.TimeID:          {"00:00:00", "23:59:59.999999"},
	types.TimestampID:     {"1969-12-31 23:59:59.5", "2024-02-29 12:00:00"},
	types.TimestampTZID:   {"1969-12-31 23:59:59.5+00", "2024-02-29 12:00:00+00"},
	types.TimeNSID:        {"00:00:00.000000001", "23:59:59.999999999"},
	types.TimestampNSID:   {"1677-09-21 00:12:43.145224192", "2262-04-11 23:47:16.854775807"},
	types.TimestampTZNSID: {"1969-12-31 23:59:59.999999999+00", "2024-02-29 12:00:00.000000001+00"},
	types.JSONID:          {`[1, "é"]`, `{"a": null}`},
	types.IntervalID:      {"00:00:01", "1 year 2 days"},
}

// Each type that has a name must have samples, so this lists what a new type still lacks.
func TestEveryType(t *testing.T) {
	for id := range 256 {
		spelling := types.Type{ID: types.ID(id)}.Spelling()
		if spelling == "" {
			continue
		}
		t.Run(spelling, func(t *testing.T) {
			sample, found := samples[types.ID(id)]
			if !found {
				t.Fatal("it has no samples")
			}
			checkType(t, spelling, sample[0], sample[1])
		})
	}
}

func checkType(t *testing.T, spelling, low, high string) {
	s := openSession(t, gsql.CPU, &hal.Hooks{})
	s.do("CREATE TABLE t AS SELECT v::%s AS v FROM (VALUES ('%s'), (NULL), ('%s'), ('%[2]s')) given(v)", spelling, high, low)
	named, _ := types.Named(spelling)
	check := func(s *session, from string) {
		s.expect(fmt.Sprintf("SELECT v::VARCHAR, count(*) FROM %s GROUP BY v ORDER BY v", from), []string{low + "\t1", high + "\t2", "NULL\t1"})
		want := named.String()
		if named.ID == types.HugeIntID && strings.Contains(from, ".parquet") { // which has no integer that wide
			want = "DECIMAL(38,0)"
		}
		s.expect("SELECT DISTINCT typeof(v) FROM "+from, []string{want})
	}
	check(s, "t")
	for _, format := range []string{"parquet", "arrow"} {
		t.Run(format, func(t *testing.T) {
			s, path := &session{t, s.Engine, s.device, s.hooks}, filepath.Join(t.TempDir(), "t."+format)
			s.do("COPY t TO '%s'", path)
			check(s, "'"+path+"'")
		})
	}
	t.Run("Go", func(t *testing.T) {
		s := &session{t, s.Engine, s.device, s.hooks}
		var natural any
		db := s.DB()
		defer func() { _ = db.Close() }()
		if err := db.QueryRow("SELECT max(v) FROM t").Scan(&natural); err != nil {
			t.Fatal(err)
		}
		s.load("back", "v "+spelling, 1, func(int) []any { return []any{natural} })
		s.expect("SELECT v::VARCHAR FROM back", []string{high})
	})
}

func TestMapsAndJSONSurviveFiles(t *testing.T) {
	s := openSession(t, gsql.CPU, &hal.Hooks{})
	s.do(`CREATE TABLE t AS FROM (VALUES (MAP {'k': [1, NULL], 'l': NULL}, MAP {2: MAP {'j': '"x"'::JSON}}), (NULL, MAP {}), (MAP {}, MAP {3: NULL})) v(a, b)`)
	want := []string{`{k=[1, NULL], l=NULL}	{2={j='"x"'}}`, "NULL\t{}", "{}\t{3=NULL}"}
	for _, format := range []string{"parquet", "arrow", "json", "csv"} {
		path := filepath.Join(t.TempDir(), "t."+format)
		s.do("COPY t TO '%s'; CREATE OR REPLACE TABLE back AS FROM t LIMIT 0; COPY back FROM '%[1]s'", path)
		s.expect("SELECT a::VARCHAR, b::VARCHAR FROM back", want)
		if format == "parquet" || format == "arrow" {
			s.expect("SELECT DISTINCT typeof(b) FROM '"+path+"'", []string{"MAP(INTEGER, MAP(VARCHAR, JSON))"})
		}
	}
}
