package gsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow/array"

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

	_, err = engine.Exec(ctx, `
		CREATE TABLE trips (city VARCHAR, fare DECIMAL(6, 2));
		INSERT INTO trips VALUES ('Oslo', 12.50), ('Lima', 4.00), ('Oslo', 30.00), ('Lima', 11.25)`)
	check(err)

	rows, err := engine.Query(ctx, "SELECT city, sum(fare) FROM trips WHERE fare > ? GROUP BY city ORDER BY city", 10)
	check(err)
	defer func() { check(rows.Close()) }()
	for rows.Next() {
		var city string
		var total gsql.Decimal
		check(rows.Scan(&city, &total))
		fmt.Println(city, total)
	}
	check(rows.Err())
	// Output:
	// Lima 11.25
	// Oslo 42.50
}

func Example_databaseSQL() {
	db, err := sql.Open("gsql", "device=auto")
	check(err)
	defer func() { check(db.Close()) }()

	var total int
	check(db.QueryRow("SELECT sum(i) FROM range(?) t(i)", 101).Scan(&total))
	fmt.Println(total)
	// Output: 5050
}

func ExampleEngine_QueryArrow() {
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	reader, err := engine.QueryArrow(context.Background(), "SELECT i * i FROM range(5) t(i)")
	check(err)
	defer reader.Release()
	for reader.Next() {
		fmt.Println(reader.RecordBatch().Column(0).(*array.Int64).Int64Values())
	}
	check(reader.Err())
	// Output: [0 1 4 9 16]
}

// An option among the arguments applies to that call alone.
func ExampleOption() {
	engine, err := gsql.Open()
	check(err)
	defer func() { check(engine.Close()) }()

	stats, err := engine.Exec(context.Background(), "SELECT max(i) FROM range(?) t(i)", 1000, gsql.WithDevice(gsql.CPU), gsql.WithVerify())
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
