// Command host embeds gsql from another module, and has a -v flag of its own.
package main

import (
	"database/sql"
	"flag"
	"fmt"
	"log"

	_ "github.com/gsql/gsql"
)

var verbose = flag.Bool("v", false, "be verbose")

func main() {
	flag.Parse()
	db, err := sql.Open("gsql", "device=auto")
	if err != nil {
		log.Fatal(err)
	}
	var total int
	if err := db.QueryRow("SELECT sum(i) FROM range(101) t(i)").Scan(&total); err != nil {
		log.Fatal(err)
	}
	flags := 0
	flag.VisitAll(func(*flag.Flag) { flags++ })
	fmt.Println(total, *verbose, flags)
}
