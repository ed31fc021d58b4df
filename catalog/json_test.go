package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/value"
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
