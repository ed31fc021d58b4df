package remote_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/remote/internal/client"
)

// TestMain hides the user's own account and proxy from the tests.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("AWS_CONFIG_FILE", os.DevNull)
	_ = os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	stop := startSeaweed()
	defer stop()
	m.Run()
}

// rig is an engine that can dial nothing but loopback.
type rig struct {
	*testing.T
	engine *gsql.Engine
	folder string

	mutex   sync.Mutex
	refused []string // the other addresses that it was asked to dial
}

func newRig(t *testing.T, options ...gsql.Option) *rig {
	return newRigWith(t, client.Options{}, options...)
}

func newRigWith(t *testing.T, own client.Options, options ...gsql.Option) *rig {
	r := &rig{T: t, folder: t.TempDir()}
	own.Dial, own.FirstWait = r.dial, time.Millisecond
	network := engine.WithNetwork(func() vfs.Network { return client.New(own) })
	var err error
	r.engine, err = gsql.Open(append([]gsql.Option{gsql.Option(network), gsql.WithDevice(gsql.CPU)}, options...)...)
	r.must(err)
	t.Cleanup(func() { r.must(r.engine.Close()) })
	return r
}

func (r *rig) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if strings.HasPrefix(address, "127.0.0.1:") {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.refused = append(r.refused, address)
	return nil, &net.DNSError{Err: "the tests stay on loopback", Name: address, IsNotFound: true}
}

func (r *rig) refusedDials() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return strings.Join(r.refused, " ")
}

func (r *rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// ask gives the values separated by spaces, and the rows by semicolons.
func (r *rig) ask(ctx context.Context, sql string, args ...any) (string, gsql.Stats, error) {
	rows, err := r.engine.Query(ctx, sql, args...)
	if err != nil {
		return "", gsql.Stats{}, err
	}
	var lines []string
	for rows.Next() {
		values := make([]any, len(rows.Columns()))
		pointers := make([]any, len(values))
		for i := range values {
			pointers[i] = &values[i]
		}
		r.must(rows.Scan(pointers...))
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(values...)))
	}
	err = errors.Join(rows.Err(), rows.Close())
	return strings.Join(lines, "; "), rows.Stats(), err
}

func (r *rig) run(sql string, args ...any) string {
	r.Helper()
	got, _, err := r.ask(r.Context(), sql, args...)
	r.must(err)
	return got
}

func (r *rig) want(sql, want string, args ...any) {
	r.Helper()
	if got := r.run(sql, args...); got != want {
		r.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// fails returns the message and the hint.
func (r *rig) fails(sql, want string, args ...any) string {
	r.Helper()
	got, _, err := r.ask(r.Context(), sql, args...)
	failure, ok := errors.AsType[*gsql.Error](err)
	if !ok {
		r.Errorf("%s: got %q, want an error with %q", sql, got, want)
		return ""
	}
	if !strings.Contains(failure.Message, want) {
		r.Errorf("%s: got the error %q, want one with %q", sql, failure.Message, want)
	}
	return fmt.Sprint(failure.Message, " ", failure.Hint, " ", errors.Unwrap(failure))
}

// fileOf is a query's rows in the format that the name asks for.
func (r *rig) fileOf(name, query, options string) []byte {
	r.Helper()
	path := filepath.Join(r.folder, name)
	r.run("COPY (" + query + ") TO '" + path + "' " + options)
	content, err := os.ReadFile(path)
	r.must(err)
	return content
}

// numbers is rows that hardly compress, and whose sums are known.
func numbers(rows int) string {
	return fmt.Sprintf("SELECT range AS i, md5(range::VARCHAR) AS a, range %% 7 AS j, md5((-range)::VARCHAR) AS b FROM range(%d)", rows)
}

const totals = "SELECT count(*), sum(i)::BIGINT, sum(length(a) + length(b))::BIGINT FROM "

func totalsOf(rows int) string { return fmt.Sprint(rows, rows*(rows-1)/2, 64*rows) }

// server serves files with ranges and ETags, and counts what it sends.
type server struct {
	*httptest.Server
	files           sync.Map // of servedFile, by path
	hook            atomic.Pointer[hook]
	requests, bytes atomic.Int64
}

// hook answers in the server's place, and may call on it.
type hook func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc)

func newServer(t *testing.T) *server {
	s := &server{}
	s.start(t, s.serveFile)
	return s
}

func (s *server) start(t *testing.T, serve http.HandlerFunc) {
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.requests.Add(1)
		if first := s.hook.Load(); first != nil && *first != nil {
			(*first)(countingWriter{w, &s.bytes}, request, serve)
		} else {
			serve(countingWriter{w, &s.bytes}, request)
		}
	}))
	t.Cleanup(s.Close)
}

func (s *server) intercept(first hook) { s.hook.Store(&first) }

type servedFile struct {
	content []byte
	tag     string
}

// put returns the file's URL, in quotes.
func (s *server) put(path string, content []byte) string {
	s.files.Store("/"+path, servedFile{content, fmt.Sprintf(`"%x"`, sha256.Sum256(content))})
	return "'" + s.URL + "/" + path + "'"
}

func (s *server) serveFile(w http.ResponseWriter, request *http.Request) {
	found, ok := s.files.Load(request.URL.Path)
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("ETag", found.(servedFile).tag)
	http.ServeContent(w, request, "", time.Unix(1e9, 0), bytes.NewReader(found.(servedFile).content))
}

// cost is the requests and the bytes since it was last called.
func (s *server) cost() (requests, bytes int64) { return s.requests.Swap(0), s.bytes.Swap(0) }

type countingWriter struct {
	http.ResponseWriter
	count *atomic.Int64
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.count.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}

func (w countingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// editing changes an answer's headers, or sends only some of its body and then breaks the connection.
func editing(edit func(header http.Header, body []byte) (sent int)) hook {
	return func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		recorded := httptest.NewRecorder()
		serve(recorded, request)
		body := recorded.Body.Bytes()
		sent := edit(recorded.Header(), body)
		for name, values := range recorded.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(recorded.Code)
		if _, _ = w.Write(body[:sent]); sent < len(body) {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
	}
}

// withoutRanges is a hook for a server that gives only whole files.
func withoutRanges(edit func(header http.Header, body []byte) (sent int)) hook {
	return func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		request.Header.Del("Range")
		editing(func(header http.Header, body []byte) int {
			header.Del("Accept-Ranges")
			return edit(header, body)
		})(w, request, serve)
	}
}

func whole(_ http.Header, body []byte) int { return len(body) }
