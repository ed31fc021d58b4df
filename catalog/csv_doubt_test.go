package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

type csvCase struct {
	contents string
	options  options
	want     string
}

func checkCSV(t *testing.T, cases []csvCase) {
	t.Helper()
	f := inFolder(t)
	for _, c := range cases {
		f.put("t.csv", c.contents)
		f.want(named("t.csv", c.options), c.want)
	}
}

func TestCSVTitlesNeedAHeader(t *testing.T) {
	const sparse, all = "ann,\nal,\nbob,rome\ncy,paris\n", "a VARCHAR: ann|al|bob|cy; b VARCHAR: NULL|NULL|rome|paris"
	texts, names := typesOption("a", "VARCHAR", "b", "VARCHAR"), value.Value{Type: types.List(types.Varchar), Children: []value.Value{str("a"), str("b")}}
	checkCSV(t, []csvCase{
		{sparse, options{"columns": texts}, all},
		{sparse, options{"names": names, "header": value.Bool(false)}, all},
		{sparse, options{"names": names}, "a VARCHAR: al|bob|cy; b VARCHAR: NULL|rome|paris"},
		{"ann\nbob,rome\ncy,paris\n", options{"columns": texts}, "file error: t.csv, line 1: expected 2 fields but found 1..."},
		{"Staff,\nA,B\ncy,paris\n", options{"columns": texts}, "a VARCHAR: cy; b VARCHAR: paris"},
		{"Staff,\nA,B\ncy,paris\n", options{"names": names}, "a VARCHAR: cy; b VARCHAR: paris"},
		{"Staff\nName,Town\ncy,paris\n", options{"columns": texts, "header": value.Bool(true)}, "a VARCHAR: cy; b VARCHAR: paris"},
		{"Staff\nName,Age\ncy,7\n", options{"columns": typesOption("a", "VARCHAR", "b", "INTEGER")}, "a VARCHAR: cy; b INTEGER: 7"},
		{"ann,\nbob,n/a\ncy,7\n", options{"columns": texts}, "a VARCHAR: ann|bob|cy; b VARCHAR: NULL|n/a|7"},
	})
}

func TestCSVNumbersInDoubt(t *testing.T) {
	checkCSV(t, []csvCase{
		{"kg,ids\n1.125,\"1,2\"\n2.250,\"3,4\"\n10.500,7\n", nil, "kg DOUBLE: 1.125|2.25|10.5; ids VARCHAR: 1,2|3,4|7"},
		{"kg,ids\n1.125,\"1,2\"\n2,7\n", nil, "kg DOUBLE: 1.125|2.0; ids VARCHAR: 1,2|7"},
		{"kg,price\n1.125,\"1,2\"\n", options{"types": typesOption("price", "MONEY")}, "kg DOUBLE: 1.125; price DECIMAL(9,2): 1.20"},
		{"kg,price\n1.125,\"1,2\"\n", options{"decimal_separator": str(",")}, "kg BIGINT: 1125; price DOUBLE: 1.2"},
		{"lat;amount\n48.137;12,5\n", nil, `data error: t.csv, line 2: in the column lat, "48.137" is ambiguous, as the point may be a decimal point or stand between thousands; say which with decimal_separator = '.' or thousands = '.'`},
		{"lat;amount\n48.137;12,5\n", options{"decimal_separator": str(".")}, "lat DOUBLE: 48.137; amount VARCHAR: 12,5"},
		{"n;amount\n48.137;12,5\n", options{"thousands": str(".")}, "n BIGINT: 48137; amount DOUBLE: 12.5"},
		{"n;amount\n1.200;12,5\n950;1\n", nil, "n BIGINT: 1200|950; amount DOUBLE: 12.5|1.0"},
		{"n;amount\n1.200;1.012,5\n", nil, "n BIGINT: 1200; amount DOUBLE: 1012.5"},
		{"a;b\n1.234;x\n1.5;y\n", options{"decimal_separator": str(","), "types": typesOption("a", "MONEY")}, `data error: t.csv, line 3: in the column a, "1.5" is not a valid DECIMAL(9,2)`},
	})
}

func TestCSVDatesInDoubt(t *testing.T) {
	monthFirst, date := str("%m/%d/%Y"), typesOption("a", "DATE")
	checkCSV(t, []csvCase{
		{"a,b\n01/02/2024,x\n13/02/2024,y\n", options{"dateformat": monthFirst}, "a VARCHAR: 01/02/2024|13/02/2024; b VARCHAR: x|y"},
		{"a,b\n01/02/2024,x\n13/02/2024,y\n", options{"dateformat": monthFirst, "types": date}, `data error: t.csv, line 3: in the column a, "13/02/2024" is not a valid DATE in the format that the option dateformat...`},
		{"a\n01/02/2024 10:00\n13/02/2024 10:00\n", options{"timestampformat": str("%m/%d/%Y %H:%M")}, "a VARCHAR: 01/02/2024 10:00|13/02/2024 10:00"},
		{"a\n01.02.2024\n13.02.2024\n", options{"dateformat": str("%m.%d.%Y")}, "a VARCHAR: 01.02.2024|13.02.2024"},
		{"a\n2024-01-02\n2024-01-13\n", options{"dateformat": str("%Y-%d-%m"), "types": date}, "data error: t.csv, line 3..."},
		{"a,b,c\n01/02/2024,2024-03-04,01/02/2024 10:00\n", options{"dateformat": monthFirst}, "a DATE: 2024-01-02; b DATE: 2024-03-04; c TIMESTAMP: 2024-01-02 10:00:00"},
		{"a,b\n13/02/2024,x\n02/13/2024,y\n", options{"types": date}, `data error: t.csv, line 2: in the column a, "13/02/2024" is one of dates that do not all have...`},
		{"a,b\n01/02/2024,x\n13/02/2024,y\nsoon,z\n", options{"types": date}, `data error: t.csv, line 4: in the column a, "soon" is not a valid DATE`},

		{"a\n24/01/31\n24/02/15\n23/12/01\n", nil, `data error: t.csv, line 2: in the column a, "24/01/31" is ambiguous, as the day or the year may come first; say which with the option dateformat, such as '%d/%m/%y' or '%y/%m/%d'`},
		{"a\n24/01/31\n23/12/01\n", options{"dateformat": str("%y/%m/%d")}, "a DATE: 2024-01-31|2023-12-01"},
		{"a\n24/01/31\n99/12/01\n", nil, "a DATE: 2024-01-31|1999-12-01"},
		{"a\n31/01/24\n1/02/24\n", nil, "a DATE: 2024-01-31|2024-02-01"},
		{"a,b\n31/01/24,01/02/2024\n", nil, "a DATE: 2024-01-31; b DATE: 2024-02-01"},
		{"a,b\n31/01/24,2024-01-31 10:00\n", options{"timestampformat": str("%Y-%m-%d %H:%M")}, `data error: t.csv, line 2: in the column a, "31/01/24" is ambiguous...`},
		{"a,b\n24-01-31,x\n", options{"types": date}, `data error: t.csv, line 2: in the column a, "24-01-31" is not a valid DATE; say how it is written with the option dateformat`},
	})
}

func TestCSVDelimitersInDoubt(t *testing.T) {
	bare := options{"header": value.Bool(false)}
	checkCSV(t, []csvCase{
		{"Up,Comedy|Kids\nHeat,Crime|Drama\n", bare, `file error: t.csv, line 1: the delimiter is ambiguous, as both "," and "|" split the rows evenly; say which with the option delim`},
		{"Up,\"Comedy|Kids\"\nHeat,\"Crime|Drama\"\n", bare, "column0 VARCHAR: Up|Heat; column1 VARCHAR: Comedy|Kids|Crime|Drama"},
		{"1,a;b\n2,c;d\n", bare, "column0 BIGINT: 1|2; column1 VARCHAR: a;b|c;d"},
		{"ann;1,5\nbob;2,5\n", bare, "column0 VARCHAR: ann|bob; column1 DOUBLE: 1.5|2.5"},
		{"1,2,3;4\n", bare, "column0 BIGINT: 1; column1 BIGINT: 2; column2 VARCHAR: 3;4"},
		{"Lee, Ann;rome\n", bare, "column0 VARCHAR: Lee, Ann; column1 VARCHAR: rome"},
		{"a,b\tc\n", bare, "column0 VARCHAR: a,b; column1 VARCHAR: c"},
		{"1,\"x\na;b\nc;d\ne;f\"\n", bare, "column0 BIGINT: 1; column1 VARCHAR: x\na;b\nc;d\ne;f"},
		{"a;\nb;\n", options{"columns": typesOption("s", "VARCHAR")}, "s VARCHAR: a;|b;"},
	})
}

func TestCSVPaddingAndComments(t *testing.T) {
	comments := options{"comment": str("#")}
	checkCSV(t, []csvCase{
		{"a,b\n1,\n,\n,\n", nil, "a BIGINT: 1|NULL|NULL; b VARCHAR: NULL|NULL|NULL"},
		{"a,b\n,\n,\n", nil, "a VARCHAR: NULL|NULL; b VARCHAR: NULL|NULL"},
		{"a,b\n,\n1,2\n,\n,\n", nil, "a BIGINT: NULL|1|NULL|NULL; b BIGINT: NULL|2|NULL|NULL"},
		{"a,b\r\n1,\r\n,\r\n,\r\n", nil, "a BIGINT: 1; b VARCHAR: NULL"},
		{"a,b\n1,2\n,\n,\n", nil, "a BIGINT: 1; b BIGINT: 2"},
		{"a,b\n1,2\n,\n,\n", options{"skip_empty_rows": value.Bool(false)}, "a BIGINT: 1|NULL|NULL; b BIGINT: 2|NULL|NULL"},

		{"a,b # names\n1,2 # note, \"so\n3,\"4\"  # more\n5, #\n", comments, "a BIGINT: 1|3|5; b BIGINT: 2|4|NULL"},
		{"a,b\nC#,Flat #4\nItem #,\"x # y\"\n", comments, "a VARCHAR: C#|Item #; b VARCHAR: Flat #4|x # y"},
	})

	const rows = 100_000 // several blocks, whose ends the quotes in comments must not move
	f := inFolder(t)
	f.put("t.csv", "a,b\n"+strings.Repeat("\"x\ny\",2 # so,\"\n", rows))
	_, got, err := f.read(named("t.csv", comments))
	if f.check(err); len(got[1]) != rows || got[0][rows-1].Str != "x\ny" {
		t.Errorf("read %d rows", len(got[1]))
	}
}

func TestCSVThatIsSomethingElse(t *testing.T) {
	const refused = "file error: cannot read t.csv as CSV: "
	checkCSV(t, []csvCase{
		{"PAR1,PAR2\n1,2\n", nil, "PAR1 BIGINT: 1; PAR2 BIGINT: 2"},
		{"a\x00,\x00b\x00\n\x001\x00,\x002\x00\n\x00", nil, refused + "it looks like UTF-16 with no byte-order mark; use encoding = 'utf-16le'"},
		{"\x00a\x00\n\x001\x00\n", nil, refused + "it looks like UTF-16 with no byte-order mark; use encoding = 'utf-16be'"},
		{"\x00a\x00\n\x001\x00\n", options{"encoding": str("utf-16be")}, "a BIGINT: 1"},
		{"", options{"compression": str("gzip")}, "file error: cannot read t.csv: it is empty..."},
	})
	f := inFolder(t)
	for _, compression := range []string{"gzip", "zstd"} {
		f.check(f.write(named("t.csv", options{"compression": str(compression)}), streamOf(bigints(1))))
		f.want(named("t.csv", nil), fmt.Sprintf("%sit is compressed; use compression = '%s'", refused, compression))
	}
	f.check(f.write(named("t.csv", options{"format": str("parquet")}), streamOf(bigints(1))))
	f.want(named("t.csv", nil), refused+"it is a Parquet file...")
}

func TestCSVQuotesWhatAReaderMightSplit(t *testing.T) {
	f := inFolder(t)
	for want, given := range map[string]options{
		"a,b\nx;=1+1,\"#1\"\n":     nil,
		"\"x;=1+1\",\"#1\"\n":      {"header": value.Bool(false)},
		"a,b\n\"x;=1+1\",\"#1\"\n": {"escape_formulas": value.Bool(true)},
	} {
		f.check(f.write(named("t.csv", given), streamOf(
			batch.FromValues(types.Varchar, []value.Value{str("x;=1+1")}), batch.FromValues(types.Varchar, []value.Value{str("#1")}))))
		if got := f.contents("t.csv"); got != want {
			t.Errorf("\n got %q\nwant %q", got, want)
		}
	}
	bare := options{"header": value.Bool(false)}
	f.check(f.write(named("t.csv", bare), streamOf(batch.FromValues(types.Varchar, []value.Value{str("\ufeffz"), str("'q'")}))))
	if got, want := f.contents("t.csv"), "\"\ufeffz\"\n\"'q'\"\n"; got != want {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}
