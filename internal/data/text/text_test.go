package text

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

// Each case is "input>answer", where the answer is DuckDB's TRY_CAST(input AS type)::VARCHAR.
// A case with no answer prints as it was written.
var spellings = []struct {
	of    types.Type
	cases string
}{
	{types.Boolean, "T>true|yes>true|0>false|FALSE>false| true>NULL|on>NULL|2>NULL"},
	{types.Integer, " 1 >1|+1>1|-0>0|1.>1|-1.5>-2|2.5>3|.5>1|.>NULL|1e2>100|15e-1>2|5e-1>1|1e>NULL|1_000>1000|1__0>NULL|_1>NULL|" +
		"1_>NULL|0X1_F>31|-0x1F>NULL|0b101>5|0x>NULL|0xFFFFFFFF>NULL|>NULL|->NULL|1 2>NULL|2147483647.4>2147483647|" +
		"2147483647.5>NULL|0e999>0|1.e1>10|.e1>NULL|1_.5>NULL|-2147483648"},
	{types.HugeInt, "1e30>1000000000000000000000000000000|-170141183460469231731687303715884105728|170141183460469231731687303715884105728>NULL"},
	{types.Decimal(5, 2), "1.005>1.01|-1.005>-1.01|999.995>NULL|1e2>100.00|1e3>NULL|1.2345e2>123.45|.5>0.50|5.>5.00|0x1>NULL|1e-10>0.00|5e-3>0.01|-0.05"},
	{types.Decimal(3, 3), "-0.5>-.500|0>.000"},
	{types.Double, "-Infinity>-inf|NaN>nan|1e400>inf|1e-400>0.0|0x10>NULL|1_000.5>1000.5|1._5>NULL|1e15>1000000000000000.0|1e16>1e+16|" +
		"123456789012345678>1.2345678901234568e+17|0.0001|0.00001>1e-05|-0>-0.0|5e-324|infi>NULL"},
	{types.Float, "1e39>inf|0.1|1e10>10000000000.0|1e16>1e+16|3.4028235e+38|123456.789>123456.79|-0.000244140625>-0.00024414062|0.0001"},
	{types.Date, "2020/1/2>2020-01-02|2020.01.02>NULL|2020-01/02>NULL|1-1-1>0001-01-01|-0001-01-01>0002-01-01 (BC)|0001-01-01 (BC)|" +
		"2020-01-02 23:00:00-05>2020-01-02|2020-01-02x>NULL|2020-01-023>NULL|epoch>1970-01-01|5881580-07-10|5881580-07-11>NULL|" +
		"5877642-06-25 (BC)|5877642-06-24 (BC)>NULL|2021-02-29>NULL"},
	{types.Time, "1:2:3>01:02:03|10>NULL|10:>10:00:00|24:00:00|24:00:01>NULL|10:00:60>NULL|10:00:00.9999999>10:00:00.999999|" +
		"10:00:00+02>10:00:00|2020-01-02 10:00:00+02>10:00:00|10:00.5>NULL|5881580-07-10>NULL"},
	{types.Timestamp, "2020-01-02 10>NULL|2020-01-02T10:00Z>2020-01-02 10:00:00|2020-01-02 10:00:00+0230>2020-01-02 10:00:00|" +
		"2020-01-02 10:00:00+2>NULL|2020-01-02 24:00:00>2020-01-03 00:00:00|294247-01-10 04:00:54.775806|294247-01-10 04:00:54.775807>NULL|" +
		"290309-12-22 (BC) 00:00:00|290309-12-21 (BC) 23:59:59>NULL|1969-12-31 10:00:00.12"},
	{types.TimestampTZ, "2020-01-02 10:00:00+02>2020-01-02 08:00:00+00|2020-01-02 10:00:00-02:30:15>2020-01-02 12:30:15+00|2020-01-02 10:00 GMT>2020-01-02 10:00:00+00"},
	{types.Interval, "1day>1 day|1.5>00:00:01.5|1.5 months>1 month 15 days|1.3 years>1 year 4 months|1.5 weeks>10 days 12:00:00|" +
		"1.1 quarters>3 months 9 days|1.5 us>00:00:00.000001|-1.5 hours>-01:30:00|1 year 2 months 3 days 04:05:06.7|-1 day -01:00:00|" +
		"@ 1 day ago>-1 day|100:00:00|+1 day>NULL|0 days>00:00:00|>NULL|1 day 5>NULL|1.1234567 seconds>00:00:01.123457|-1 year -1 month"},
	{types.Blob, `a\x00b|\xZZ>NULL|a\b>NULL|é>NULL|\x5c>\x5C|">\x22`},
	{types.List(types.Integer), `[1, 2, NULL]|[ ]>[]|['1',x]>[1, NULL]|1>NULL|[1,]>[1, NULL]`},
	{types.List(types.Varchar), `[a b , c]>[a b, c]|['a,b', "c"]>['a,b', c]|['NULL', NULL]|['a\'b']|[[a,b],c]>['[a,b]', c]|[,]>['', '']|[a\b]>['a\\b']`},
	{types.Struct(types.Field{Name: "a", Type: types.Integer}, types.Field{Name: "b", Type: types.Varchar}),
		`{a:1,b:x}>{'a': 1, 'b': x}|{a:1}>{'a': 1, 'b': NULL}|{c:1}>NULL|(1,x)>{'a': 1, 'b': x}`},
}

func TestSpellings(t *testing.T) {
	for _, group := range spellings {
		for each := range strings.SplitSeq(group.cases, "|") {
			input, want, differs := strings.Cut(each, ">")
			if !differs {
				want = input
			}
			if got := Format(TryParse(input, group.of)); got != want {
				t.Errorf("%q as %s is %q, want %q", input, group.of, got, want)
			}
		}
	}
}

func TestNumbersRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		digits, scale := int128.Int{Lo: random.Uint64(), Hi: int64(random.Uint64())}.Shr(2+random.UintN(126)), random.IntN(39)
		spelled := AppendDecimal(nil, digits, 38, scale)
		if got, ok := ParseDecimal(spelled, 38, scale); !ok || got != digits {
			t.Fatalf("%s reads as %v, want %v", spelled, got, digits)
		}
		want, _ := strconv.ParseFloat(string(spelled), 64)
		if got, ok := ParseFloat64(spelled); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s reads as %v, want %v", spelled, got, want)
		}
	}
}

func TestScalarsDoNotAllocate(t *testing.T) {
	buffer, number, moment, span := make([]byte, 0, 100), []byte("-1234.5e3"), []byte("2020-01-02 10:00:00.5+01"), []byte("1.5 days")
	allocations := testing.AllocsPerRun(10, func() {
		decimal, _ := ParseDecimal(number, 30, 20)
		float, _ := ParseFloat64(number)
		timestamp, _ := ParseTimestampTZ(moment, nil)
		interval, _ := ParseInterval(span)
		AppendInterval(AppendTimestamp(AppendFloat64(AppendDecimal(buffer, decimal, 30, 20), float), timestamp), interval)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
