package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/gsql/gsql"
)

func (r *s3Rig) put(key, content string) {
	_, err := r.direct.PutObject(r.Context(), "test", key, strings.NewReader(content), int64(len(content)), "", "", minio.PutObjectOptions{})
	r.must(err)
}

// contents is each key under a prefix with its text, and then any upload that is not finished.
func (r *s3Rig) contents(prefix string) string {
	var lines []string
	for listed := range r.direct.ListObjectsIter(r.Context(), "test", minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if r.must(listed.Err); strings.HasSuffix(listed.Key, "/") {
			continue
		}
		body, _, _, err := r.direct.GetObject(r.Context(), "test", listed.Key, minio.GetObjectOptions{})
		r.must(err)
		text, err := io.ReadAll(io.LimitReader(body, 100))
		r.must(errors.Join(err, body.Close()))
		lines = append(lines, strings.TrimPrefix(listed.Key, prefix)+": "+strings.Join(strings.Fields(string(text)), " "))
	}
	unfinished, err := r.direct.ListMultipartUploads(r.Context(), "test", "", "", "", "", 100)
	r.must(err)
	for _, each := range unfinished.Uploads {
		lines = append(lines, "parts of "+each.Key)
	}
	return strings.Join(lines, "; ")
}

func (r *s3Rig) wantContents(prefix, want string) {
	r.Helper()
	if got := r.contents(prefix); got != want {
		r.Errorf("%s holds\n%s, want\n%s", prefix, got, want)
	}
}

// refuse fails the requests that a test picks.
func (r *s3Rig) refuse(status int, picks func(*http.Request) bool) {
	r.proxy.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if picks(request) {
			_, _ = io.Copy(io.Discard, request.Body)
			w.WriteHeader(status)
		} else {
			serve(w, request)
		}
	})
}

func isCompletion(request *http.Request) bool {
	return request.Method == http.MethodPost && request.URL.Query().Has("uploadId")
}

func TestEveryFormatGoesToS3AndBack(t *testing.T) {
	r := newS3Rig(t)
	for _, name := range []string{"a.parquet", "a.csv", "a b+é%2F#.csv.zst", "a.jsonl", "a.arrow", "a.xlsx"} {
		url := "'s3://test/formats/" + name + "'"
		r.want("COPY ("+numbers(2000)+") TO "+url+"; "+totals+url, totalsOf(2000))
	}
	r.want("COPY (SELECT 1 WHERE false) TO 's3://test/formats/empty.csv' (HEADER false); FROM read_csv('s3://test/formats/empty.csv', columns = {a: 'INT'})", "")
	r.run("CREATE TABLE t AS SELECT 7 x; EXPORT DATABASE 's3://test/exported' (FORMAT parquet); DROP TABLE t")
	r.want("IMPORT DATABASE 's3://test/exported'; FROM t", "7")
	r.fails("FROM 's3://test/formats/none.csv'", "no files match")
	r.fails("FROM 's3://no-such-bucket/a.csv'", "NoSuchBucket")
	r.run("CREATE SECRET (TYPE s3, KEY_ID ?, SECRET ?)", password, password)
	r.wantNoPassword(r.fails("FROM 's3://test/formats/a.csv'", "403 InvalidAccessKeyId"))
	r.fails("CREATE OR REPLACE SECRET (TYPE s3); COPY t TO 's3://test/formats/a.csv'", "no credentials were found")
}

func TestGlobsAndHiveFoldersInS3(t *testing.T) {
	r := newS3Rig(t)
	for i, key := range []string{"y=1/m=a/p.csv", "y=1/m=b%2Fc/p.csv", "y=2/m=a/p.csv", "y=2/m=a/q[1].csv", "y=2/_temporary/p.csv", "y=2/m=a/.p.csv", "_SUCCESS"} {
		r.put("hive/"+key, fmt.Sprintf("x\n%d\n", 1<<i))
	}
	r.put("hive.csv", "x\n1000\n")
	for path, want := range map[string]string{
		"hive": "15", "hive/": "15", "hive/**": "15", "hive/**/p.csv": "7", "hive/*/*/?.csv": "7", "hive/y=[2-3]/m=a/*": "12",
		"hive/y=2/m=a/q[1].csv": "8", "hive/y=2/_temporary/*": "16", "hiv*.csv": "1000",
	} {
		r.want("SELECT sum(x)::INT FROM read_csv(?)", want, "s3://test/"+path)
	}
	r.fails("FROM 's3://test/hive/*.csv'", "no files match")
	r.want("SELECT x, y, m, filename FROM read_csv('s3://test/hive', filename = true) WHERE m <> 'a'", "2 1 b/c s3://test/hive/y=1/m=b%2Fc/p.csv")

	r.proxy.intercept(editing(func(_ http.Header, body []byte) int {
		r.put("hive.csv", "x\n2000\n")
		return len(body)
	}))
	r.fails("SET file_cache = false; FROM 's3://test/hiv*.csv'", "changed while the statement was running")
}

func TestAFailedUploadLeavesTheOldObjectAndNoParts(t *testing.T) {
	r := newS3Rig(t)
	const threeParts = "SELECT range AS i, repeat('x', 990) AS text FROM range(18000)"
	upload := "COPY (" + threeParts + ") TO 's3://test/upload/a.csv'"
	r.put("upload/a.csv", "old")
	for _, picks := range []func(*http.Request) bool{isCompletion, func(request *http.Request) bool { return request.URL.Query().Get("partNumber") == "2" }} {
		r.refuse(http.StatusForbidden, picks)
		r.fails(upload, "403")
		r.wantContents("upload/", "a.csv: old")
	}
	ctx, cancel := context.WithCancel(t.Context())
	r.refuse(http.StatusServiceUnavailable, func(request *http.Request) bool {
		if request.URL.Query().Get("partNumber") != "2" {
			return false
		}
		cancel()
		return true
	})
	if _, _, err := r.ask(ctx, upload); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	r.proxy.intercept(nil)
	r.fails("COPY (SELECT *, CASE WHEN i = 17999 THEN error('too late') END FROM ("+threeParts+")) TO 's3://test/upload/a.csv'", "too late", gsql.WithBatchRows(1000))
	r.wantContents("upload/", "a.csv: old")

	// A part is throttled, and the answer to the completion is lost.
	var throttled, lost atomic.Bool
	r.proxy.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		switch {
		case request.Method == http.MethodPut && !throttled.Swap(true):
			w.WriteHeader(http.StatusServiceUnavailable)
		case isCompletion(request) && !lost.Swap(true):
			serve(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		case isCompletion(request):
			w.WriteHeader(http.StatusNotFound)
		default:
			serve(w, request)
		}
	})
	r.run(upload)
	r.want("SELECT count(*), sum(i)::BIGINT, min(length(text)) FROM 's3://test/upload/*.csv'", fmt.Sprint(18000, 18000*17999/2, 990))
}

func TestAFailedExportLeavesTheOldOneInS3(t *testing.T) {
	r := newS3Rig(t)
	const export = "EXPORT DATABASE 's3://test/backup'"
	r.run("CREATE TABLE a AS SELECT 1 x; CREATE TABLE b AS SELECT 2 y; " + export + "; UPDATE a SET x = 3")
	for _, name := range []string{"b.csv", "schema.sql"} {
		var refused atomic.Bool
		r.refuse(http.StatusForbidden, func(request *http.Request) bool {
			return isCompletion(request) && strings.HasSuffix(request.URL.Path, "backup/"+name) && !refused.Swap(true)
		})
		r.fails(export, "403")
		r.want("BEGIN; DROP TABLE a; DROP TABLE b; IMPORT DATABASE 's3://test/backup'; FROM a, b", "1 2")
		r.run("ROLLBACK")
	}
	r.proxy.intercept(nil)
	r.run(export)
	r.want("FROM 's3://test/backup/a.csv'", "3")
}

func TestPartitionsInS3(t *testing.T) {
	r := newS3Rig(t)
	write := func(values, mode string) string {
		return "COPY (FROM (VALUES " + values + ") t(k, x)) TO 's3://test/parts' (FORMAT csv, PARTITION_BY k" + mode + ")"
	}
	const old, next = "k=..%2Fb/data_0.csv: x 2; k=a/data_0.csv: x 1", "('a', 3), ('c', 4)"
	r.run(write("('a', 1), ('../b', 2)", ""))
	r.want("SELECT k, x FROM read_csv('s3://test/parts') ORDER BY x", "a 1; ../b 2")
	r.fails(write(next, ""), "not empty")
	r.fails(strings.Replace(write(next, ""), "parts", "parts/k=a/data_0.csv", 1), "a file has that name")
	for _, picks := range []func(*http.Request) bool{
		func(request *http.Request) bool {
			return request.Method == http.MethodPut && strings.Contains(request.URL.Path, "k=c")
		},
		func(request *http.Request) bool {
			return isCompletion(request) && strings.Contains(request.URL.Path, "k=c")
		},
		func(request *http.Request) bool { return request.Header.Get("X-Amz-Copy-Source") != "" },
		func(request *http.Request) bool {
			return request.Method == http.MethodDelete && request.URL.RawQuery == ""
		},
	} {
		r.refuse(http.StatusForbidden, picks)
		r.fails(write(next, ", OVERWRITE"), "403")
		r.wantContents("parts/", old)
	}
	r.proxy.intercept(nil)
	r.run(write(next, ", OVERWRITE"))
	r.wantContents("parts/", "k=a/data_0.csv: x 3; k=c/data_0.csv: x 4")
	r.run(write("('c', 5)", ", OVERWRITE_OR_IGNORE") + "; " + write("('a', 6)", ", APPEND"))
	r.want("SELECT k, x FROM read_csv('s3://test/parts') ORDER BY x", "a 3; c 5; a 6")
}
