package catalog_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

func TestJSONCases(t *testing.T) {
	f := inFolder(t)
	for contents, want := range map[string]string{
		"{\"a\":1}\r\n\r\n{\"b\":\"x\\n\\u00e9\",\"a\":2.5}": "a DOUBLE: 1.0|2.5; b VARCHAR: NULL|x\né",
		"\ufeff[\n {\n \"a\": true\n },\n {}\n]\n":           "a BOOLEAN: true|NULL",
		`{"a":1,"b":null,"c":[]} {"a":"x"} {"a":{"k":[1]}}`:  `a VARCHAR: 1|x|{"k":[1]}; b VARCHAR: NULL|NULL|NULL; c VARCHAR[]: []|NULL|NULL`,
		`{"s":{"x":[1,null]}} {"s":{"y":"z"}} {"s":null}`:    "s STRUCT(x BIGINT[], y VARCHAR): {'x': [1, NULL], 'y': NULL}|{'x': NULL, 'y': z}|NULL",
		`{"d":"2024-01-31","t":"2024-01-31T10:00:00Z","n":"12345678","e":"","h":18446744073709551616,"f":NaN}`: "d DATE: 2024-01-31; " +
			"t TIMESTAMP WITH TIME ZONE: 2024-01-31 10:00:00+00; n VARCHAR: 12345678; e VARCHAR: ; h HUGEINT: 18446744073709551616; f DOUBLE: nan",
		`{"a":"28/11/2023","b":"01/02/2024","c":"3:45","v":"22.04.10"}`: "a DATE: 2023-11-28; b DATE: 2024-02-01; c VARCHAR: 3:45; v VARCHAR: 22.04.10",
		`{"a":"01/02/2024","b":"2024-01-31","c":"10:00:00"} {"b":5}`:    "a VARCHAR: 01/02/2024|NULL; b VARCHAR: 2024-01-31|5; c TIME: 10:00:00|NULL",
		`{"a":1,"A":2}`:                     "a BIGINT: 1; A_1 BIGINT: 2",
		"{\"a\":1}\n{\"a\":2\n{\"a\":3}\n":  "file error: t.json, line 2: cannot read the JSON: expected '}'...",
		"{\"a\":1}\n{\"a\":01}\n":           "file error: t.json, line 2: cannot read the JSON: expected a value...",
		"\x1f\x8b\x08\x00":                  "file error: cannot read t.json as JSON: it is compressed; use compression = 'gzip'",
		"{\x00}\x00\n\x00":                  "file error: cannot read t.json as JSON: it looks like UTF-16...",
		"{\"a\":1}\n5\n":                    "file error: t.json, line 2: cannot read the JSON: expected an object...",
		"[{\"a\":1},\n{\"a\":2}":            "file error: t.json, line 2: cannot read the JSON: the text ends...",
		"[{\"a\":1}] {}":                    "file error: t.json, line 1: cannot read the JSON: expected nothing after the array...",
		`{"a":` + strings.Repeat("[", 1000): "file error: t.json, line 1: cannot read the JSON: values nest deeper...",
	} {
		f.put("t.json", contents)
		f.want(named("t.json", nil), want)
	}
	f.put("t.json", "{\"N\":1,\"other\":2}\n{\"n\":\"x\"}\n")
	f.want(named("t.json", options{"columns": typesOption("n", "INTEGER")}), `data error: t.json, line 2: in n, "x" is not a valid INTEGER`)
}

func TestJSONKeysThatDifferInCase(t *testing.T) {
	f := inFolder(t)
	f.put("1.json", `{"a":1,"A":2,"b":3}`)
	f.put("2.json", `{"A":20,"a":10,"B":30}`)
	f.want(named("*.json", nil), "a BIGINT: 1|10; A_1 BIGINT: 2|20; b BIGINT: 3|30")
	f.want(named("*.json", options{"columns": typesOption("a", "INTEGER", "b", "INTEGER")}), "a INTEGER: 1|10; b INTEGER: 3|30")
}

func jsonLines(rows int, line func(int) string) string {
	var lines strings.Builder
	for i := range rows {
		lines.WriteString(line(i) + "\n")
	}
	return lines.String()
}

func TestJSONKeysThatAreData(t *testing.T) {
	const entries = "MAP(VARCHAR, %s)"
	numbers := fmt.Sprintf(entries, "BIGINT")
	for name, c := range map[string]struct {
		rows           int
		line           string // with the row's number, and that modulo 2,000, 150 and 149
		want, lastCell string
	}{
		"nested":               {4000, `{"m":{"k%[2]d":%[1]d}}`, numbers, "{k1999=3999}"},
		"past every limit":     {60_000, `{"m":{"k%[1]d":{"x":%[1]d}}}`, fmt.Sprintf(entries, "STRUCT(x BIGINT)"), "{k59999={'x': 59999}}"},
		"in a list":            {4000, `{"m":[{"n":{"k%[2]d":%[1]d}}]}`, "STRUCT(n " + numbers + ")[]", "[{'n': {k1999=3999}}]"},
		"at two levels":        {4000, `{"m":{"a%[3]d":{"b%[4]d":%[1]d}}}`, fmt.Sprintf(entries, "STRUCT(b0 BIGINT"), "{a99={'b0': NULL"},
		"the rows' own":        {4000, `{"id":1,"k%[2]d":%[1]d}`, numbers, "{k1999=3999}"},
		"few, in many rows":    {60_000, `{"m":{"k%[3]d":%[1]d}}`, numbers, "{k149=59999}"},
		"few of the rows' own": {60_000, `{"id":"x","k%[3]d":%[1]d}`, numbers, "{k149=59999}"},
		"few":                  {4000, `{"m":{"k%[3]d":%[1]d}}`, "STRUCT(k0 BIGINT", "{'k0': NULL"},
	} {
		t.Run(name, func(t *testing.T) {
			f := inFolder(t)
			f.put("t.json", jsonLines(c.rows, func(i int) string { return fmt.Sprintf(c.line, i, i%2000, i%150, i%149) }))
			fields, got, err := f.read(named("t.json", nil))
			f.check(err)
			last := len(fields) - 1
			if typed := fields[last].Type.String(); last > 1 || !strings.HasPrefix(typed, strings.TrimSuffix(c.want, ")")) {
				t.Fatalf("%d columns, the last of %.200s", len(fields), typed)
			}
			if cell := text.Format(got[last][c.rows-1]); !strings.HasPrefix(cell, c.lastCell) {
				t.Errorf("the last row has %.200s", cell)
			}
		})
	}
}

func TestJSONFilesAgreeOnMaps(t *testing.T) {
	f := inFolder(t)
	f.put("1.json", `{"m":{"day":"31 Jan 2024"}}`)
	f.put("2.json", jsonLines(300, func(i int) string { return fmt.Sprintf(`{"m":{"k%d":"2024-02-01"}}`, i) }))
	_, got, err := f.read(named("*.json", nil))
	if f.check(err); text.Format(got[0][0]) != "{day=2024-01-31}" {
		t.Errorf("got %.200s", text.Format(got[0][0]))
	}
	fields, _, err := f.read(named("*.json", options{"map_inference_threshold": value.Int(types.Integer, -1)}))
	if f.check(err); len(fields[0].Type.Fields) != 301 {
		t.Errorf("with maps off, the type is %.200s", fields[0].Type)
	}
}

// The escapes are the short ones of RFC 8259, where it has any.
func TestJSONIsWrittenWithTheFewestEscapes(t *testing.T) {
	f := inFolder(t)
	f.check(f.write(named("t.json", nil), streamOf(varchars(1, func(int) string { return "é\"\\/\b\f\n\r\t\x1f" }))))
	got, err := os.ReadFile("t.json")
	if f.check(err); !strings.HasSuffix(string(got), `:"é\"\\/\b\f\n\r\t\u001F"}`+"\n") {
		t.Errorf("got %s", got)
	}
}

func TestJSONOfManyBlocks(t *testing.T) {
	const rows = 60_000
	f := inFolder(t)
	note := func(i int) string { return fmt.Sprintf("}\n{ \"%d\\", i) }
	for _, asArray := range []bool{false, true} {
		written := streamOf(sequence(rows, func(i int) int64 { return int64(i) }), varchars(rows, note))
		f.check(f.write(named("t.json", options{"array": value.Bool(asArray)}), written))
		_, got, err := f.read(named("t.json", nil))
		if f.check(err); len(got[0]) != rows {
			t.Fatalf("read %d rows", len(got[0]))
		}
		for i := range rows {
			if got[0][i].Int.Int64() != int64(i) || got[1][i].Str != note(i) {
				t.Fatalf("row %d is wrong", i)
			}
		}
	}
}
