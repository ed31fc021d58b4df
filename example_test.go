package gsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net/url"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	rows, err := engine.Query(ctx, "SELECT city, count(*) FROM 'examples/trips.csv' WHERE fare > ? GROUP BY city ORDER BY city", 30)
	check(err)
	defer func() { check(rows.Close()) }()
	for rows.Next() {
		var city string
		var trips int
		check(rows.Scan(&city, &trips))
		fmt.Println(city, trips)
	}
	check(rows.Err())
	// Output:
	// Accra 18
	// Lima 1
	// Oslo 19
	// Pune 54
}

func Example_databaseSQL() {
	db, err := sql.Open("gsql", "device=auto&threads=2")
	check(err)
	defer func() { check(db.Close()) }()

	statement, err := db.Prepare("SELECT sum(i) FROM range(?) t(i)")
	check(err)
	defer func() { check(statement.Close()) }()
	for _, size := range []int{11, 101} {
		var total int
		check(statement.QueryRow(size).Scan(&total))
		fmt.Println(total)
	}
	// Output:
	// 55
	// 5050
}

func ExampleInto() {
	db, err := sql.Open("gsql", "")
	check(err)
	defer func() { check(db.Close()) }()

	var (
		price gsql.Decimal
		day   time.Time
		sizes []int
		route struct {
			City  string
			Stops []int
		}
	)
	row := db.QueryRow("SELECT 12.50, DATE '2025-03-01', [1, 2, 3], {'city': 'Oslo', 'stops': [4, 5]}")
	check(row.Scan(&price, &day, gsql.Into(&sizes), gsql.Into(&route)))
	fmt.Println(price, day.Weekday(), sizes, route)
	// Output: 12.50 Saturday [1 2 3] {Oslo [4 5]}
}

func ExampleEngine_Appender() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	_, err = engine.Exec(ctx, "CREATE TABLE readings (sensor INTEGER, value DOUBLE)")
	check(err)
	appender, err := engine.Appender(ctx, "readings")
	check(err)
	for i := range 1000 {
		check(appender.Append(i%4, float64(i)/2))
	}
	check(appender.Flush(ctx))

	stats, err := engine.Exec(ctx, "DELETE FROM readings WHERE sensor = 0")
	check(err)
	fmt.Println(stats.Rows)
	// Output: 250
}

func ExampleEngine_Begin() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()
	_, err = engine.Exec(ctx, "CREATE TABLE stock AS SELECT 'fig' AS sku, 3 AS qty")
	check(err)

	tx, err := engine.Begin(ctx)
	check(err)
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	_, err = tx.Exec(ctx, "DELETE FROM stock WHERE sku = ?", "fig")
	check(err)
	_, err = tx.Exec(ctx, "INSERT INTO stock VALUES (?, ?)", "fig", 7)
	check(err)
	check(tx.Commit())

	stats, err := engine.Exec(ctx, "FROM stock WHERE qty = 7")
	check(err)
	fmt.Println(stats.Rows)
	// Output: 1
}

func ExampleEngine_Register() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	schema := arrow.NewSchema([]arrow.Field{{Name: "word", Type: arrow.BinaryTypes.String}}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	builder.Field(0).(*array.StringBuilder).AppendValues([]string{"pear", "fig"}, nil)
	reader, err := array.NewRecordReader(schema, []arrow.RecordBatch{builder.NewRecordBatch()})
	check(err)
	defer reader.Release()
	check(engine.Register(ctx, "words", reader))

	rows, err := engine.Query(ctx, "SELECT list(upper(word) ORDER BY word) FROM words")
	check(err)
	for rows.Next() {
		var words []string
		check(rows.Scan(&words))
		fmt.Println(words)
	}
	check(rows.Err())
	// Output: [FIG PEAR]
}

func ExampleWithStats() {
	engine, err := gsql.Open(gsql.WithStats(func(stats gsql.Stats) { fmt.Println(stats.Statement, stats.Rows) }))
	check(err)
	defer func() { check(engine.Close()) }()

	_, err = engine.Exec(context.Background(), "CREATE TABLE t AS FROM range(10); FROM t LIMIT 3")
	check(err)
	// Output:
	// CREATE 10
	// SELECT 3
}

func ExampleEngine_QueryArrow() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	reader, err := engine.QueryArrow(ctx, "SELECT i * i FROM range(5) t(i)")
	check(err)
	defer reader.Release()
	for reader.Next() {
		fmt.Println(reader.RecordBatch().Column(0).(*array.Int64).Int64Values())
	}
	check(reader.Err())
	// Output: [0 1 4 9 16]
}

func ExampleEngine_AppendArrow() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()
	_, err = engine.Exec(ctx, "CREATE TABLE squares (root INTEGER PRIMARY KEY, square BIGINT)")
	check(err)
	reader, err := engine.QueryArrow(ctx, "SELECT i * i AS square, i AS root FROM range(5) t(i)")
	check(err)
	defer reader.Release()

	inserted, err := engine.AppendArrow(ctx, "squares", reader)
	check(err)
	fmt.Println(inserted)
	// Output: 5
}

func ExampleEngine_RegisterFunction() {
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	check(engine.RegisterFunction("host", func(address string) (string, error) {
		parsed, err := url.Parse(address)
		if err != nil {
			return "", err
		}
		return parsed.Hostname(), nil
	}, gsql.Deterministic()))

	var host string
	check(engine.DB().QueryRow("SELECT host('https://example.org:8080/a')").Scan(&host))
	fmt.Println(host)
	// Output: example.org
}

// An option among the arguments applies to that call alone.
func ExampleOption() {
	ctx := context.Background()
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	stats, err := engine.Exec(ctx, "SELECT max(i) FROM range(?) t(i)", 1000, gsql.WithDevice(gsql.CPU), gsql.WithVerify())
	check(err)
	fmt.Println(stats.Devices, stats.Verified, stats.NotVerified)
	// Output: cpu false nothing ran on the GPU
}

func ExampleError() {
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	_, err = engine.Query(context.Background(), "SELECT 1\nFROM nowhere")
	if failure, ok := errors.AsType[*gsql.Error](err); ok {
		fmt.Println(failure.Kind, failure.Line, failure.Column)
	}
	// Output: name 2 6
}
