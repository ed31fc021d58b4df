package remote_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const rows, tenGroups = 40_000, "(ROW_GROUP_SIZE 4096)"

func TestEveryFormatIsReadFromEveryKindOfServer(t *testing.T) {
	r, s := newRig(t), newServer(t)
	without := func(names ...string) func(http.Header, []byte) int {
		return func(header http.Header, body []byte) int {
			for _, name := range names {
				header.Del(name)
			}
			return len(body)
		}
	}
	servers := map[string]hook{
		"ranges": nil, "no ETag": editing(without("ETag")), "no version": editing(without("ETag", "Last-Modified")),
		"no ranges": withoutRanges(whole), "no length": withoutRanges(without("Content-Length", "ETag", "Last-Modified")),
		"no ranges from the end": func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
			if strings.HasPrefix(request.Header.Get("Range"), "bytes=-") {
				request.Header.Del("Range")
			}
			serve(w, request)
		},
	}
	for name, count := range map[string]int{"a.parquet": 9000, "a.csv": 12000, "a.csv.gz": 5000, "a.jsonl": 5000, "a.arrow": 5000, "a.arrows": 5000, "a.xlsx": 1500, "tiny.csv": 3} {
		content := r.fileOf(name, numbers(count), "")
		for kind, behaviour := range servers {
			s.intercept(behaviour)
			url := s.put(strings.ReplaceAll(kind, " ", "-")+"/"+name, content)
			r.want(totals+url+" WHERE i >= (SELECT min(i) FROM "+url+")", totalsOf(count))
		}
	}
	s.intercept(nil)
	r.want("FROM read_csv("+s.put("empty.csv", nil)+", columns = {a: 'INT'})", "")
	r.want("SELECT y, sum(x)::INT FROM read_csv(["+s.put("y=1/a.csv", []byte("x\n5\n"))+", "+s.put("y=2/a.csv", []byte("x\n6\n"))+"]) GROUP BY y ORDER BY y", "1 5; 2 6")
	r.fails("FROM '"+s.URL+"/none.csv'", "404 Not Found")
	r.fails("FROM '"+s.URL+"/*.csv'", "give a list of URLs")
	r.fails("COPY (SELECT 1) TO '"+s.URL+"/a.csv'", "only s3:// can be written")
	r.fails("FROM 'ftp://127.0.0.1/a.csv'", "must start with http://")
	r.fails("ATTACH 's3://bucket/a.gsql'", "must be in a local folder")
}

func TestParquetFetchesOnlyWhatItNeeds(t *testing.T) {
	r, s := newRig(t, gsql.WithSetting("file_cache", "false")), newServer(t)
	content := r.fileOf("a.parquet", numbers(rows), tenGroups)
	url, size := s.put("a.parquet", content), int64(len(content))
	for _, each := range []struct {
		sql, want       string
		requests, bytes int64
	}{
		{"SELECT count(*) FROM " + url, fmt.Sprint(rows), 1, 0},
		{"SELECT sum(i)::BIGINT FROM " + url, fmt.Sprint(rows * (rows - 1) / 2), 11, size / 8},
		{"SELECT sum(length(a))::BIGINT FROM " + url, fmt.Sprint(32 * rows), 11, size / 2},
		{totals + url + " WHERE i < 10", totalsOf(10), 4, size / 8},
		{totals + url, totalsOf(rows), 11, size}, // the columns of a row group come as one
	} {
		r.want(each.sql, each.want)
		if requests, bytes := s.cost(); requests > each.requests || bytes > each.bytes+vfs.TailBytes {
			t.Errorf("%s took %d requests for %d of %d bytes", each.sql, requests, bytes, size)
		}
	}
	// The page of i that has the row is a seventh of the rows, and the other columns' pages overlap its ends.
	content = r.fileOf("b.parquet", numbers(3*rows), "(ROW_GROUP_SIZE 1000000)")
	r.want("SELECT a = md5('70000'), b = md5('-70000') FROM "+s.put("b.parquet", content)+" WHERE i = 70000", "true true")
	if requests, bytes := s.cost(); requests > 7 || bytes > int64(len(content))/5 {
		t.Errorf("a few pages of one row group took %d requests for %d of %d bytes", requests, bytes, len(content))
	}
}

// gathering answers some early requests, and then none until it has several.
func gathering(t *testing.T, early, atOnce int64) hook {
	enough := make(chan struct{})
	var seen atomic.Int64
	return func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if number := seen.Add(1) - early; number == atOnce {
			close(enough)
		} else if number > 0 {
			select {
			case <-enough:
			case <-time.After(10 * time.Second):
				t.Errorf("a request for %s waited alone", request.URL.Path)
			}
		}
		serve(w, request)
	}
}

func TestRangesAreFetchedInParallel(t *testing.T) {
	r, s := newRig(t, gsql.WithThreads(1)), newServer(t)
	for _, file := range []struct {
		name, options string
		early, atOnce int64
	}{{"a.parquet", tenGroups, 1, 8}, {"a.csv", "", 2, 2}} {
		url := s.put(file.name, r.fileOf(file.name, numbers(rows), file.options))
		s.intercept(gathering(t, file.early, file.atOnce))
		r.want(totals+url, totalsOf(rows))
	}
}

func TestAQueryAsksForAllItsFilesAtOnce(t *testing.T) {
	r, s := newRig(t), newServer(t)
	a, b, c := s.put("a.csv", []byte("a\n1\n")), s.put("b.csv", []byte("b\n2\n")), s.put("c.csv", []byte("c\n3\n"))
	r.run("CREATE VIEW v AS FROM " + c + " WHERE c::VARCHAR <> '" + s.URL + "/only-text'")
	s.cost()
	s.intercept(gathering(t, 0, 3))
	if r.want("FROM "+a+", read_csv("+b+"), v", "1 2 3"); s.requests.Load() != 3 {
		t.Errorf("it made %d requests", s.requests.Load())
	}
}

func TestAFileLargerThanTheBufferIsFetchedAboutOnce(t *testing.T) {
	s, writer := newServer(t), newRig(t)
	r := newRig(t, gsql.WithMemoryLimit(12<<20), gsql.WithThreads(2))
	for name, options := range map[string]string{"a.parquet": tenGroups, "a.csv": ""} {
		content := writer.fileOf(name, numbers(rows), options)
		r.want(totals+s.put(name, content), totalsOf(rows))
		if _, bytes := s.cost(); bytes > int64(len(content))*5/4 {
			t.Errorf("%s: fetched %d bytes of %d", name, bytes, len(content))
		}
	}
}

func TestTheFileCacheGoesByETag(t *testing.T) {
	r, s := newRig(t), newServer(t)
	for _, name := range []string{"a.parquet", "a.csv"} {
		url := s.put(name, r.fileOf(name, numbers(rows), ""))
		var statements sync.WaitGroup
		for range 2 {
			r.want(totals+url, totalsOf(rows))
		}
		s.cost()
		if r.want(totals+url, totalsOf(rows)); s.requests.Load() != 1 {
			t.Errorf("%s took %d requests when it was cached", name, s.requests.Load())
		}
		for range 3 { // a column that is not cached, through a description that is
			statements.Go(func() { r.want("SELECT max(j) FROM "+url, "6") })
		}
		statements.Wait()
		s.put(name, r.fileOf(name, numbers(rows-1), ""))
		r.want(totals+url, totalsOf(rows-1))
	}
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		w.Header().Set("ETag", `"same"`)
		http.ServeContent(w, request, "", time.Time{}, strings.NewReader("x\n"+request.URL.Query().Get("id")+"\n"))
	})
	for range 3 {
		r.want("FROM '"+s.URL+"/q.csv?id=1'", "1")
	}
	r.want("FROM '"+s.URL+"/q.csv?id=2'", "2")
}

func TestTheDeviceDecodesAndKeepsRemotePages(t *testing.T) {
	if _, err := exec.LookPath("g++"); err != nil {
		t.Skip("the simulator needs g++")
	}
	r, s := newRig(t), newServer(t)
	content := r.fileOf("a.parquet", numbers(rows), tenGroups)
	sql, onDevice := "SELECT max(i) FROM "+s.put("a.parquet", content), []any{gsql.WithDevice(gsql.Sim), gsql.WithoutFallback()}
	if plan := r.run("EXPLAIN ANALYZE "+sql, onDevice...); !strings.Contains(plan, "pages decoded") || strings.Contains(plan, "decoded on the CPU") {
		t.Errorf("the device did not decode it: %s", plan)
	}
	if requests, bytes := s.cost(); requests > 11 || bytes > int64(len(content))/8+vfs.TailBytes {
		t.Errorf("it took %d requests for %d of %d bytes", requests, bytes, len(content))
	}
	got, stats, err := r.ask(t.Context(), sql, onDevice...)
	if requests, _ := s.cost(); err != nil || got != fmt.Sprint(rows-1) || requests != 1 || stats.BytesToGPU > 4096 {
		t.Errorf("again: got %s and %v, with %d requests and %d bytes to the device", got, err, requests, stats.BytesToGPU)
	}
	s.put("a.parquet", r.fileOf("a.parquet", numbers(rows-1), tenGroups))
	r.want(sql, fmt.Sprint(rows-2), onDevice...)

	s.put("a.parquet", content)
	s.cost()
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		serve(w, request)
		s.put("a.parquet", content[1:])
	})
	r.fails(sql, "changed while the statement was running", onDevice...)
}
