package golden_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/internal/golden"
)

func run(t *testing.T, name, content string, config golden.Config) (result golden.Result, after string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := golden.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	config.Options = []gsql.Option{gsql.WithDevice(gsql.CPU)}
	if result, err = file.Run(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return result, string(saved)
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		name, record string
		passes       bool
	}{
		{"a.slt", "query TTI\nSELECT '', NULL, 1\n----\n(empty)\tNULL\t1", true},
		{"a.slt", "query R\nSELECT 1e0 / 3\n----\n0.33333333333", true},
		{"a.slt", "query R\nSELECT 1e0 / 3\n----\n0.333333", false},
		{"a.slt", "query R\nSELECT 0e0\n----\n-0.0", false},
		{"a.slt", "query I\nSELECT 100000000001\n----\n100000000000", false},
		{"a.slt", "query I\nVALUES (2), (1)\n----\n1\n2", false},
		{"a.slt", "query I rowsort\nVALUES (2), (1)\n----\n1\n2", true},
		{"a.slt", "query I\nVALUES (1), (2)\n----\n1", false},
		{"a.slt", "query I\nSELECT 1\n----\n1\n2", false},
		{"a.slt", "query II\nSELECT 1\n----\n1", false},
		{"a.slt", "statement ok\nSELECT nothing", false},
		{"a.slt", "statement error\nSELECT nothing", true},
		{"a.slt", "statement error\nSELECT 1", false},
		{"a.slt", "statement error\nALTER SEQUENCE s RESTART", false},
		{"a.slt", "statement error\nALTER SEQUENCE s RESTART\n----\nnot supported", true},
		{"a.test", "query IIIR nosort\nSELECT -2.7, -0.5e0, true, 2 / 3\n----\n-2\n0\n1\n0.667", true},
		{"a.test", "query II valuesort\nSELECT 2, 1\n----\n2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0", true},
		{"a.test", "query II nosort\nSELECT 2, 1\n----\n2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0", false},
	} {
		if result, _ := run(t, c.name, c.record, golden.Config{}); (result.Passed == 1) != c.passes || result.Passed+len(result.Failures) != 1 {
			t.Errorf("%q: %+v", c.record, result)
		}
	}
}

func TestCompletion(t *testing.T) {
	const before = "# A comment.\nquery I\nSELECT 1\n\nstatement ok\nSELECT 2\n\nquery II\nSELECT 3, 4\n----\n5\n6\n"
	const want = "# A comment.\nquery I\nSELECT 1\n----\n1\n\nstatement ok\nSELECT 2\n\nquery II\nSELECT 3, 4\n----\n3\t4\n"
	if _, got := run(t, "a.slt", before, golden.Config{Complete: true}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestChoosingRecords(t *testing.T) {
	wrong := strings.Repeat("query I\nSELECT 1\n----\n2\n\n", 5)
	for want, config := range map[int]golden.Config{
		1: {Line: 7, KeepGoing: true}, 3: {Sample: 2, KeepGoing: true}, 5: {KeepGoing: true},
	} {
		if result, _ := run(t, "a.slt", wrong, config); len(result.Failures) != want {
			t.Errorf("%+v: %d failures, want %d", config, len(result.Failures), want)
		}
	}
}
