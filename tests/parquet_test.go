package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/differ"
)

func (r *rig) ask(query string, on gsql.Device, options ...any) differ.Answer {
	return differ.Ask(r.Context(), r.engine, query, append(options, gsql.WithDevice(on))...)
}

// parquetFiles are those of other writers: ours, and the public ones where they are present.
func parquetFiles(t *testing.T) []string {
	own, _ := filepath.Glob("../catalog/testdata/writers/*.parquet")
	public, _ := filepath.Glob(filepath.Join(*sharedFolder, "parquet", "*.parquet"))
	if len(own) == 0 {
		t.Fatal("no files were found")
	} else if len(public) == 0 {
		t.Logf("the public files are not in %s", *sharedFolder)
	}
	return append(own, public...)
}

// decodedOnCPU matches the nested types, and JSON, which must be validated.
var decodedOnCPU = regexp.MustCompile(`\[|^(STRUCT|MAP|JSON)`)

// flatColumns lists those that are not lists or structs, for a SELECT.
func (r *rig) flatColumns(path string) string {
	var names []string
	for _, line := range r.ask(fmt.Sprintf("DESCRIBE FROM '%s'", path), gsql.CPU).Rows {
		if cells := strings.Split(line, "\t"); !decodedOnCPU.MatchString(cells[1]) {
			names = append(names, `"`+cells[0]+`"`)
		}
	}
	return strings.Join(names, ", ")
}

// The CPU's values for these files are checked against their writers' in package catalog.
func TestParquetFilesDecodeOnTheDevice(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithSetting("file_cache", "false"))
	decoded := 0
	for _, path := range parquetFiles(t) {
		query := fmt.Sprintf("FROM '%s'", path)
		want, got := r.ask(query, gsql.CPU), r.ask(query, device, gsql.WithoutFallback())
		if fmt.Sprint(got.Err) != fmt.Sprint(want.Err) || !slices.Equal(got.Rows, want.Rows) {
			t.Errorf("%s: got %d rows and %v, want %d and %v", path, len(got.Rows), got.Err, len(want.Rows), want.Err)
		}
		if columns := r.flatColumns(path); columns != "" && len(want.Rows) > 0 {
			plan := r.analyze(fmt.Sprintf("SELECT %s FROM '%s'", columns, path), gsql.WithDevice(device), gsql.WithoutFallback())
			if decoded++; !strings.Contains(plan, "pages decoded on the GPU") || strings.Contains(plan, "decoded on the CPU") {
				t.Errorf("%s has flat columns that the device did not decode:\n%s", path, plan)
			}
		}
	}
	t.Logf("%d files were decoded on the device", decoded)
}

// mutated changes a byte of a file's pages, or a few, and leaves its footer alone.
func mutated(random *rand.Rand, file []byte) []byte {
	file = slices.Clone(file)
	pages := file[4 : len(file)-8-int(binary.LittleEndian.Uint32(file[len(file)-8:]))]
	at := random.IntN(len(pages))
	switch random.IntN(4) {
	case 0:
		pages[at] ^= 1 << random.IntN(8)
	case 1:
		pages[at] = byte(random.Uint32())
	case 2:
		copy(pages[at:], []byte{0xff, 0xff, 0xff, 0x7f})
	default:
		copy(pages[at:], pages[min(at+1, len(pages)):min(at+40, len(pages))])
	}
	return file
}

// TestDamagedParquetOnTheDevice is also a workload of the sanitizers.
func TestDamagedParquetOnTheDevice(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithSetting("file_cache", "false"))
	files, _ := filepath.Glob("../catalog/testdata/writers/*.parquet")
	files = slices.DeleteFunc(files, func(path string) bool { return strings.Contains(path, "nested") || strings.Contains(path, "empty") })
	random, path := rand.New(rand.NewPCG(1, 2)), filepath.Join(r.folder, "damaged.parquet")
	var refused, read, moved int
	for round := range scaled(10, 100) * len(files) {
		original := files[round%len(files)]
		sound, err := os.ReadFile(original)
		if err == nil {
			err = os.WriteFile(path, mutated(random, sound), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		query := fmt.Sprintf("SELECT %s FROM '%s'", r.flatColumns(original), path)
		want, got := r.ask(query, gsql.CPU), r.ask(query, device, gsql.WithoutFallback())
		// Values that the damage has moved out of the footer's range send the query to the CPU.
		if kindOf(got.Err) == gsql.KindDevice && !strings.Contains(got.Err.Error(), "kernel") {
			got, moved = r.ask(query, device), moved+1
		}
		switch {
		case want.Err != nil && (fmt.Sprint(got.Err) != want.Err.Error() || !strings.Contains(want.Err.Error(), path) && kindOf(want.Err) == gsql.KindFile):
			t.Errorf("round %d, %s: got %v, want %v", round, original, got.Err, want.Err)
		case want.Err != nil:
			refused++
		case got.Err != nil || !slices.Equal(got.Rows, want.Rows):
			t.Errorf("round %d, %s: the rows differ, with the error %v", round, original, got.Err)
		default:
			read++
		}
	}
	if t.Logf("%d damaged files were refused and %d read, %d of them by the CPU", refused, read, moved); refused < 20 || read-moved < 20 {
		t.Error("too few tell anything")
	}
}

// writeNumbers makes a file of several row groups, and returns a probe that reads all its columns.
func (r *rig) writeNumbers(name string, rows int, options string) (path string, sums probe) {
	path = filepath.Join(r.folder, name)
	r.prepare(`COPY (SELECT i, nullif(i %% 7, 3) AS k, 'kind ' || i * 5 // %[1]d AS kind, nullif('row ' || i, 'row 8') AS s FROM range(%[1]d) r(i))
		TO '%[2]s' (row_group_size %[3]d%[4]s)`, rows, path, rows/8, options)
	return path, probe{sql: fmt.Sprintf("SELECT kind, count(*), sum(i), count(k), max(s) FROM '%s' GROUP BY kind", path)}
}

func numberSums(rows int) (want []string) {
	for kind := range 5 {
		count, sum, known, greatest := 0, 0, 0, ""
		for i := range rows {
			if i*5/rows != kind {
				continue
			}
			if count, sum = count+1, sum+i; i%7 != 3 {
				known++
			}
			if i != 8 {
				greatest = max(greatest, fmt.Sprint("row ", i))
			}
		}
		want = append(want, fmt.Sprintln(fmt.Sprint("kind ", kind), count, sum, known, greatest))
	}
	return want
}

func TestParquetStreamsThroughASmallDevice(t *testing.T) {
	needDevice(t)
	const rows = 8000
	r := newRig(t, gsql.WithDevice(device), gsql.WithoutFallback(), gsql.WithSetting("file_cache", "false"))
	path, sums := r.writeNumbers("numbers.parquet", rows, "")
	for limit, wanted := range map[string]string{"800KB": "decoded on the GPU", "250KB": "decoded on the CPU"} {
		r.prepare("SET gpu_memory_limit = '%s'", limit)
		r.want(sums, numberSums(rows))
		if plan := r.analyze(sums.sql); !strings.Contains(plan, "streamed") || !strings.Contains(plan, wanted) {
			t.Errorf("within %s:\n%s", limit, plan)
		}
	}
	r.prepare("RESET gpu_memory_limit")
	whole := r.want(sums, numberSums(rows))
	first := r.want(probe{sql: fmt.Sprintf("SELECT i, s FROM '%s' LIMIT 1", path)}, []string{"0 row 0\n"})
	last := r.want(probe{sql: fmt.Sprintf("SELECT i, s FROM '%s' WHERE i > %d", path, rows-2)}, []string{"7999 row 7999\n"})
	if max(first.BytesToGPU, last.BytesToGPU) > whole.BytesToGPU/4 {
		t.Errorf("one row group took %d and %d bytes, and all %d", first.BytesToGPU, last.BytesToGPU, whole.BytesToGPU)
	}
}

func TestWrongStatisticsGiveTheRightAnswer(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithSetting("file_cache", "false"))
	path := filepath.Join(r.folder, "lying.parquet")
	const greatest, claimed = 0x1234567890, 5
	r.prepare("COPY (FROM (VALUES (1::BIGINT), (%d), (1)) t(k)) TO '%s' (compression 'none')", greatest, path)
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	spelled := func(k uint64) string { return string(binary.LittleEndian.AppendUint64(nil, k)) }
	footer := len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
	copy(file[footer:], strings.ReplaceAll(string(file[footer:]), spelled(greatest), spelled(claimed)))
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	stats := r.want(probe{sql: fmt.Sprintf("SELECT k, count(*) FROM '%s' GROUP BY k", path)}, []string{"1 2\n", fmt.Sprintln(greatest, 1)})
	if !strings.Contains(stats.GPUFailure, "statistics") {
		t.Errorf("the GPU's failure is %q", stats.GPUFailure)
	}
	// Once a row has gone out the query could not start again, so nothing after it may rest on a claim.
	r.want(probe{sql: fmt.Sprintf("SELECT 7::BIGINT UNION ALL SELECT max(k) FROM '%s'", path), ordered: true}, []string{"7\n", fmt.Sprintln(greatest)}, gsql.WithoutFallback())
	// The claim would prove that this cannot overflow.
	if answer := r.ask(fmt.Sprintf("SELECT max(k * k) FROM '%s'", path), device); answer.DataError == nil {
		t.Errorf("got %v and %v, want an overflow", answer.Rows, answer.Err)
	}
}

func TestADamagedPageThatTheFilterSkipsFailsNothing(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device))
	path := filepath.Join(r.folder, "partly.parquet")
	r.prepare("COPY (SELECT i, 'row ' || i AS s FROM range(40000) r(i)) TO '%s' (compression 'none')", path)
	file, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.Replace(file, []byte("row 39000"), []byte("\xffow 39000"), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if stats := r.want(probe{sql: fmt.Sprintf("SELECT s FROM '%s' WHERE i = 5", path)}, []string{"row 5\n"}); !strings.Contains(stats.GPUFailure, "UTF-8") {
		t.Errorf("the GPU's failure is %q", stats.GPUFailure)
	}
	all := fmt.Sprintf("SELECT max(s) FROM '%s'", path)
	if got, want := r.ask(all, device).Err, r.ask(all, gsql.CPU).Err; want == nil || fmt.Sprint(got) != want.Error() {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARangeOfExactly64BitsIsNoLie(t *testing.T) {
	needDevice(t)
	r := newRig(t, gsql.WithDevice(device), gsql.WithoutFallback())
	path := filepath.Join(r.folder, "ends.parquet")
	r.prepare("COPY (SELECT k::DECIMAL(38, 0) AS k FROM (VALUES (%d::HUGEINT), (%d)) t(k)) TO '%s'", math.MinInt64, math.MaxInt64, path)
	r.want(probe{sql: fmt.Sprintf("SELECT sum(k)::BIGINT FROM '%s'", path)}, []string{"-1\n"})
}

func TestDeviceCallsFailWhileDecoding(t *testing.T) {
	needDevice(t)
	for _, operation := range []hal.Operation{hal.Allocation, hal.Copying, hal.Launching} {
		r := newRig(t, gsql.WithDevice(device), gsql.WithSetting("file_cache", "false"))
		first, _ := r.writeNumbers("first.parquet", 40, "")
		second, _ := r.writeNumbers("second.parquet", 24, ", compression 'zstd'")
		joined := probe{sql: fmt.Sprintf("SELECT a.s, b.kind FROM '%s' a JOIN '%s' b USING (i)", first, second)}
		want := r.onCPU(joined)
		inTurn(r, r.hooks, operation, func(int) {}, func(nth int) { r.wantSurvival(joined, want, nth) })
	}
}
