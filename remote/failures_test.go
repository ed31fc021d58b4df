package remote_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/remote"
	"github.com/gsql/gsql/remote/internal/client"
)

func TestThrottlingAndBrokenConnectionsAreRetried(t *testing.T) {
	r, s := newRig(t, gsql.WithSetting("file_cache", "false")), newServer(t)
	half := func(_ http.Header, body []byte) int { return len(body) / 2 }
	faults := []hook{
		func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.WriteHeader(http.StatusTooManyRequests)
		},
		func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.WriteHeader(http.StatusServiceUnavailable)
		},
		func(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) },
		editing(half),
	}
	for _, name := range []string{"a.parquet", "a.csv"} {
		url := s.put(name, r.fileOf(name, numbers(10000), ""))
		for _, fault := range faults {
			var seen atomic.Int64
			s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
				if number := seen.Add(1); number != 3 && number < 7 {
					fault(w, request, serve)
				} else {
					serve(w, request)
				}
			})
			r.want(totals+url, totalsOf(10000))
		}
		var seen atomic.Int64
		s.intercept(withoutRanges(func(_ http.Header, body []byte) int { return min(int(seen.Add(1))*len(body)/3, len(body)) }))
		r.want(totals+url, totalsOf(10000))
		s.intercept(withoutRanges(half))
		r.fails(totals+url, "the connection ended before the last byte, after 6 attempts")
	}
}

func TestRetriesAreBounded(t *testing.T) {
	r, s := newRig(t), newServer(t)
	url := s.put("a.parquet", r.fileOf("a.parquet", numbers(rows), tenGroups))
	for status, want := range map[int]int64{http.StatusServiceUnavailable: 6, http.StatusForbidden: 1} {
		s.intercept(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { w.WriteHeader(status) })
		r.fails(totals+url, http.StatusText(status))
		if requests, _ := s.cost(); requests != want {
			t.Errorf("status %d was met %d times, want %d", status, requests, want)
		}
	}
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if s.requests.Load() == 1 {
			serve(w, request)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	if r.fails(totals+url, "502 Bad Gateway, after 6 attempts"); s.requests.Load() > 1+6*10 {
		t.Errorf("a scan made %d requests", s.requests.Load())
	}
}

func TestAStalledServerIsLeft(t *testing.T) {
	r, s := newRig(t), newServer(t)
	for _, name := range []string{"a.parquet", "a.csv"} {
		url := s.put(name, r.fileOf(name, numbers(rows), ""))
		s.intercept(nil)
		r.want("SELECT count(*) FROM "+url, "40000") // so that the next reads through a cached description
		ctx, cancel := context.WithCancel(t.Context())
		s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
			if strings.HasPrefix(request.Header.Get("Range"), "bytes=-") {
				serve(w, request)
				return
			}
			cancel()
			<-request.Context().Done()
		})
		started := time.Now()
		if _, _, err := r.ask(ctx, totals+url); !errors.Is(err, context.Canceled) || time.Since(started) > 20*time.Second {
			t.Errorf("%s: got %v after %v", name, err, time.Since(started))
		}
		s.intercept(nil)
		r.want(totals+url, totalsOf(rows))
	}
	s.intercept(func(_ http.ResponseWriter, request *http.Request, _ http.HandlerFunc) { <-request.Context().Done() })
	newRigWith(t, client.Options{Patience: 20 * time.Millisecond}).fails("FROM '"+s.URL+"/a.csv'", "after 6 attempts")
}

func TestAChangeInMidQueryIsAnError(t *testing.T) {
	r, s := newRig(t, gsql.WithSetting("file_cache", "false")), newServer(t)
	for _, name := range []string{"a.parquet", "a.csv"} {
		content := r.fileOf(name, numbers(10000), "")
		sameSize := bytes.Replace(content, []byte("a"), []byte("b"), 1)
		for _, change := range []func(){func() { s.put(name, sameSize) }, func() { s.put(name, content[:100]) }, func() { s.files.Delete("/" + name) }} {
			s.intercept(editing(func(_ http.Header, body []byte) int {
				change()
				return len(body)
			}))
			r.fails(totals+s.put(name, content), "changed while the statement was running")
		}
		s.intercept(withoutRanges(func(header http.Header, body []byte) int {
			if s.put(name, sameSize); bytes.Equal(body, content) {
				return len(body) / 2
			}
			return len(body)
		}))
		r.fails(totals+s.put(name, content), "changed while the statement was running")
	}
}

func TestAWebPageIsNotTakenForData(t *testing.T) {
	r, s := newRig(t), newServer(t)
	for _, page := range []string{"\n\n<!DOCTYPE html>\n<title>Sign in</title>\n", "<html lang=en>\n<p>a, b\n"} {
		r.fails("FROM "+s.put("a.csv", []byte(page)), "it is a web page")
		r.fails("FROM "+s.put("a.json", []byte(page)), "it is a web page")
	}
	r.want("FROM "+s.put("b.csv", []byte("page,n\n<html>,1\n")), "<html> 1")
}

func TestAConfinedEngineReachesNoURL(t *testing.T) {
	s := newServer(t)
	url := s.put("a.csv", []byte("x\n1\n"))
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	statements := []string{
		"FROM " + url, "FROM 's3://bucket/*.csv'", "COPY (SELECT 1) TO 's3://bucket/a.csv'", "CREATE SECRET (TYPE s3)",
		"COPY (SELECT 1 a, 2 b) TO 's3://bucket/a' (FORMAT csv, PARTITION_BY a)", "EXPORT DATABASE 's3://bucket/a'", "IMPORT DATABASE '" + s.URL + "'",
	}
	for _, each := range []struct {
		options []gsql.Option
		want    string
	}{
		{[]gsql.Option{remote.Enable(), gsql.WithoutFiles()}, "file access is confined"},
		{[]gsql.Option{gsql.WithFolders(t.TempDir()), remote.Enable()}, "file access is confined"},
		{nil, "URLs are not enabled"},
		{[]gsql.Option{remote.Enable()}, ""},
	} {
		engine, err := gsql.Open(each.options...)
		r := &rig{T: t, engine: engine}
		if r.must(err); s.requests.Load() > 0 {
			t.Errorf("%d requests were made", s.requests.Load())
		}
		for i := 0; i < len(statements) && each.want != ""; i++ {
			r.fails(statements[i], each.want)
		}
		if each.want == "" {
			r.want("FROM "+url, "1")
		}
		r.must(engine.Close())
	}
}

// Thrift, Brotli and vitess import net/http or net for parts that gsql never calls, so it is gsql's own packages that are checked.
func TestTheRootPackageHasNoNetworkClient(t *testing.T) {
	const module = "github.com/gsql/gsql"
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}} `, module).Output()
	if err != nil || !bytes.Contains(listed, []byte(module+"/catalog ")) {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listed)) {
		name, imports, _ := strings.Cut(line, " ")
		dials := strings.Contains(" "+imports, " net ") || strings.Contains(" "+imports, " net/http")
		if strings.Contains(name, "minio") || strings.HasPrefix(name, module+"/remote") || strings.HasPrefix(name, module) && dials {
			t.Errorf("the root package depends on %s, which can reach the network", name)
		}
	}
}
