package remote_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/remote/internal/client"
)

const password = "hunter2"

func (r *rig) wantNoPassword(text string) {
	if r.Helper(); strings.Contains(strings.ToLower(text), password) {
		r.Errorf("the password is shown in: %s", text)
	}
}

// watch keeps the last request, and serves it.
func (s *server) watch() *atomic.Pointer[http.Request] {
	last := new(atomic.Pointer[http.Request])
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		last.Store(request)
		serve(w, request)
	})
	return last
}

func TestCredentialsInURLsAreUsedButNeverShown(t *testing.T) {
	r, s := newRig(t), newServer(t)
	s.put("a.csv", []byte("x\n1\n"))
	s.put("bad.parquet", []byte("this is not Parquet"))
	last, host := s.watch(), strings.TrimPrefix(s.URL, "http://")
	for _, form := range []string{"'http://me:" + password + "@" + host + "/%s'", "'" + s.URL + "/%s?X-Amz-Signature=" + password + "&x=a.b/c'"} {
		url := fmt.Sprintf(form, "a.csv")
		r.want("SELECT a.x FROM "+url, "1")
		if _, given, _ := last.Load().BasicAuth(); given != password && last.Load().URL.Query().Get("X-Amz-Signature") != password {
			t.Errorf("%s was sent without its credentials", url)
		}
		r.want("SELECT filename FROM read_csv("+url+", filename = true)", s.URL+"/a.csv")
		r.wantNoPassword(r.run("EXPLAIN FROM "+url) + r.run("EXPLAIN ANALYZE FROM read_csv(["+url+", "+url+"])"))
		for _, sql := range []string{
			"FROM " + fmt.Sprintf(form, "none.csv"), "FROM " + fmt.Sprintf(form, "bad.parquet"), "FROM " + fmt.Sprintf(form, "%zz"),
			"SELECT y FROM " + url, "FROM read_csv(" + url + ", wrong = 1)", "FROM read_csv(" + url + ", types = {x: 'DATE'})",
			"SELECT 1 1 " + url, "FROM read_csv(1 " + url + ")", "FROM " + strings.TrimSuffix(url, "'"), "SELECT " + url + "::INT",
			"COPY (SELECT 1) TO " + url, "ATTACH " + url, "IMPORT DATABASE " + url, "EXPORT DATABASE " + url,
			"FROM " + strings.Replace(url, "http", "s3", 1), "FROM " + strings.Replace(url, "http", "ftp", 1),
			"FROM " + strings.Replace(url, host, "nowhere.invalid", 1), "FROM " + strings.Replace(url, "http", "https", 1),
		} {
			r.wantNoPassword(r.fails(sql, ""))
		}
	}
	r.wantNoPassword(r.fails("FROM 's3://AKIA:a/"+password+"@bucket/a.csv'", "cannot hold credentials"))
	r.wantNoPassword(r.fails("FROM '"+s.URL+"/none.csv?k="+password+"'", "404"))
}

func TestADatabaseStoresNoCredentials(t *testing.T) {
	folder, s := filepath.Join(t.TempDir(), "a.gsql"), newServer(t)
	r, plain := newRig(t, gsql.WithDatabase(folder)), s.put("a.csv", []byte("x\n1\n"))
	signed, withUser := "'"+s.URL+"/a.csv?sig="+password+"'", strings.Replace(plain, "//", "//me:"+password+"@", 1)
	for _, sql := range []string{
		"CREATE VIEW v AS FROM " + signed, "CREATE VIEW v AS SELECT (FROM read_csv([" + signed + "]))", "CREATE MACRO m() AS TABLE FROM " + signed,
		"CREATE VIEW v AS FROM read_csv(" + plain + " || '?token=' || '" + password + "')", "CREATE VIEW v AS FROM " + strings.ReplaceAll(signed, "'", `"`),
		"CREATE VIEW v AS FROM " + withUser, "CREATE VIEW v AS FROM read_csv([" + plain + ", " + withUser + "])",
		"CREATE MACRO m() AS " + withUser, "CREATE MACRO m(x) AS CASE WHEN x THEN " + plain + " ELSE " + signed + " END",
		"CREATE MACRO m(name) AS 'http://me:' || '" + password + "' || '@host/' || name", "CREATE MACRO m() AS concat(" + plain + ", '?token=', '" + password + "')",
		"CREATE MACRO m(url := " + withUser + ") AS TABLE FROM read_csv(url)", "CREATE MACRO m(a) AS a, (a, b) AS " + signed,
	} {
		r.wantNoPassword(r.fails(sql, "cannot store a URL with credentials"))
	}
	r.run("CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET '" + password + "'); SET VARIABLE url = " + signed)
	r.run("CREATE TEMP VIEW v1 AS FROM " + signed + "; CREATE VIEW v2 AS FROM read_csv(getvariable('url')); CREATE VIEW v3 AS FROM " + strings.Replace(plain, ".csv", ".csv?year=1", 1))
	r.run("CREATE TEMP MACRO m1() AS " + withUser + "; CREATE MACRO m2(token) AS " + plain + " || '?token=' || token")
	r.run("CREATE MACRO m3(url) AS CASE WHEN url LIKE 'http://%@%' THEN regexp_replace(url, 'http://[^@]*@', '') WHEN url = '' THEN 'http://host' ELSE 'me@host' END")
	r.want("SELECT count(*), m3('http://me@host') FROM read_csv(m1()), read_csv(m2('"+password+"'))", "1 host")
	r.run("CREATE TABLE t AS FROM read_csv(" + signed + ", filename = true); CHECKPOINT")
	r.run("CREATE TABLE named AS SELECT (FROM " + signed + ")")
	r.want("SELECT count(*) FROM v1, v2, v3, t", "1")
	r.run("EXPORT DATABASE '" + folder + "/../exported'")
	r.must(filepath.WalkDir(filepath.Dir(folder), func(path string, _ os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), password) {
			t.Errorf("%s has the password", path)
		}
		return err
	}))
}

func TestAnImportSendsItsFoldersQueryWithEachFile(t *testing.T) {
	r, s := newRig(t), newServer(t)
	for name, content := range map[string]string{
		"dump/schema.sql": "CREATE TABLE t (x INTEGER);", "dump/load.sql": "COPY t FROM 'elsewhere/t.csv' (FORMAT csv, header true);", "dump/t.csv": "x\n7\n",
		"broken/schema.sql": "CREATE", "dropping/schema.sql": "DROP TABLE t;",
	} {
		s.put(name, []byte(content))
	}
	const query = "?k=" + password + "&x=a/b"
	s.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if "?"+request.URL.RawQuery != query {
			t.Errorf("%s was asked for without the query", request.URL)
		}
		serve(w, request)
	})
	for _, folder := range []string{"/dump", "/dump/"} {
		r.want("DROP TABLE IF EXISTS t; IMPORT DATABASE '"+s.URL+folder+query+"'; FROM t", "7")
	}
	for folder, want := range map[string]string{"/broken": "syntax error", "/dropping": "only create and load", "/none": "404"} {
		r.wantNoPassword(r.fails("IMPORT DATABASE '"+s.URL+folder+query+"'", want))
	}
}

func TestAMistakeInASecretDoesNotShowIt(t *testing.T) {
	r := newRig(t)
	for sql, want := range map[string]string{
		"CREATE SECRET (TYPE s3, KEY_ID 'a' SECRET '%s')":                        "syntax error",
		"CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET 'x' '%s')":                   "",
		"CREATE SECRET (TYPE s3, KEY_ID 'a, SECRET '%s')":                        "syntax error",
		"CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET %s/x)":                       "name error",
		"CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET '%s'::INT)":                  "",
		"CREATE SECRET (TYPE s3, KEY_ID 'a', %s)":                                "takes only",
		"CREATE SECRET (TYPE s3, %[1]s, %[1]s)":                                  "",
		"CREATE SECRET (TYPE s3, SECRET '%s')":                                   "both KEY_ID and SECRET",
		"CREATE SECRET (TYPE s3, URL_STYLE '%s')":                                "vhost or path",
		"CREATE SECRET (TYPE s3, ENDPOINT 'me:%s@host')":                         "an S3 endpoint is",
		"CREATE SECRET (TYPE s3, PROVIDER credential_chain, CHAIN '%s')":         "CHAIN is some of",
		"CREATE SECRET (TYPE '%s')":                                              "needs TYPE s3",
		"CREATE SECRET (TYPE http, BEARER_TOKEN '%s')":                           "needs a SCOPE",
		"CREATE SECRET (TYPE http, BEARER_TOKEN '%s\n', SCOPE 'http://nowhere')": "does not allow",
		"CREATE PERSISTENT SECRET (TYPE s3, KEY_ID 'a', SECRET '%s')":            "PERSISTENT",
		"EXPLAIN CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET '%s')":               "EXPLAIN needs",
	} {
		r.wantNoPassword(r.fails(fmt.Sprintf(sql, password), want))
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	r, first, other := newRig(t), newServer(t), newServer(t)
	other.put("a.csv", []byte("x\n1\n"))
	first.put("a.csv", []byte("x\n2\n"))
	var atFirst atomic.Pointer[http.Request]
	first.intercept(func(w http.ResponseWriter, request *http.Request, serve http.HandlerFunc) {
		if atFirst.Store(request); request.URL.Query().Has("to") {
			http.Redirect(w, request, request.URL.Query().Get("to"), http.StatusFound)
		} else if request.URL.Path == "/loop.csv" {
			http.Redirect(w, request, "/loop.csv", http.StatusFound)
		} else {
			serve(w, request)
		}
	})
	atOther := other.watch()
	r.run("CREATE SECRET (TYPE http, BEARER_TOKEN ?, EXTRA_HTTP_HEADERS MAP {'X-Key': ?}, SCOPE ?)", password, password, first.URL)
	r.want("FROM '"+first.URL+"/b.csv?to=/a.csv'", "2")
	if header := atFirst.Load().Header; header.Get("Authorization") != "Bearer "+password || header.Get("X-Key") != password {
		t.Errorf("the host itself got %v", header)
	}
	withUser := strings.Replace(first.URL, "//", "//me:"+password+"@", 1)
	for _, start := range []string{first.URL, withUser} {
		r.want("FROM '"+start+"/b.csv?sig="+password+"&to="+other.URL+"/a.csv'", "1")
		if header := atOther.Load().Header; header.Get("Authorization") != "" || strings.Contains(fmt.Sprint(header), password) {
			t.Errorf("the other host got %v", header)
		}
	}
	r.run("CREATE OR REPLACE SECRET (TYPE http, BEARER_TOKEN ?, SCOPE ?)", password, other.URL[:len(other.URL)-1])
	if r.want("FROM '"+other.URL+"/a.csv'", "1"); atOther.Load().Header.Get("Authorization") != "" {
		t.Error("a scope covered a host whose name only starts with it")
	}
	r.fails("FROM '"+first.URL+"/loop.csv'", "more than 10 times")
	r.fails("FROM '"+first.URL+"/b.csv?to=file:///etc/passwd'", "less secure protocol")
	r.fails("FROM '"+first.URL+"/b.csv?to=http://169.254.169.254/'", "instance metadata service")

	other.cost()
	first.intercept(func(w http.ResponseWriter, request *http.Request, _ http.HandlerFunc) {
		http.Redirect(w, request, other.URL+"/a.csv", http.StatusTemporaryRedirect)
	})
	r.run("CREATE SECRET (TYPE s3, KEY_ID 'a', SECRET 'b', SESSION_TOKEN 'c', ENDPOINT ?)", first.URL)
	if r.fails("FROM 's3://bucket/a.csv'", "307"); other.requests.Load() > 0 || r.refusedDials() != "" {
		t.Errorf("the other host got %d requests, and these were dialled: %s", other.requests.Load(), r.refusedDials())
	}
}

func TestHTTPSIsVerifiedAndNotLeft(t *testing.T) {
	plain := newServer(t)
	plain.put("a.csv", []byte("x\n1\n"))
	secure := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/moved.csv" {
			http.Redirect(w, request, plain.URL+"/a.csv", http.StatusFound)
		} else {
			plain.serveFile(w, request)
		}
	}))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	if message := newRig(t).fails("FROM '"+secure.URL+"/a.csv'", "certificate"); strings.Contains(message, "attempts") {
		t.Errorf("it was retried: %s", message)
	}
	r := newRigWith(t, client.Options{TLS: secure.Client().Transport.(*http.Transport).TLSClientConfig})
	r.want("FROM '"+secure.URL+"/a.csv'", "1")
	if r.fails("FROM '"+secure.URL+"/moved.csv'", "less secure protocol"); plain.requests.Load() > 0 {
		t.Error("the redirect was followed")
	}
}

func TestWhereS3FindsItsCredentials(t *testing.T) {
	r, s := newRig(t), newServer(t)
	s.put("bucket/a.csv", []byte("x\n1\n"))
	last := s.watch()
	wantSigner := func(want string) {
		t.Helper()
		r.want("FROM 's3://bucket/a.csv'", "1")
		got := "nobody"
		if parts := strings.Split(strings.TrimPrefix(last.Load().Header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential="), "/"); len(parts) > 2 {
			got = strings.TrimSpace(parts[0] + " " + parts[2] + " " + last.Load().Header.Get("X-Amz-Security-Token"))
		}
		if got != want {
			t.Errorf("it was signed by %s, want %s", got, want)
		}
	}
	setFile := func(variable, content string) {
		path := filepath.Join(r.folder, variable)
		r.must(os.WriteFile(path, []byte(content), 0o600))
		t.Setenv(variable, path)
	}
	setFile("AWS_CONFIG_FILE", "[default]\nendpoint_url = "+s.URL+"\nregion = eu-west-1\n[profile work]\nregion = eu-north-1\n")
	wantSigner("nobody")
	setFile("AWS_SHARED_CREDENTIALS_FILE", "[default]\naws_access_key_id = old\naws_secret_access_key = x\n")
	wantSigner("old eu-west-1")
	setFile("AWS_SHARED_CREDENTIALS_FILE", "[default]\naws_access_key_id = rotated\naws_secret_access_key = x\n[work]\naws_access_key_id = work\naws_secret_access_key = x\n")
	wantSigner("rotated eu-west-1")
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	t.Setenv("AWS_PROFILE", "none")
	r.fails("FROM 's3://bucket/a.csv'", `no AWS profile "none"`)
	t.Setenv("AWS_PROFILE", "work")
	wantSigner("work eu-north-1")
	for name, text := range map[string]string{"AWS_ACCESS_KEY_ID": "env", "AWS_SECRET_ACCESS_KEY": "x", "AWS_SESSION_TOKEN": "token", "AWS_REGION": "us-west-2"} {
		t.Setenv(name, text)
	}
	wantSigner("env us-west-2 token")
	r.run("CREATE SECRET (TYPE S3, PROVIDER CREDENTIAL_CHAIN, PROFILE 'default')")
	wantSigner("rotated us-west-2")
	r.run("CREATE TEMPORARY SECRET near (TYPE s3, KEY_ID 'near', SECRET 'x', REGION 'ap-south-1', URL_STYLE 'path', USE_SSL false, SCOPE 's3://bucket/a')")
	r.run("CREATE SECRET far (TYPE s3, KEY_ID 'far', SECRET 'x', SCOPE ['s3://bucket/bb', 's3://elsewhere']); CREATE SECRET IF NOT EXISTS near (TYPE s3)")
	r.fails("CREATE SECRET NEAR (TYPE s3)", "already exists")
	wantSigner("near ap-south-1")
	r.run("CREATE OR REPLACE SECRET near (TYPE s3, SCOPE 's3://bucket')")
	wantSigner("nobody")
	r.run("DROP SECRET near; DROP SECRET IF EXISTS near; DROP TEMPORARY SECRET __default_s3")
	r.fails("DROP SECRET near", "does not exist")
	wantSigner("env us-west-2 token")
	setFile("AWS_SHARED_CREDENTIALS_FILE", "[default]\naws_secret_access_key "+password+"\n")
	r.wantNoPassword(r.fails("FROM 's3://bucket/a.csv'", "malformed"))
}

func TestTheMetadataServiceIsAskedOnlyByName(t *testing.T) {
	r, s, metadata := newRig(t), newServer(t), newServer(t)
	s.put("bucket/a.csv", []byte("x\n1\n"))
	const roles = "latest/meta-data/iam/security-credentials/"
	metadata.put("latest/api/token", []byte("token"))
	metadata.put(roles, []byte("role"))
	metadata.put(roles+"role", []byte(`{"Code": "Success", "AccessKeyId": "instance", "SecretAccessKey": "x", "Token": "y", "Expiration": "2100-01-01T00:00:00Z"}`))
	last := s.watch()
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	r.want("FROM 's3://bucket/a.csv'", "1")
	r.want("CREATE SECRET (TYPE s3, PROVIDER credential_chain); FROM 's3://bucket/a.csv'", "1")
	if metadata.requests.Load() > 0 || r.refusedDials() != "" {
		t.Errorf("the service got %d requests, and these were dialled: %s", metadata.requests.Load(), r.refusedDials())
	}
	r.want("CREATE OR REPLACE SECRET (TYPE s3, PROVIDER credential_chain, CHAIN 'env;instance'); FROM 's3://bucket/a.csv'", "1")
	if signed := last.Load().Header.Get("Authorization"); !strings.Contains(signed, "Credential=instance/") {
		t.Errorf("it was signed as %s", signed)
	}
}
