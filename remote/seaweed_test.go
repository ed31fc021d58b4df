package remote_test

import (
	"bufio"
	"cmp"
	"fmt"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// seaweed is the S3 server that all the tests share.
type seaweed struct{ endpoint, key, secret string }

// awaitSeaweed is nil if SeaweedFS is not installed.
var awaitSeaweed func() (seaweed, error)

// startSeaweed does not wait, so that the server gets ready while the other tests run. If GSQL_WEED is set, as in CI, it must start.
func startSeaweed() (stop func()) {
	if _, err := exec.LookPath("weed"); err != nil && os.Getenv("GSQL_WEED") == "" {
		return func() {}
	}
	// The server ends with the command's input, and so with this process, however that ends.
	command := exec.Command("../scripts/with-s3", "sh", "-c", `echo "$AWS_ENDPOINT_URL $AWS_ACCESS_KEY_ID $AWS_SECRET_ACCESS_KEY"; cat`)
	command.Stderr = os.Stderr
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := cmp.Or(inputErr, outputErr, command.Start()); err != nil {
		log.Fatal(err)
	}
	awaitSeaweed = sync.OnceValues(func() (s seaweed, err error) {
		_, err = fmt.Fscan(bufio.NewReader(output), &s.endpoint, &s.key, &s.secret)
		return s, err
	})
	return func() {
		_ = input.Close()
		_ = command.Wait() // the tests have reported whatever went wrong
	}
}

// s3Rig reaches SeaweedFS through a proxy that tests can make fail. They look at the bucket through direct.
type s3Rig struct {
	*rig
	proxy  *server
	direct *minio.Core
}

func newS3Rig(t *testing.T) *s3Rig {
	if awaitSeaweed == nil {
		t.Skip("SeaweedFS is not installed: put weed on the PATH, or set GSQL_WEED")
	}
	weed, err := awaitSeaweed()
	if err != nil {
		t.Fatalf("SeaweedFS did not start: %v", err)
	}
	r := &s3Rig{rig: newRig(t), proxy: &server{}}
	target, err := url.Parse(weed.endpoint)
	r.must(err)
	forward := &httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme, request.Out.URL.Host = target.Scheme, target.Host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	r.proxy.start(t, forward.ServeHTTP)
	t.Setenv("AWS_ENDPOINT_URL", r.proxy.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", weed.key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", weed.secret)
	r.direct, err = minio.NewCore(target.Host, &minio.Options{Creds: credentials.NewStaticV4(weed.key, weed.secret, ""), Region: "us-east-1"})
	r.must(err)
	return r
}
