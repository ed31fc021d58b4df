package credential

import "testing"

func TestMask(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE SECRET s (TYPE s3, KEY_ID 'é', SECRET 'b c'); SELECT 'x'": "CREATE SECRET * (TYPE s3, KEY_ID ***, SECRET ** **); SELECT 'x'",
		"create secret (key_id 'a, secret 'b');\n":                        "create secret (key_id *** ****** *****\n",
		"CREAT SECRET (SECRET 'b')":                                       "CREAT SECRET (SECRET ***)",
		"CREATE SECERT (TYPE s3, SECRET = abc)":                           "CREATE SECERT (TYPE s3, SECRET = ***)",
		"SET s3_secret_access_key = 'b'":                                  "SET s3_secret_access_key = ***",
		"-- CREATE SECRET (SECRET 'b')\nSELECT 1":                         "-- CREATE SECRET (SECRET ***)\nSELECT 1",
		"FROM 'https://me:p/w@host/a', 'http://host/b?v=1&sig=x'":         "FROM 'https://******@host/a', 'http://host/b?*********'",

		"CREATE SECRET (TYPE s3, PROVIDER credential_chain)":              "",
		"SELECT secret, key_id FROM t WHERE secret = 'x' AND type = 's3'": "",
		"FROM 'https://host:80/@me/a.csv?author=x', 's3://b/a?.csv'":      "",
	} {
		if want == "" {
			want = sql
		}
		if got := Mask(sql); got != want {
			t.Errorf("%q\n got %q\nwant %q", sql, got, want)
		}
	}
}

func TestBare(t *testing.T) {
	for path, want := range map[string]string{
		"a?b@c.csv": "a?b@c.csv", "s3://b/a?.csv": "s3://b/a?.csv", "s3://b/me@c/d:e": "s3://b/me@c/d:e", "http://[::1]:80/a@b": "http://[::1]:80/a@b",
		"s3://b/a.csv?s3_secret_access_key=x": "s3://b/a.csv", "s3://id:a/b@bucket/c": "s3://bucket/c",
		"https://token@host/a.csv?x=1#y": "https://host/a.csv", "HTTP://me:p?w@host": "HTTP://host",
	} {
		if got := Bare(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
