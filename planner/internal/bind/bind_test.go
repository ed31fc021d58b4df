package bind

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser"
	"github.com/gsql/gsql/planner/internal/build"
	checks "github.com/gsql/gsql/planner/internal/tree"
)

// emptyTable has columns and nothing else that binding asks for.
type emptyTable struct {
	plan.Source
	fields []types.Field
}

func (t emptyTable) Schema() []types.Field { return t.fields }

func (emptyTable) Rows() (int64, bool) { return 0, true }

func (emptyTable) Segments() *plan.Segments { return &plan.Segments{InMemory: true} }

func (emptyTable) Stats(int) plan.Stats { return plan.Stats{} }

func (emptyTable) Bounds(int) plan.Stats { return plan.Stats{} }

func (t emptyTable) WithRowID() plan.Source {
	return emptyTable{fields: append(slices.Clip(t.fields), types.Field{Name: "rowid", Type: types.BigInt})}
}

// testCatalog has one schema, whose name is empty.
type testCatalog struct {
	statement.Catalog
	relations []*schema.Relation
}

func (c testCatalog) Relations() []*schema.Relation { return c.relations }

func (c testCatalog) Within(schema.Name) statement.Catalog { return c }

func (testCatalog) LookupObject(schema.Kind, ...string) *schema.Object { return nil }

func (testCatalog) SearchPath() []schema.Name { return []schema.Name{{}} }

func (testCatalog) Objects(schema.Kind) []*schema.Object { return nil }

func (testCatalog) Place(_ bool, path ...string) (schema.Name, error) {
	if len(path) > 1 && path[0] != "" {
		return schema.Name{}, sqlerr.New(sqlerr.Name, "schema %q does not exist", path[0])
	}
	return schema.Name{Name: path[len(path)-1]}, nil
}

func (c testCatalog) Lookup(path ...string) *schema.Relation {
	name, _ := c.Place(false, path...)
	if i := slices.IndexFunc(c.relations, func(r *schema.Relation) bool { return strings.EqualFold(r.Name, name.Name) }); i >= 0 {
		return c.relations[i]
	}
	return nil
}

func (testCatalog) Read(files schema.Files) (plan.Source, error) {
	return nil, sqlerr.New(sqlerr.File, "no file %s", files.Paths[0])
}

// foldsToOne stands in for an executor, which the planner may not import.
type foldsToOne struct{ plan.Evaluator }

func (foldsToOne) Err() error { return nil }

func (foldsToOne) Constant(e *expr.Expr) (value.Value, error) {
	one := value.Int(e.Type, 1)
	one.Float, one.Interval.Days = 1, 1
	return one, nil
}

func testTable(name, columns string) *schema.Relation {
	created, _ := bindText("CREATE TABLE "+name+" ("+columns+")", statement.Context{Catalog: testCatalog{}, Evaluator: foldsToOne{}})
	definition := created.(*statement.Create).Definition
	return &schema.Relation{Definition: definition, Table: emptyTable{fields: definition.Fields()}}
}

func testContext() statement.Context {
	return statement.Context{Session: &statement.Session{}, Getenv: os.Getenv, Settings: settings.Default(), Parse: parser.Parse, Evaluator: foldsToOne{}, Catalog: testCatalog{relations: []*schema.Relation{
		testTable("trips", "id bigint, city varchar, fare decimal(8,2), miles double, day date"),
		testTable("cities", "city varchar, people integer"),
		{Definition: schema.Definition{Name: "stale", Query: "SELECT gone FROM trips"}},
		{Definition: schema.Definition{Name: "loop", Query: "FROM loop"}},
	}}}
}

func bindText(sql string, context statement.Context) (statement.Statement, error) {
	parsed, err := parser.Parse(sql)
	if err != nil || len(parsed) != 1 {
		return nil, fmt.Errorf("not one statement: %w", err)
	}
	return Statement(parsed[0], context)
}

func mustBind(t *testing.T, sql string, context statement.Context) *plan.Query {
	t.Helper()
	bound, err := bindText(sql, context)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	if err := checks.Validate(bound.Plan()); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return bound.Plan()
}

func TestErrors(t *testing.T) {
	// ^ marks the position.
	for _, c := range []struct {
		sql           string
		kind          sqlerr.Kind
		message, hint string
	}{
		{"SELECT ^fair FROM trips", sqlerr.Name, `column "fair" does not exist`, `"fare"`},
		{"SELECT ^t.ctiy FROM trips t", sqlerr.Name, `table "t" has no column "ctiy"`, `"city"`},
		{"SELECT ^trip.id FROM trips", sqlerr.Name, `table "trip" is not in FROM`, `"trips"`},
		{"SELECT * FROM ^tirps", sqlerr.Name, `table "tirps" does not exist`, `"trips"`},
		{"SELECT * FROM ^other.trips", sqlerr.Name, `schema "other"`, ""},
		{"SELECT ^city FROM trips, cities", sqlerr.Name, "ambiguous", "trips.city or cities.city"},
		{"SELECT ^lenght(city) FROM trips", sqlerr.Name, `function "lenght"`, `"length"`},
		{"SELECT * FROM ^read_cvs('a')", sqlerr.Name, "table function", `"read_csv"`},
		{"SELECT * EXCLUDE (^mile) FROM trips", sqlerr.Name, "EXCLUDE", `"miles"`},
		{"SELECT ^date_trunc('mnth', day) FROM trips", sqlerr.Name, "not a part of a date", `"month"`},
		{"SELECT * FROM trips JOIN cities USING (^id)", sqlerr.Name, "right side", ""},
		{"SELECT id FROM trips ORDER BY ^2", sqlerr.Name, "out of range", ""},
		{"SELECT rank() OVER ^w FROM trips", sqlerr.Name, `window "w"`, ""},
		{"SELECT 1 FROM ^stale", sqlerr.Name, `column "gone"`, ""},
		{"SELECT 1 FROM ^loop", sqlerr.Name, "in terms of itself", ""},
		{"INSERT INTO trips (id, ^fares) VALUES (1, 2)", sqlerr.Name, `no column "fares"`, `"fare"`},
		{"CREATE TABLE ^trips (a INTEGER)", sqlerr.Name, "already exists", "OR REPLACE"},
		{"SELECT ^upper(id) FROM trips", sqlerr.Type, "upper does not take (BIGINT)", "upper(VARCHAR)"},
		{"SELECT 1 FROM trips WHERE day ^< id", sqlerr.Type, "cannot compare DATE with BIGINT", "CAST"},
		{"SELECT ^CASE WHEN true THEN id ELSE city END FROM trips", sqlerr.Type, "cannot mix BIGINT and VARCHAR", ""},
		{"SELECT city, 1 + ^fare FROM trips GROUP BY city", sqlerr.Type, `"fare" must be in GROUP BY`, "any_value(fare)"},
		{"SELECT 1 FROM trips WHERE ^sum(id) > 1", sqlerr.Type, "cannot stand in WHERE", ""},
		{"SELECT sum(^max(id)) FROM trips", sqlerr.Type, "arguments of an aggregate", ""},
		{"SELECT 1 FROM trips GROUP BY ^rank() OVER ()", sqlerr.Type, "cannot stand in GROUP BY", ""},
		{"SELECT ^lag(id) FROM trips", sqlerr.Type, "needs OVER", ""},
		{"SELECT ^abs(DISTINCT id) FROM trips", sqlerr.Type, "scalar function", ""},
		{"SELECT 1 ^UNION SELECT 1, 2", sqlerr.Type, "1 columns on its left and 2", ""},
		{"UPDATE trips SET day = ^id", sqlerr.Type, "cannot cast BIGINT to DATE", ""},
		{"SELECT ^arg_min(id, fare ORDER BY id) OVER (ROWS 1 PRECEDING) FROM trips", sqlerr.Unsupported, "whole partition", ""},
		{"SELECT ^?", sqlerr.Usage, "parameter 1", ""},
		{"FROM ^'a.csv'", sqlerr.File, "no file a.csv", ""},
	} {
		_, err := bindText(strings.Replace(c.sql, "^", "", 1), testContext())
		got, ok := errors.AsType[*sqlerr.Error](err)
		if !ok {
			t.Errorf("%s: got %v", c.sql, err)
			continue
		}
		at := sqlerr.Pos(strings.Index(c.sql, "^") + 1)
		if got.Kind != c.kind || got.Pos != at || !strings.Contains(got.Message, c.message) || !strings.Contains(got.Hint, c.hint) {
			t.Errorf("%s: got %+v, want a %s error at %d", c.sql, *got, c.kind, at)
		}
	}
}

func TestExpansionIsCapped(t *testing.T) {
	var aliases, ctes strings.Builder
	for i := range 40 {
		fmt.Fprintf(&aliases, ", a%d + a%[1]d AS a%d", i, i+1)
		fmt.Fprintf(&ctes, ", c%d AS (SELECT x.a FROM c%d x, c%[2]d y)", i+1, i)
	}
	for _, sql := range []string{
		"SELECT " + strings.Repeat("nullif(", 40) + "id" + strings.Repeat(", 1)", 40) + " FROM trips",
		"SELECT id AS a0" + aliases.String() + " FROM trips",
		"SELECT (WITH c0 AS (SELECT id AS a)" + ctes.String() + " FROM c40) FROM trips",
	} {
		if _, err := bindText(sql, testContext()); !sqlerr.Is(err, sqlerr.Resource) {
			t.Errorf("%.40s: got %v", sql, err)
		}
	}
}

// outline lists a plan's operators, parents first, with each one's tie-break columns.
func outline(query *plan.Query) string {
	var parts []string
	query.Walk(func(node plan.Node) {
		part := checks.Name(node)
		var ties []plan.SortKey
		switch node := node.(type) {
		case *plan.Project:
			return
		case *plan.Sort:
			ties = node.TieBreak
		case *plan.Window:
			ties = node.TieBreak
		case *plan.Join:
			if node.Dependent {
				part = "Dependent" + part
			}
		}
		for _, tie := range ties {
			input := (*node.Inputs()[0]).Output()
			part += "+" + input[plan.Position(input, tie.Column)].Name
		}
		parts = append(parts, part)
	})
	return strings.Join(parts, " ")
}

func TestShapes(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT id FROM trips ORDER BY city":                                                          "Sort Scan",
		"SELECT id, people FROM trips JOIN cities USING (city) ORDER BY fare":                         "Sort+id+people Join Scan Scan",
		"SELECT city, day, sum(fare) AS s FROM trips GROUP BY ALL ORDER BY s":                         "Sort+city+day Aggregate Scan",
		"SELECT city, sum(fare) FROM trips GROUP BY city ORDER BY city":                               "Sort Aggregate Scan",
		"SELECT id, rank() OVER (ORDER BY fare) FROM trips, cities":                                   "Window Join Scan Scan",
		"SELECT id, row_number() OVER (ORDER BY fare) FROM trips, cities":                             "Window+id Join Scan Scan",
		"SELECT rank() OVER w, sum(id) OVER w, lag(id) OVER () FROM trips WINDOW w AS (ORDER BY day)": "Window Window Scan",
		"SELECT city, count(DISTINCT day), count(*) FROM trips GROUP BY city":                         "Aggregate Aggregate Scan",
		"SELECT count(DISTINCT day), sum(miles) FROM trips":                                           "Scan Aggregate Union CTEScan Aggregate CTEScan",
		"SELECT city, sum(fare) FROM trips GROUP BY ROLLUP (city)":                                    "Aggregate Scan Union Aggregate CTEScan CTEScan",
		"SELECT id FROM trips WHERE city IN (SELECT city FROM cities)":                                "Filter Sort Join Window Scan Scan",
		"SELECT count(*) FROM trips WHERE city IN (SELECT city FROM cities)":                          "Aggregate Filter Join Scan Scan",
		"SELECT id FROM trips WHERE city IN (SELECT city FROM cities) ORDER BY fare":                  "Sort+row_number Filter Join Window Scan Scan",
		"SELECT id FROM trips WHERE city NOT IN (SELECT city FROM cities)":                            "Scan Filter Sort Join Join Window Scan CTEScan Aggregate CTEScan",
		"SELECT (SELECT max(people) FROM cities c WHERE c.city = t.city) FROM trips t":                "Sort DependentJoin Window Scan Aggregate Filter Scan",
		"WITH unread AS (FROM cities), c AS (FROM trips) FROM c, c d":                                 "Scan Join CTEScan CTEScan",
	} {
		if got := outline(mustBind(t, sql, testContext())); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestSettleOrder(t *testing.T) {
	context := testContext()
	context.SettleOrder = true
	for sql, want := range map[string]string{
		"SELECT id FROM trips LIMIT 1":                 "Limit Scan",
		"SELECT id FROM trips, cities LIMIT 2":         "Limit Sort Join Scan Scan",
		"SELECT string_agg(people) FROM trips, cities": "Aggregate Sort Join Scan Scan",
	} {
		if got := outline(mustBind(t, sql, context)); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestWhatVerificationMayExpect(t *testing.T) {
	query := mustBind(t, "WITH c AS (SELECT ln(miles) AS l, id FROM trips) SELECT sum(l), stddev(id) FROM c GROUP BY id", testContext())
	if query.Ordered || query.Volatile || !slices.Equal(query.Approximate, []bool{true, false}) {
		t.Errorf("got %+v", query)
	}
	if query = mustBind(t, "SELECT id FROM trips WHERE random() < 0.5", testContext()); !query.Ordered || !query.Volatile {
		t.Errorf("got %+v", query)
	}
}

func TestParametersAdapt(t *testing.T) {
	context := testContext()
	context.Parameters = []value.Value{value.Varchar("2020-01-01"), value.Null(types.Varchar), value.Int(types.BigInt, 3)}
	query := mustBind(t, "SELECT coalesce(day, $1), fare + $2, $3 FROM trips LIMIT $3", context)
	got := build.Each(query.Root.Output(), func(c plan.Column) string { return c.Type.String() })
	if want := []string{"DATE", "DECIMAL(13,2)", "BIGINT"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// illTyped finds an expression that an executor could not run.
func illTyped(e *expr.Expr) bool {
	if strings.Contains(e.Type.String(), "NULL") {
		return true
	}
	if e.Op != expr.Call {
		return false
	}
	declared := e.Func
	return declared == nil || len(declared.Signatures) > 0 && !slices.ContainsFunc(declared.Signatures, func(s function.Signature) bool {
		return s.Result.Equal(e.Type) && (s.Variadic || slices.EqualFunc(s.Args, e.Args, func(t types.Type, arg *expr.Expr) bool { return t.Equal(arg.Type) }))
	})
}

// Each form of each function, with typed arguments and with bare NULLs, is either refused or well typed.
func TestEveryFormLowersToCoreFunctions(t *testing.T) {
	families := map[string]string{
		"any": "city", "number": "0.5", "integral": "id", "list": "[id]", "varchar": "'day'",
		"map": "MAP {id: city}", "struct": "{'a': id}", "lambda": "lambda x, y: x + y", "enum": "city::ENUM('a', 'b')",
	}
	for _, entry := range Functions() {
		name, bindsOnce := entry.Names[len(entry.Names)-1], false
		if entry.Category == "Table functions" || entry.Category == "The catalog" {
			continue
		}
		for _, signature := range entry.Signatures {
			parameters := strings.Fields(strings.TrimSuffix(string(signature), "..."))
			for null := -1; null < len(parameters); null++ {
				args := build.Each(parameters, func(parameter string) string {
					if sample, ok := families[parameter]; ok {
						return sample
					}
					return "CAST('1' AS " + parameter + ")"
				})
				if null >= 0 {
					args[null] = "NULL"
				}
				call := fmt.Sprintf(`"%s"(%s)`, name, strings.Join(args, ", "))
				numeric := strings.NewReplacer("city", "fare", "'day'", "'UTC'").Replace(call)
				for _, call := range []string{call, numeric, strings.ReplaceAll(call, "'day'", "'sum'"), strings.ReplaceAll(call, "'day'", "'threads'"), strings.Replace(call, "{'a'", "{'b'", 1), call + " OVER (ORDER BY id)", numeric + " OVER (ORDER BY id)", call + " OVER ()"} {
					bound, err := bindText("SELECT "+call+" FROM trips", testContext())
					if err != nil {
						continue
					}
					bindsOnce = true
					if err := checks.Validate(bound.Plan()); err != nil {
						t.Errorf("%s: %v", call, err)
					}
					bound.Plan().Walk(func(node plan.Node) {
						if checks.AnyExpr(node, func(e *expr.Expr) bool { return e.Any(illTyped) }) {
							t.Errorf("%s is ill typed", call)
						}
					})
				}
			}
		}
		if !bindsOnce {
			t.Errorf("no form of %s binds", name)
		}
	}
}

// Binding goes on after an error, so every broken query must still end in an error or a valid plan.
func TestDamagedStatements(t *testing.T) {
	for _, sql := range []string{
		"WITH RECURSIVE r ( n , m ) AS ( SELECT 1 , 2 UNION SELECT n + 1 , m FROM r WHERE n < 3 ) SELECT DISTINCT ON ( 1 ) r.* , unnest( [ n ] ) FROM r ORDER BY m LIMIT 1",
		"SELECT city , grouping( city ) , median( fare ) , count( DISTINCT day ) FILTER ( WHERE id > 1 ) FROM trips FULL JOIN cities USING ( city ) GROUP BY CUBE ( city , 1 ) HAVING sum( id ) > ALL ( SELECT people FROM cities )",
		"SELECT ntile( 2 ) OVER w , avg( fare ) OVER ( w RANGE 1 PRECEDING ) AS a , ( id , city ) IN ( SELECT people , city FROM cities ) FROM trips , unnest( [ id ] ) u WINDOW w AS ( ORDER BY day ) QUALIFY a > 1",
		"SELECT * EXCLUDE ( city ) FROM cities EXCEPT ALL VALUES ( 1 ) , ( ( SELECT id FROM trips ) ) UNION BY NAME FROM range( 3 ) ORDER BY 1",
		"UPDATE trips SET fare = people , day = DEFAULT FROM cities WHERE trips.city = cities.city AND EXISTS ( FROM cities c WHERE c.people = id )",
		"INSERT INTO trips ( id , day ) VALUES ( 1 , DEFAULT ) , ( 2 , NULL )",
		"MERGE INTO trips USING cities c USING ( city ) WHEN MATCHED AND people > 1 THEN UPDATE SET id = people WHEN NOT MATCHED THEN INSERT ( id , city ) VALUES ( people , DEFAULT ) WHEN NOT MATCHED BY SOURCE THEN DELETE RETURNING merge_action , *",
		"DELETE FROM trips USING cities WHERE people = id RETURNING rowid , fare",
		"ALTER TABLE trips ALTER id TYPE DOUBLE USING id / 2",
		"ALTER TABLE trips ADD twice AS ( id * 2 ) CHECK ( twice > fare )",
		"SUMMARIZE SELECT id , day , round( fare , 1 ) FROM trips",
	} {
		mustBind(t, sql, testContext())
		words := strings.Fields(sql)
		for i := range words {
			for _, replacement := range []string{"", "nothing", "NULL", "city", "9", "'x'", "[]", "sum(id)", "(SELECT 1, 2)", "*"} {
				damaged := strings.Join(slices.Replace(slices.Clone(words), i, i+1, replacement), " ")
				if bound, err := bindText(damaged, testContext()); err == nil && bound.Plan() != nil {
					if err := checks.Validate(bound.Plan()); err != nil {
						t.Errorf("%s: %v", damaged, err)
					}
				}
			}
		}
	}
}
