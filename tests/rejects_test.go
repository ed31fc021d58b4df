package tests

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql"
)

const listRejects = "SELECT line, error_type, coalesce(column_name, '-'), csv_line FROM reject_errors"

func TestBadRowsAreLeftOut(t *testing.T) {
	for name, c := range map[string]struct{ file, text, options, rows, rejects string }{
		"widths":               {"t.csv", "a,b\n1,2\n3\n4,5,6\n\n7,8", "", "1 2\n7 8", "3 MISSING COLUMNS - 3\n4 TOO MANY COLUMNS - 4,5,6"},
		"values, once a row":   {"t.csv", "a,b\r\n1,2\r\nx,y\r\n3,300\r\n4,\r\n", "types = ['INT', 'TINYINT']", "1 2\n4 <nil>", "3 CAST a x,y\n4 CAST b 3,300"},
		"an inferred type":     {"t.csv", "a,b\n1,2\nx,3\n", "", "1 2\nx 3", ""},
		"a repeated header":    {"t.csv", "a,b\n1,2\na,b\n3,4\n", "types = {a: 'INT'}", "1 2\n3 4", "3 CAST a a,b"},
		"titles and long rows": {"t.csv", "Report\n\na,b\n1,\"x\ny\"\n2,\"x\ny\",z\n3\n", "", "1 x\ny", "6 TOO MANY COLUMNS - 2,\"x\ny\",z\n8 MISSING COLUMNS - 3"},
		"stray quotes":         {"t.csv", "a,b\n1,\"x\n2,y\n3,\"z\"\n4,\"w\"w\n5,\"v\n6,u\n", "", "2 y\n3 z\n6 u", "2 UNQUOTED VALUE - 1,\"x\n5 UNQUOTED VALUE - 4,\"w\"w\n6 UNQUOTED VALUE - 5,\"v"},
		"encoding":             {"t.csv", "a,b\r1,\xe9\r2,é\r", "", "2 é", "2 INVALID ENCODING - 1,\uFFFD"},
		"a bad first row":      {"t.csv", "1,2,3\n4,5\n6,7\n", "", "4 5\n6 7", "1 TOO MANY COLUMNS - 1,2,3"},
		"local dates":          {"t.csv", "a,b\n1,n/a\n2,01/02/2024\n3,31/01/2024\n4,31/02/2024\n", "types = {b: 'DATE'}", "2 2024-02-01\n3 2024-01-31", "2 CAST b 1,n/a\n5 CAST b 4,31/02/2024"},
		"an ambiguous date":    {"t.csv", "a,b\n1,2024-01-31\n2,01/02/2024\n", "types = {b: 'DATE'}", "1 2024-01-31", "3 CAST b 2,01/02/2024"},
		"local numbers":        {"t.csv", "a;b\n1;?\n2;1.234,5\n3;99999,5\n", "types = {b: 'DECIMAL(5, 1)'}", "2 1234.5", "2 CAST b 1;?\n4 CAST b 3;99999,5"},
		"a stray comma":        {"t.csv", "a,b\n1,1.125\n2,2.5\n3,\"1,5\"\n", "types = {b: 'DOUBLE'}", "1 1.125\n2 2.5", "4 CAST b 3,\"1,5\""},
		"points in doubt":      {"t.csv", "a;b\n1;1.125\n2;2,5\n3;1.5\n4;7\n", "types = {b: 'DOUBLE'}", "4 7.0", "2 CAST b 1;1.125\n3 CAST b 2;2,5\n4 CAST b 3;1.5"},
		"points settled":       {"t.csv", "a;b\n1;1.125\n2;2,5\n3;1.5\n", "types = {b: 'DOUBLE'}, decimal_separator = ','", "1 1125.0\n2 2.5", "4 CAST b 3;1.5"},
		"mixed dates settled":  {"t.csv", "a,b\n1,01/31/2024\n2,13/01/2024\n", "types = {b: 'DATE'}, dateformat = '%%m/%%d/%%Y'", "1 2024-01-31", "3 CAST b 2,13/01/2024"},
		"JSON":                 {"t.json", "[INFO] start\n{\"a\":1}\n{\"a\":\n{\"a\":2}\n7\n{\"a\":3}}\n{\"a\":\"\xff\"}\n{\"a\":4}\n{\"a", "", "1\n2\n4", "1 MALFORMED JSON - [INFO] start\n3 MALFORMED JSON - {\"a\":\n5 MALFORMED JSON - 7\n6 MALFORMED JSON - {\"a\":3}}\n7 INVALID ENCODING - {\"a\":\"\uFFFD\"}\n9 MALFORMED JSON - {\"a"},
		"JSON among log lines": {"t.json", "[INFO] a\n{\"a\":1}\n[INFO] b\n{\"a\":2}\n", "", "1\n2", "1 MALFORMED JSON - [INFO] a\n3 MALFORMED JSON - [INFO] b"},
		"JSON values":          {"t.json", `{"a":1,"b":[1,"x"]}` + "\n" + `{"a":"x"}` + "\n" + `{"a":2,"b":[3]}`, "columns = {a: 'INT', b: 'INT[]'}", "2 [3]", `1 CAST b {"a":1,"b":[1,"x"]}` + "\n" + `2 CAST a {"a":"x"}`},
		"indented JSON":        {"t.json", "{\n \"a\": [oops,\n  {\"a\":5}\n ]\n}\n{\n \"a\": 1\n}\n", "", "1", "1 MALFORMED JSON - {\n \"a\": [oops,\n  {\"a\":5}\n ]\n}"},
		"a JSON array":         {"t.json", "[null,\n{\"a\":\"x\"},\n{\"a\":1},\n{\"a\":[]}]", "columns = {a: 'INT'}", "1", "1 MALFORMED JSON - null\n2 CAST a {\"a\":\"x\"}\n4 CAST a {\"a\":[]}"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, gsql.WithDevice(gsql.CPU))
			read := fmt.Sprintf("read_%s(%s, %s)", c.file[2:], r.file(c.file, []byte(c.text)), strings.Trim(c.options+", %s", ", "))
			r.wantAnswer("SELECT COLUMNS(*)::VARCHAR FROM "+fmt.Sprintf(read, "store_rejects = true"), c.rows)
			r.wantAnswer(listRejects, c.rejects)
			if _, _, err := r.try(t.Context(), probe{sql: "FROM " + fmt.Sprintf(read, "ignore_errors = false")}); (err == nil) != (c.rejects == "") {
				t.Errorf("by default, got %v", err)
			}
		})
	}
}

// dirtyFeed is several blocks of rows. It also gives the bad ones' lines, and the count and the sum of the others.
func dirtyFeed(good string, bad ...string) (text []byte, lines, total string) {
	var all bytes.Buffer
	line, count, sum := 2, 0, 0
	if good[0] == '{' {
		line = 1
	} else {
		all.WriteString("i,s\n")
	}
	for i := range 40_000 {
		row := fmt.Sprintf(good, i)
		if i%997 == 5 {
			row, lines = bad[i%len(bad)], lines+fmt.Sprintln(line)
		} else {
			count, sum = count+1, sum+i
		}
		all.WriteString(row)
		line += strings.Count(row, "\n")
	}
	return all.Bytes(), strings.TrimSpace(lines), fmt.Sprint(count, sum)
}

func TestRejectsOfLargeFilesHaveTheirTrueLines(t *testing.T) {
	padding := strings.Repeat("x", 60)
	for name, rows := range map[string][]string{
		"plain.csv":     {"%d," + padding + "\n", "x,y\n", "1\n", "1,\xff\n"},
		"quoted.csv.gz": {"%d,\"" + padding + "\r\n7,\"\"\"\r\n", "1,\"stray\r\n", "1,2,\"3\r\n\"\r\n", "x,\"\r\n\"\r\n"},
		"lines.json":    {`{"i":%d,"s":"` + padding + "\"}\n", "{\"i\":\n", "{\"i\":\"x\"}\n", "{\"s\":\"cut\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithThreads(4))
			text, lines, total := dirtyFeed(rows[0], rows[1:]...)
			if strings.HasSuffix(name, ".gz") {
				var packed bytes.Buffer
				packer := gzip.NewWriter(&packed)
				if _, err := packer.Write(text); errors.Join(err, packer.Close()) != nil {
					t.Fatal(err)
				}
				text = packed.Bytes()
			}
			r.prepare("CREATE TABLE t (i INTEGER, s VARCHAR)")
			_, stats := r.answer(probe{sql: "COPY t FROM " + r.file(name, text) + " (STORE_REJECTS)"})
			if stats.Rows != 39_959 || stats.Rejected != 41 || stats.RejectsTable != "reject_errors" {
				t.Errorf("got %+v", stats)
			}
			r.wantAnswer("SELECT count(*), sum(i) FROM t", total)
			r.wantAnswer("SELECT line FROM reject_errors", lines)
		})
	}
}

// No two good rows are neighbours here, so a block cannot end between two such. Each bad line upsets a count of braces or quotes.
func TestBadJSONLinesDoNotSplitGoodOnes(t *testing.T) {
	const rows = 20_000
	padding := strings.Repeat("x", 200)
	for name, c := range map[string]struct{ good, bad string }{
		"a stray brace":           {`{"o":{"i":%d},"s":"` + padding + `"}`, "} oops"},
		"a stray quote":           {`{"o":{"i":%d},"s":"}` + padding + `"}`, `"oops`},
		"a stray brace, indented": {` {"o":{"i":%d},"s":"` + padding + `"}`, " } oops"},
		"a stray quote, indented": {` {"o":{"i":%d},"s":"}` + padding + `"}`, ` "oops`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, gsql.WithDevice(gsql.CPU))
			var text []byte
			for i := range rows {
				text = fmt.Appendf(text, c.good+"\n"+c.bad+"\n", i)
			}
			r.wantAnswer("SELECT count(*), sum(o.i) FROM read_json("+r.file("t.json", text)+", ignore_errors = true)", fmt.Sprint(rows, rows*(rows-1)/2))
		})
	}
}

func TestARejectIsRecordedOnce(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	r.file("t.csv", []byte("a,b\n1,2\n3,x\n4,5\n"))
	r.file("late.csv", []byte("i,n,e,s\n"+plainCSV()+"0,0.5,,x\n"))
	r.prepare("CREATE VIEW feed AS FROM read_csv('t.csv', types = {b: 'INT'}, store_rejects = true); DESCRIBE feed; EXPLAIN FROM feed")
	r.wantFailure("SELECT error(a::VARCHAR) FROM feed", "1")
	r.wantFailure(listRejects, "reject_errors")
	for i, c := range []struct {
		sql, want string
		options   []any
	}{
		{"SELECT count(*) FROM feed", "2\n", nil},
		{"SELECT count(*) FROM feed", "2\n", nil},
		{"SELECT a FROM feed LIMIT 1", "1\n", nil},
		{"SELECT count(*) FROM feed x, feed y", "4\n", nil},
		{"SELECT sum(n) FROM 'late.csv' JOIN feed ON i = a", "2\n", nil}, // which runs again, with other types
		{"SELECT a FROM feed WHERE a > 1", "4\n", []any{gsql.WithDevice(gsql.Sim), gsql.WithVerify()}},
	} {
		if stats := r.want(probe{sql: c.sql}, []string{c.want}, c.options...); stats.Rejected != 1 {
			t.Errorf("%s rejected %d rows", c.sql, stats.Rejected)
		}
		r.wantAnswer("SELECT count(*), count(DISTINCT scan_id), min(file_path), min(filename) FROM reject_errors JOIN reject_scans USING (scan_id, file_id)", fmt.Sprintf("%d %[1]d t.csv t.csv", i+1))
	}
}

func TestRejectsTables(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	r.file("1.csv", []byte("a,b\n1,2\n3\n"))
	r.file("2.csv", []byte("a,b\n4\n5\n6,7\n"))
	r.prepare("CREATE TABLE t (a INT, b INT)")
	if _, stats := r.answer(probe{sql: "COPY t FROM '*.csv' (IGNORE_ERRORS)"}); stats.Rows != 2 || stats.Rejected != 3 || stats.RejectsTable != "" {
		t.Errorf("got %+v", stats)
	}
	r.wantAnswer("COPY t FROM '*.csv' (REJECTS_TABLE bad, REJECTS_LIMIT 2); SELECT filename, line FROM bad", "1.csv 3\n2.csv 2")
	r.wantAnswer("BEGIN; COPY t FROM '*.csv' (REJECTS_TABLE bad); ROLLBACK; SELECT count(*) FROM bad", "2")
	r.wantFailure("COPY t FROM '*.csv' (REJECTS_TABLE t)", `the name "t" is taken`)
	r.wantFailure("COPY t FROM '*.csv' (STORE_REJECTS, IGNORE_ERRORS false)", "cannot be false")
	r.wantAnswer("SELECT count(*) FROM t", "4")

	var loads errgroup.Group
	for i := range 8 {
		loads.Go(func() error {
			_, err := r.engine.Exec(t.Context(), fmt.Sprintf("CREATE TABLE t%d AS FROM read_csv('1.csv', store_rejects = true)", i))
			return err
		})
	}
	if err := loads.Wait(); err != nil {
		t.Fatal(err)
	}
	r.wantAnswer("SELECT count(*) FROM reject_errors", "8")

	r.wantFailure("FROM read_csv("+r.file("t.txt", []byte("a,b\n1\n2\n3,01/02/2024\n"))+", ignore_errors = true)", "line 4: in the column b")
	r.wantFailure("FROM read_csv("+r.file("t.txt", []byte("\"a\"a,b\nc,d\ne,f\n"))+", ignore_errors = true)", "line 1")
	r.wantFailure("FROM read_json("+r.file("t.txt", []byte(`[{"a":1},{"a":}]`))+", ignore_errors = true)", "not of one array")
}

func TestAColumnNamedForVersionsKeepsItsZeros(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	header := "version,App Version,sdkVersion,release_no,price,conversion,os_ver\n"
	for _, rows := range []int{1, 20_000} { // within the sample, and past it
		file := r.file("t.csv", []byte(header+strings.Repeat("1.9,1.9,1.9,1.9,1.9,1.9,1.9\n", rows)+"1.10,1.10,1.10,1.10,1.10,1.10,2.0\n"))
		r.wantAnswer("SELECT min(COLUMNS(*)) FROM "+file, "1.10 1.10 1.10 1.10 1.1 1.1 1.9")
	}
}
