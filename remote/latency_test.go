package remote_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
)

var (
	tpch  = flag.String("tpch", "", "a folder with TPC-H's tables as Parquet files, and its queries as queries.csv")
	delay = flag.Duration("delay", 30*time.Millisecond, "what the server adds to each request for them")
	tries = flag.Int("tries", 3, "of each query, of which the fastest counts")
)

var tpchTables = []string{"lineitem", "orders", "customer", "part", "partsupp", "supplier", "nation", "region"}

// Each query runs in a new engine with no connection open and nothing cached.
func TestTPCHOverASlowNetwork(t *testing.T) {
	if *tpch == "" {
		t.Skip("it needs -tpch")
	}
	s := newServer(t)
	for _, table := range tpchTables {
		content, err := os.ReadFile(filepath.Join(*tpch, table+".parquet"))
		if err != nil {
			t.Fatal(err)
		}
		s.put("tpch/"+table+".parquet", content)
	}
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		time.Sleep(*delay)
		serve(w, request)
	})
	timed := func(folder, query string) (answer string, took time.Duration) {
		r := newRig(t)
		for _, table := range tpchTables {
			r.run(fmt.Sprintf("CREATE VIEW %s AS FROM '%s/%[1]s.parquet'", table, folder), gsql.WithSetting("file_cache", "false"))
		}
		s.cost()
		started := time.Now()
		answer, took = r.run(query), time.Since(started)
		r.must(r.engine.Close())
		return answer, took
	}
	for number := 1; number <= 22; number++ {
		query := newRig(t).run("SELECT query FROM read_csv(?) WHERE query_nr = ?", filepath.Join(*tpch, "queries.csv"), number)
		local, remote := time.Hour, time.Hour
		for range *tries {
			want, here := timed(*tpch, query)
			got, there := timed("s3://tpch", query)
			if local, remote = min(local, here), min(remote, there); got != want || !strings.ContainsAny(got, "0123456789") {
				t.Fatalf("Q%d: got %.100s, want %.100s", number, got, want)
			}
		}
		requests, bytes := s.cost()
		t.Logf("Q%-2d local %4d ms, remote %4d ms, %3d requests, %3d MB", number, local.Milliseconds(), remote.Milliseconds(), requests, bytes/1e6)
		if remote > 2*local+time.Second/2 {
			t.Errorf("Q%d takes more than twice its local time and half a second", number)
		}
	}
}
