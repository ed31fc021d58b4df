package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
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
		{sparse, options{"names": names}, headerInDoubt},
		{"ann\nbob,rome\ncy,paris\n", options{"columns": texts}, "file error: t.csv, line 1: expected 2 fields but found 1..."},
		{"Staff,\nA,B\ncy,paris\n", options{"columns": texts}, "a VARCHAR: cy; b VARCHAR: paris"},
		{"Staff,\nA,B\ncy,paris\n", options{"names": names}, "a VARCHAR: cy; b VARCHAR: paris"},
		{"Staff\n\nName,Town\ncy,paris\n", options{"columns": texts, "header": value.Bool(true)}, "a VARCHAR: cy; b VARCHAR: paris"},
		{"Staff\nName,Town\ncy,paris\n", options{"columns": texts, "header": value.Bool(true)}, "file error: t.csv, line 2: this looks like the header..."},
		{"Staff\nName,Age\ncy,7\n", options{"columns": typesOption("a", "VARCHAR", "b", "INTEGER")}, "a VARCHAR: cy; b INTEGER: 7"},
		{"ann,\nbob,n/a\ncy,7\n", options{"columns": texts}, "a VARCHAR: ann|bob|cy; b VARCHAR: NULL|n/a|7"},
	})
}

const headerInDoubt = "file error: t.csv, line 1: this row may be a header or data; say which with header = true or header = false"

func TestCSVLeavesOutOnlyTitles(t *testing.T) {
	const aboveInDoubt = "this looks like the header, but the rows above it may be data; leave them out with skip = "
	checkCSV(t, []csvCase{
		{"Staff,,\n,,\na,b,c\nx,y,z\n", nil, "a VARCHAR: x; b VARCHAR: y; c VARCHAR: z"},
		{"Staff\n\na;b\nx;y\n", nil, "a VARCHAR: x; b VARCHAR: y"},
		{"Sales,,\nregion,2022,2023\nnorth,1,2\n", nil, "region VARCHAR: north; 2022 BIGINT: 1; 2023 BIGINT: 2"},
		{",Sales,,\n,a,b,\n,x,1,\n", nil, "column0 VARCHAR: NULL; a VARCHAR: x; b BIGINT: 1"},
		{"name,,\nann,x,y\nbob,u,v\n", nil, "name VARCHAR: ann|bob; column1 VARCHAR: x|u; column2 VARCHAR: y|v"},
		{"name,\nann,n/a\nbob,7\n", nil, "name VARCHAR: ann|bob; column1 VARCHAR: n/a|7"},
		{"1,,\n2,,\n3,x,y\n4,5,6\n", nil, "column0 BIGINT: 1|2|3|4; column1 VARCHAR: NULL|NULL|x|5; column2 VARCHAR: NULL|NULL|y|6"},
		{"name\nann,x\nbob,y\n", nil, "file error: t.csv, line 2: expected 1 fields but found 2..."},
		{"name\nLee, Ann\nRay, Bob\n", nil, "name VARCHAR: Lee, Ann|Ray, Bob"},
		{"to\na@x;b@x\nc@x;d@x\n", nil, "to VARCHAR: a@x;b@x|c@x;d@x"},
		{"genres\n\nwar|noir\n\nart|pop\n", nil, "genres VARCHAR: NULL|war|noir|NULL|art|pop"},
		{"a,b\nx,y\n\nc,d,e,f\n1,2,3,4\n5,6,7,8\n", nil, "file error: t.csv, line 4: " + aboveInDoubt + "3, or keep them with skip = 0"},
		{"Who,,Score,\na,b,c,d\nx,y,1,2\n", nil, "file error: t.csv, line 2: " + aboveInDoubt + "1..."},
		{"Who,,Score,\na,b,c,d\nx,y,1,2\n", options{"skip": value.Int(types.Integer, 0)}, "Who VARCHAR: a|x; column1 VARCHAR: b|y; Score VARCHAR: c|1; column3 VARCHAR: d|2"},
	})
}

func TestCSVHeadersOfValues(t *testing.T) {
	pair := typesOption("low", "INTEGER", "high", "INTEGER")
	checkCSV(t, []csvCase{
		{"2023,2022\n15,25\n", nil, "2023 BIGINT: 15; 2022 BIGINT: 25"},
		{"id,2020\n1,25\n", nil, "id BIGINT: 1; 2020 BIGINT: 25"},
		{"k,202411,202412,202501\nx,1,2,3\n", nil, "k VARCHAR: x; 202411 BIGINT: 1; 202412 BIGINT: 2; 202501 BIGINT: 3"},
		{"k,2024-01-01,2024-02-01\nx,1,2\n", nil, "k VARCHAR: x; 2024-01-01 BIGINT: 1; 2024-02-01 BIGINT: 2"},
		{"t,0.5,0.9\n1,2,3\n", nil, "t BIGINT: 1; 0.5 BIGINT: 2; 0.9 BIGINT: 3"},
		{"2022,2023\n1,9\n", options{"columns": pair}, "low INTEGER: 1; high INTEGER: 9"},
		{"HIGH,low\n9,1\n", options{"columns": pair}, "low INTEGER: 1; high INTEGER: 9"},

		{"ann,2022,2023\nbob,2019,2021\n", nil, "column0 VARCHAR: ann|bob; column1 BIGINT: 2022|2019; column2 BIGINT: 2023|2021"},
		{"1,2,3\n7,5,9\n", nil, "column0 BIGINT: 1|7; column1 BIGINT: 2|5; column2 BIGINT: 3|9"},
		{"02134,x\n02139,y\n", nil, "column0 VARCHAR: 02134|02139; column1 VARCHAR: x|y"},
		{"1,n/a\n2,5\n", nil, "column0 BIGINT: 1|2; column1 VARCHAR: n/a|5"},
		{",\n1,2\n", nil, "column0 BIGINT: NULL|1; column1 BIGINT: NULL|2"},
		{"n/a,\n1,2\n", options{"columns": pair}, `data error: t.csv, line 1: in the column low, "n/a" is not a valid INTEGER`},

		{"region,2022\nnorth,15\n", nil, headerInDoubt},
		{"1,lost\n2,5\n", nil, headerInDoubt},
		{"0,1,2\n0.5,0.25,0.75\n", nil, headerInDoubt},
	})
}

func TestCSVFilesAreNotRenamedOutOfOrder(t *testing.T) {
	f := inFolder(t)
	f.put("1.csv", "low,high\n1,9\n")
	f.put("2.csv", "high,low\n8,2\n")
	f.want(named("*.csv", options{"columns": typesOption("a", "INTEGER", "b", "INTEGER")}), "file error: 1.csv and 2.csv have the same columns in different orders...")
}

func TestCSVKeepsCodesAsText(t *testing.T) {
	checkCSV(t, []csvCase{
		{"a,b,c,d\nF,NO,t,false\nF,NO,f,false\n", nil, "a VARCHAR: F|F; b VARCHAR: NO|NO; c BOOLEAN: true|false; d BOOLEAN: false|false"},
		{"a\tb\tc\n22.04.10\t2024.1.2\t2024.01.02\n", nil, "a VARCHAR: 22.04.10; b VARCHAR: 2024.1.2; c DATE: 2024-01-02"},
		{"a,b\n22.04.10,1\n", options{"dateformat": str("%d.%m.%y")}, "a DATE: 2010-04-22; b BIGINT: 1"},
		{"a\tb\nx\t9,10\n", nil, "a VARCHAR: x; b VARCHAR: 9,10"},
		{"a;b\n1.5;9,10\n", nil, "a DOUBLE: 1.5; b VARCHAR: 9,10"},
		{"a,b,c\n1.5,\"101,102\",\"101,102,103\"\n", nil, "a DOUBLE: 1.5; b VARCHAR: 101,102; c VARCHAR: 101,102,103"},
		{"a,b\n\"1,234.5\",\"101,102\"\n", nil, "a DOUBLE: 1234.5; b BIGINT: 101102"},
		{"a,b\n1.5,\"12,500\"\n", nil, "a DOUBLE: 1.5; b BIGINT: 12500"},
		{"a\tb\n1\t\"\n2\t\"\n3\tx\n", nil, `a BIGINT: 1|2|3; b VARCHAR: "|"|x`},
		{"a\tb\n1\t\"x\ny\"\n", nil, "a BIGINT: 1; b VARCHAR: x\ny"},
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

func TestCSVStrayValueDoesNotScaleItsColumn(t *testing.T) {
	const (
		pointInDoubt = `data error: t.csv, line 2: in the column kg, "1.500" is ambiguous, as the point may be...`
		commaInDoubt = `data error: t.csv, line 2: in the column kg, "1,500" is ambiguous, as the comma may be...`
	)
	typed := options{"types": typesOption("kg", "MONEY")}
	checkCSV(t, []csvCase{
		{"n,kg\n1,1.500\n2,\"1,5\"\n", nil, "n BIGINT: 1|2; kg VARCHAR: 1.500|1,5"},
		{"n,kg\n1,1.500\n2,\"1,5\"\n3,7\n", nil, "n BIGINT: 1|2|3; kg VARCHAR: 1.500|1,5|7"},
		{"n,kg\n1.125,1.500\n2,\"1,5\"\n", nil, "n DOUBLE: 1.125|2.0; kg VARCHAR: 1.500|1,5"},
		{"n,kg\n1,1.500\n2,\"1,5\"\n", typed, pointInDoubt},
		{"n;kg\n1;1.500\n2;1,5\n", nil, pointInDoubt},
		{"n;kg\n1;1,500\n2;1.5\n", nil, commaInDoubt},
		{"n;kg\n1;1,500\n2;1.5\n", typed, commaInDoubt},
		{"n;kg\n1;1.500\n2;2,5\n3;1.5\n", typed, pointInDoubt},

		{"n,kg\n1,1.500\n2,\"1,5\"\n", options{"decimal_separator": str(",")}, "n BIGINT: 1|2; kg DOUBLE: 1500.0|1.5"},
		{"n,kg\n1,1.500\n2,\"1,5\"\n3,\"1.234,5\"\n", nil, "n BIGINT: 1|2|3; kg DOUBLE: 1500.0|1.5|1234.5"},
		{"n,kg\n1,\"1,500\"\n2,1.5\n", nil, "n BIGINT: 1|2; kg DOUBLE: 1500.0|1.5"},
		{"n;kg\n1.234,5;1.500\n2;1,5\n", nil, "n DOUBLE: 1234.5|2.0; kg DOUBLE: 1500.0|1.5"},
		{"n;kg\n1;1.500\n2;1,5\n3;950\n", nil, "n BIGINT: 1|2|3; kg DOUBLE: 1500.0|1.5|950.0"},
		{"n;kg\n1;1,500\n2;1,234.5\n", nil, "n BIGINT: 1|2; kg DOUBLE: 1500.0|1234.5"},
		{"n;kg\n1;1,500\n2;1.5\n", options{"thousands": str(",")}, "n BIGINT: 1|2; kg DOUBLE: 1500.0|1.5"},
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
		{"a,b\n1,\n,\n,\n", nil, "file error: t.csv, line 3: the last 2 rows have only delimiters, and may be rows of NULLs or a spreadsheet's padding; keep them with skip_empty_rows = false..."},
		{"a,b\n1,2\n,\n,\n", options{"all_varchar": value.Bool(true)}, "file error: t.csv, line 3: the last 2 rows..."},
		{"a,b\n,\n,\n1,2\n,\n", nil, "a BIGINT: NULL|NULL|1|NULL; b BIGINT: NULL|NULL|2|NULL"},
		{"a,b\r\n1,\r\n,\r\n,\r\n", nil, "a BIGINT: 1; b VARCHAR: NULL"},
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
