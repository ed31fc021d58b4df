package tests

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// asText gives each row of a query as one text.
func asText(query string) string {
	return "SELECT r::VARCHAR FROM (SELECT row(*COLUMNS(*)) AS r FROM (" + query + "))"
}

func typesOf(query string) string {
	return "SELECT string_agg(column_name || ' ' || column_type, ', ') FROM (DESCRIBE " + query + ")"
}

// wantFailure is for a statement that must fail.
func (r *rig) wantFailure(sql, message string) {
	r.Helper()
	if _, _, err := r.try(r.Context(), probe{sql: sql}); err == nil || !strings.Contains(err.Error(), message) {
		r.Errorf("%s\n got %v\nwant %s", sql, err, message)
	}
}

func TestWorkbooksOfOtherPrograms(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir("testdata/workbooks")
	for _, name := range []string{"'report.xlsx'", "'report-1904.xlsx'"} {
		r.wantAnswer(typesOf("FROM "+name), "region VARCHAR, code VARCHAR, day DATE, at TIMESTAMP, opens TIME, took INTERVAL, price DOUBLE, double DOUBLE, paid BOOLEAN")
		r.wantAnswer(asText("FROM "+name), `(North, 007, 2024-02-26, '2024-01-04 23:59:59', '04:30:00', '24:00:00', 1.5, 3.0, true)
(NULL, 12, 2024-02-27, '2024-01-05 23:59:59', '05:30:00', '30:00:00', 2.0, 4.0, false)
(South, 3, 2024-02-29, '2024-01-07 23:59:59', '07:30:00', '42:00:00', 0.25, 0.5, true)`)
	}
	sheet := func(options string) string { return "FROM read_xlsx('report.xlsx', " + options + ")" }
	for sql, want := range map[string]string{
		"SELECT code, price " + sheet("range = 'C4:H6'"):                                                          "007 1.5\n12 2",
		"SELECT C, D::VARCHAR " + sheet("range = 'c8:d', header = false"):                                         "3 2024-02-29",
		"SELECT count(*) " + sheet("skip_empty_rows = false"):                                                     "4",
		"SELECT max(price) " + sheet("all_varchar = true"):                                                        "2",
		"SELECT sum(code) " + sheet("types = {code: 'INTEGER'}"):                                                  "22",
		"SELECT sum(n) " + sheet("sheet = 'errors'"):                                                              "3",
		sheet("sheet = 'Errors', ignore_errors = true"):                                                           "1 0.5 <nil>\n2 <nil> <nil>",
		`SELECT sum("2024") ` + sheet("sheet = 'Totals', skip_total = true"):                                      "6",
		"SELECT sum(n) " + sheet("sheet = 'Notes', stop_at_empty = true"):                                         "3",
		"SELECT count(*), max(filename) FROM read_xlsx('report*.xlsx', filename = true)":                          "6 report.xlsx",
		"FROM read_xlsx('typed.xlsx', sheet = 'Data', types = ['DOUBLE', 'DOUBLE'], decimal_separator = ',')":     "1234.5 1.125\n7 2.5",
		asText("SELECT * EXCLUDE (sum) FROM 'iso.xlsx'"):                                                          "(2024-02-29, '1999-12-31 01:02:03', '30:00:00')",
		"CREATE TABLE t (s VARCHAR, n TINYINT); COPY t FROM 'report.xlsx' (SHEET 'Notes', IGNORE_ERRORS); FROM t": "a 1\nb 2\n<nil> <nil>",
	} {
		r.wantAnswer(sql, want)
	}
	for sql, want := range map[string]string{
		sheet("sheet = 'Sales'"): `no sheet "Sales", only "Lookups", "Sales 2024", "Errors"`,
		"FROM 'typed.xlsx'":      `looks like notes, and "Data" may have the table`,
		"SELECT sum(typed) FROM read_xlsx('typed.xlsx', sheet = 'Data')": `cell A2: the column typed is VARCHAR because "1.234,5" is stored as text`,
		sheet("range = 'D4:B2'"):                         "the option range must look like",
		"SELECT ratio " + sheet("sheet = 'Errors'"):      `sheet "Errors", cell B3: in the column ratio, the cell has the error #DIV/0!`,
		"SELECT uncomputed " + sheet("sheet = 'Errors'"): "cell C2: in the column uncomputed, the cell has a formula with no stored result",
		"SELECT sum FROM 'iso.xlsx'":                     "a formula with no stored result",
		sheet("sheet = 'Totals'"):                        "row 4: the last row looks like a total",
		"SELECT sum(n) " + sheet("sheet = 'Notes'"):      `cell A5: the column n is VARCHAR because of "Source: none"`,
		"COPY t FROM 'report.xlsx'":                      "expected 2 columns but found 9",
		"FROM read_xlsx('make.py')":                      "it is not a workbook",
	} {
		r.wantFailure(sql, want)
	}
}

// workbook has only the parts that a reader needs. Style 1 is a date.
func workbook(t *testing.T, rows string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, contents := range map[string]string{
		"_rels/.rels":                `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/s.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/workbook.xml":            `<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/styles.xml":              `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		"s.xml":                      `<x:worksheet><x:sheetData>` + rows,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, contents)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestUnusualAndDamagedSheets(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	const end = "</x:sheetData></x:worksheet>"
	read := func(rows string) string { return "FROM " + r.file("t.xlsx", workbook(t, rows)) }
	dated := func(serial int) string { return fmt.Sprintf(`<row><c s="1"><v>%d</v></c></row>`, serial) }
	r.wantAnswer(asText(read(dated(1)+dated(59)+dated(61)+end)), "(1900-01-01,)\n(1900-02-28,)\n(1900-03-01,)")
	r.wantFailure(read(dated(1)+dated(60)+end), "no date has the number 60")
	r.wantAnswer(read(`<row><c><v>1</v></c><c t="inlineStr"><is><r><t>a_x000A_</t></r><rPh><t>guide</t></rPh><r><t>_xD83D__xDE00_</t></r></is></c></row>`+end), "1 a\n😀")
	r.wantAnswer(read(`<row><c><v>9007199254740993</v></c></row><row><c><v>0.5</v></c></row>`+end), "9007199254740993\n0.5")
	for rows, want := range map[string]string{
		dated(1) + dated(2):                         "s.xml is damaged",
		dated(1) + `<row r="1"/>` + end:             "the row after 1",
		`<row><c r="B1"/><c r="A1"/></row>` + end:   "a cell is out of place",
		`<row><c r="ZZZZ1"/></row>` + end:           "a cell is out of place",
		`<row><c t="s"><v>0</v></c></row>` + end:    "in the cell A1",
		`<row><c s="1"><v>1e99</v></c></row>` + end: "no date has the number",
		end: "it has no columns",
	} {
		r.wantFailure(read(rows), want)
	}
	large := r.file("t.xlsx", workbook(t, dated(1)+strings.Repeat(" ", 1<<20)+end))
	r.wantFailure("FROM read_xlsx("+large+", max_unpacked_mib = 1)", "unpacks to more than 1 MiB")
}

func textCell(text string) string { return `<c t="inlineStr"><is><t>` + text + `</t></is></c>` }

func TestDateFormatsLeaveDateCellsAlone(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	for format, typed := range map[string]string{"%d-%m-%Y": "04-03-2024", "%Y-%d-%m": "2024-04-03", "%m/%d/%y": "3/4/24"} {
		book := r.file("t.xlsx", workbook(t, `<row>`+textCell("day")+`</row><row><c s="1"><v>45293</v></c></row><row>`+textCell(typed)+"</row></x:sheetData></x:worksheet>"))
		for _, typeName := range []string{"DATE", "TIMESTAMP", "TIMESTAMPTZ"} {
			r.wantAnswer("SET timezone = 'Asia/Tokyo'; SELECT strftime(day, '%Y-%m-%d %H') FROM read_xlsx("+book+", types = ['"+typeName+"'], dateformat = '"+format+"')", "2024-01-02 00\n2024-03-04 00")
		}
	}
}

func TestATotalIsNotTakenForData(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	row := func(label, formula string, n int) string {
		return fmt.Sprintf("<row>%s<c>%s<v>%d</v></c></row>", textCell(label), formula, n)
	}
	sum := func(footer, options string) string {
		rows := "<row>" + textCell("item") + textCell("n") + "</row>" + row("a", "", 1) + row("b", "", 2) + footer
		return "SELECT sum(n) FROM read_xlsx(" + r.file("t.xlsx", workbook(t, rows+"</x:sheetData></x:worksheet>")) + options + ")"
	}
	for _, footer := range []string{
		`<row><c r="B4"><f>SUM(B2:B3)</f><v>3</v></c></row>`,
		row("All items", "<f>SUBTOTAL(9,B$2:B$3)</f>", 3),
		row("Total", "", 3) + `<row r="6">` + textCell("Source: none") + "</row><row>" + textCell("In euros") + "</row>",
	} {
		r.wantFailure(sum(footer, ""), "row 4: the last row looks like a total")
		r.wantAnswer(sum(footer, ", skip_total = true"), "3")
		r.wantAnswer(sum(footer, ", skip_total = false"), "6")
	}
	for _, data := range []string{row("c", "<f>SUM(C2:C4)</f>", 3), row("c", "<f>SUM(B3:D3)</f>", 3), row("Total", "", 3) + "<row>" + textCell("c") + "</row>"} {
		r.wantAnswer(sum(data, ""), "6")
	}
}

func TestAWorkbookLosesNothing(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	for _, values := range []string{
		"1, -999999999999999, 9007199254740993, NULL",
		"170141183460469231731687303715884105727, 1",
		"0.7::DOUBLE + 0.1::DOUBLE, 1e300, 5e-324, 'nan', '-inf'",
		"0.1::FLOAT, 3e38::FLOAT",
		"12.50, 1234567890123456.78, -0.01",
		`'=1+1', '007', '', ' a ', NULL, 'TRUE', '#N/A', '_x0041_x0042_', '<&>' || chr(0) || chr(1) || chr(13) || chr(10) || chr(64976) || chr(65535), repeat('é', 32767)`,
		"DATE '2024-02-29', '1900-03-01', '1900-02-28', '0001-01-01', '9999-12-31', '10000-01-01'",
		"TIMESTAMP '2024-01-01', '2024-01-01 10:11:12.123456', '1899-12-31 23:59:59', '9999-12-31 23:59:59.999999'",
		"TIMESTAMP_NS '2024-01-01 10:11:12.123456789', '2024-01-01 10:11:12.5'",
		"TIMESTAMPTZ '2024-10-27 00:30:00Z', '2024-10-27 01:30:00Z', '2024-06-01 12:00:00Z'",
		"TIME '00:00:00', '23:59:59.999999', '24:00:00'",
		"INTERVAL 36 HOUR, INTERVAL 1 MONTH, -INTERVAL 1 SECOND",
		"true, NULL, false",
		"[1, NULL], []",
		`'\x00\xFF'::BLOB`,
	} {
		r.prepare(`SET TimeZone = 'Europe/Oslo'; CREATE OR REPLACE TABLE t AS SELECT unnest([%s]) AS "2024"; CREATE OR REPLACE TABLE u AS FROM t LIMIT 0`, values)
		r.prepare("COPY t TO 't.xlsx'; COPY u FROM 't.xlsx'")
		want, _ := r.answer(probe{sql: "FROM t", ordered: true})
		r.want(probe{sql: "FROM u", ordered: true}, want)
	}
	r.prepare(`COPY (FROM (VALUES (1, 1.5::DOUBLE, DATE '2024-01-01', '1', '1234567890123456'), (1234567890123456, 'nan', '1850-01-01', '2', '1234567890123457')) v(i, f, d, s, id)) TO 't.xlsx'`)
	r.wantAnswer(typesOf("FROM 't.xlsx'"), "i BIGINT, f DOUBLE, d DATE, s VARCHAR, id VARCHAR")
	r.prepare("COPY (FROM t LIMIT 0) TO 't.xlsx'")
	r.wantAnswer(`SELECT count("2024") FROM 't.xlsx'`, "0")
}

func TestWhatAWorkbookHolds(t *testing.T) {
	r := newRig(t, gsql.WithDevice(gsql.CPU))
	t.Chdir(r.folder)
	r.prepare(`COPY (SELECT '=1+1', DATE '2024-01-01', 0.1::DOUBLE + 0.2::DOUBLE, chr(1)) TO 't.xlsx' (HEADER false, SHEET 'Mine')`)
	r.wantFailure("COPY (SELECT repeat('😀', 16384) AS s) TO 't.xlsx'", "at most 32767 characters, and the column s has more in row 2")
	r.wantFailure("COPY (SELECT NULL::INT FROM range(1048576)) TO 't.xlsx'", "at most 1048576 rows")
	r.wantFailure("COPY (SELECT 1) TO 't.xlsx' (SHEET 'a/b')", "the option sheet")
	r.wantAnswer("SELECT A FROM read_xlsx('t.xlsx', sheet = 'Mine')", "=1+1")
	packed, err := os.ReadFile("t.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	part, err := archive.Open("xl/worksheets/sheet1.xml")
	if err != nil {
		t.Fatal(err)
	}
	sheet, err := io.ReadAll(part)
	for _, want := range []string{`t="inlineStr"><is><t>=1+1</t>`, "<v>45292</v>", `<c r="C1"><v>0.30000000000000004</v></c>`, "<t>_x0001_</t>"} {
		if err != nil || !bytes.Contains(sheet, []byte(want)) || bytes.Contains(sheet, []byte("<f>")) {
			t.Errorf("%s lacks %s, or has a formula (%v)", sheet, want, err)
		}
	}
}
