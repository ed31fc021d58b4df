package parser_test

import (
	"reflect"
	"testing"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/ast"
)

func ident(name string) ast.Ident { return ast.Ident{Name: name} }

func column(name string) ast.Expr { return &ast.Column{Parts: []string{name}} }

func literal(kind ast.LiteralKind, text string) ast.Expr { return &ast.Literal{Kind: kind, Text: text} }

var (
	nameT    = ast.Name{Name: "t"}
	tableT   = &ast.TableName{Name: nameT}
	tableU   = &ast.TableName{Name: ast.Name{Name: "u"}}
	allOfT   = &ast.Query{Body: &ast.Select{Items: []ast.SelectItem{{Expr: &ast.Star{}}}, From: tableT}}
	onlyA    = []ast.Ident{ident("a")}
	trueFlag = literal(ast.Boolean, "true")
)

var statements = []struct {
	sql  string
	want ast.Statement
}{
	{`CREATE OR REPLACE TEMP TABLE t (a INT PRIMARY KEY, b string DEFAULT 'x' NOT NULL, CONSTRAINT c UNIQUE (a),)`, &ast.CreateTable{
		Name: nameT, OrReplace: true, Temporary: true,
		Elements: ast.Elements{Columns: []ast.ColumnDefinition{
			{Name: ident("a"), Type: types.Integer},
			{Name: ident("b"), Type: types.Varchar, NotNull: true, Default: literal(ast.String, "x")},
		}, Keys: []ast.Key{{Primary: true, Columns: onlyA}, {Columns: onlyA}}},
	}},
	{`CREATE TABLE IF NOT EXISTS t (a) AS FROM t`, &ast.CreateTable{Name: nameT, IfNotExists: true, ColumnNames: onlyA, As: allOfT}},
	{`CREATE VIEW t AS FROM /* it */ t -- all`, &ast.CreateView{Name: nameT, Query: allOfT, Text: "FROM /* it */ t"}},
	{`CREATE UNIQUE INDEX i ON t (a DESC)`, &ast.CreateIndex{Name: ident("i"), Table: nameT, Unique: true, Keys: []ast.Expr{column("a")}}},
	{`DROP VIEW IF EXISTS main.t`, &ast.Drop{Name: ast.Name{Qualifiers: []string{"main"}, Name: "t"}, Kind: ast.ViewObject, IfExists: true}},
	{`INSERT INTO t (FROM t)`, &ast.Insert{Table: nameT, Query: allOfT}},
	{`INSERT INTO t (a) VALUES (DEFAULT)`, &ast.Insert{
		Table: nameT, Columns: onlyA, Query: &ast.Query{Body: &ast.Values{Rows: [][]ast.Expr{{&ast.Default{}}}}},
	}},
	{`UPDATE t SET a = b FROM u WHERE c`, &ast.Update{
		Table: tableT, Set: []ast.NamedExpr{{Name: ident("a"), Value: column("b")}}, From: tableU, Where: column("c"),
	}},
	{`DELETE FROM t USING u WHERE c`, &ast.Delete{Table: tableT, Using: tableU, Where: column("c")}},
	{`TRUNCATE TABLE t;;`, &ast.Delete{Table: tableT}},
	{`SET device TO 'cpu'`, &ast.Set{Name: ident("device"), Value: "cpu"}},
	{`RESET threads`, &ast.Set{Name: ident("threads"), Reset: true}},
	{`EXPLAIN ANALYZE (FROM t)`, &ast.Explain{Analyze: true, Statement: allOfT}},
	{`DESCRIBE t`, &ast.Query{Body: &ast.Describe{Query: allOfT, Table: tableT}}},
	{`SUMMARIZE FROM t`, &ast.Query{Body: &ast.Summarize{Query: allOfT}}},
	{`SHOW TABLES`, &ast.Query{Body: &ast.Show{What: ast.Tables}}},
	{`COPY t TO 'f' (FORMAT parquet, HEADER, partition_by (a))`, &ast.CopyTo{Query: allOfT, Path: &ast.Literal{Kind: ast.String, Text: "f"}, Options: []ast.NamedExpr{
		{Name: ident("format"), Value: literal(ast.String, "parquet")},
		{Name: ident("header"), Value: trueFlag},
		{Name: ident("partition_by"), Value: &ast.List{Items: []ast.Expr{literal(ast.String, "a")}}},
	}}},
	{`COPY t (a) FROM 'f' HEADER`, &ast.CopyFrom{
		Table: nameT, Columns: onlyA, Path: &ast.Literal{Kind: ast.String, Text: "f"}, Options: []ast.NamedExpr{{Name: ident("header"), Value: trueFlag}},
	}},
	{`START TRANSACTION`, &ast.Transaction{Verb: "BEGIN"}},
	{`BEGIN TRANSACTION READ ONLY`, &ast.Transaction{Verb: "BEGIN", ReadOnly: true}},
	{`INSERT INTO t FROM t ON CONFLICT (a) DO UPDATE SET (a) = (b) WHERE c RETURNING a`, &ast.Insert{
		Table: nameT, Query: allOfT, Returning: []ast.SelectItem{{Expr: column("a")}},
		OnConflict: &ast.OnConflict{Columns: onlyA, Set: []ast.NamedExpr{{Name: ident("a"), Value: column("b")}}, Where: column("c")},
	}},
	{`INSERT OR IGNORE INTO t AS x (FROM t)`, &ast.Insert{Table: nameT, Alias: ident("x"), Query: allOfT, OnConflict: &ast.OnConflict{}}},
	{`MERGE INTO t USING u USING (a) WHEN MATCHED AND c THEN DELETE WHEN NOT MATCHED THEN INSERT BY NAME`, &ast.Merge{
		Table: tableT, Source: tableU, Using: onlyA, Clauses: []ast.MergeClause{
			{Rows: ast.Matched, Condition: column("c"), Action: ast.MergeDelete},
			{Rows: ast.SourceOnly, Action: ast.MergeInsert, ByName: true},
		},
	}},
	{`ALTER TABLE t ALTER a TYPE INT USING b`, &ast.Alter{
		Kind: ast.TableObject, Name: nameT, Action: ast.SetType, Column: ident("a"), Type: types.Integer, Value: column("b"),
	}},
	{`CREATE SEQUENCE t START WITH -1 NO MINVALUE CYCLE`, &ast.CreateSequence{Name: nameT, Start: new(int64(-1)), Cycle: true}},
	{`ATTACH 'f' AS a (READ_ONLY)`, &ast.Attach{Path: "f", Name: ident("a"), Options: []ast.NamedExpr{{Name: ident("read_only"), Value: trueFlag}}}},
	{`COPY FROM DATABASE a TO b (SCHEMA)`, &ast.CopyDatabase{From: ident("a"), To: ident("b"), Schema: true}},
}

func TestStatements(t *testing.T) {
	for _, c := range statements {
		got := parseOne(t, c.sql)
		if clearPositions(reflect.ValueOf(got)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s\n got %+v\nwant %+v", c.sql, got, c.want)
		}
	}
}

func clearPositions(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[ast.At]():
		v.SetZero()
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		if !v.IsNil() {
			clearPositions(v.Elem())
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			clearPositions(v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			clearPositions(v.Index(i))
		}
	}
}

func TestParameterCount(t *testing.T) {
	statement := parseOne(t, `UPDATE t SET a = ? WHERE b IN (SELECT sum(c) OVER (ROWS ? PRECEDING) FROM range(?))`)
	if got := len(ast.Parameters(statement)); got != 3 {
		t.Errorf("got %d parameters, want 3", got)
	}
}
