package remote_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// This server gives two keys a page, and fails every third request for one.
func TestListingsArePagedAndResumed(t *testing.T) {
	r, s := newRig(t), newServer(t)
	const files = 21
	var keys []string
	for i := range files {
		keys = append(keys, fmt.Sprintf("t/%02d.csv", i))
		s.put("bucket/"+keys[i], fmt.Appendf(nil, "x\n%02d\n", i+10))
	}
	var lists atomic.Int64
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		query := request.URL.Query()
		if !query.Has("list-type") {
			serve(w, request)
			return
		}
		if lists.Add(1)%3 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var page []string
		var contents strings.Builder
		for _, key := range keys {
			if key > max(query.Get("continuation-token"), query.Get("start-after")) && len(page) < 2 {
				file, _ := s.files.Load("/bucket/" + key)
				fmt.Fprintf(&contents, "<Contents><Key>%s</Key><Size>5</Size><ETag>%s</ETag></Contents>", key, file.(servedFile).tag)
				page = append(page, key)
			}
		}
		last := page[len(page)-1]
		_, _ = fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>%s</ListBucketResult>",
			last != keys[files-1], last, &contents)
	})
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	r.want("SELECT count(*), sum(x)::INT FROM 's3://bucket/t/*.csv'", "21 420")
}

func TestABucketIsFoundInItsOwnRegion(t *testing.T) {
	r, s := newRig(t), newServer(t)
	r.fails("FROM 's3://bucket/a.csv'", "the tests stay on loopback")
	if got := r.refusedDials(); got != "bucket.s3.us-east-1.amazonaws.com:443" {
		t.Errorf("with no endpoint it would dial %s", got)
	}
	s.put("bucket/a.csv", []byte("x\n1\n"))
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if strings.Contains(request.Header.Get("Authorization"), "/eu-west-3/") {
			serve(w, request)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-3")
		w.WriteHeader(http.StatusMovedPermanently)
	})
	r.run("CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET 'b', ENDPOINT ?)", s.URL)
	for range 2 {
		r.want("FROM 's3://bucket/a.csv'", "1")
	}
	if s.requests.Load() != 3 {
		t.Errorf("it took %d requests, so the region was not remembered", s.requests.Load())
	}
}
