package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/internal/large"
)

// residentCase is a statement that would take far more than the limit, if it did not count some memory.
type residentCase struct {
	name, sql string
	file      func() []byte // is written under the case's name
	refusal   string        // part of the error, if there must be one
}

// 180 MB of strings, in three entries of a dictionary.
const repeatedStrings = `CREATE TABLE w AS SELECT repeat('x', 20000) || i AS s FROM range(3) t(i);
	CREATE VIEW v AS SELECT s FROM range(3000), w;`

var residentCases = []residentCase{
	{name: "to_parquet", sql: repeatedStrings + "COPY v TO '/dev/null' (FORMAT parquet)"},
	{name: "to_csv", sql: repeatedStrings + "COPY v TO '/dev/null' (FORMAT csv)"},
	{name: "to_json", sql: repeatedStrings + "COPY v TO '/dev/null' (FORMAT json)"},
	{name: "to_arrow", sql: repeatedStrings + "COPY v TO '/dev/null' (FORMAT arrow)"},
	{name: "as_records", sql: repeatedStrings + "FROM v"},
	{name: "schema.parquet", sql: "FROM 'schema.parquet'", refusal: "the footer", file: func() []byte {
		const elements = 1_500_000 // each with only an empty name
		footer := binary.AppendUvarint([]byte{0x15, 2, 0x19, 0xfc}, elements)
		footer = append(footer, bytes.Repeat([]byte{0x48, 0, 0}, elements)...)
		return slices.Concat([]byte("PAR1"), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
	}},
	{name: "fields.arrows", sql: "FROM 'fields.arrows'", refusal: "an Arrow message", file: arrowSchemaOfManyFields},
	{name: "zeros.arrow", sql: "FROM 'zeros.arrow'", refusal: "an Arrow message", file: arrowRecordOfZeros},
	{name: "items.json", sql: "SELECT count(a) FROM 'items.json'", refusal: "memory_limit", file: repeating(`{"a":[`, `1,`, 7<<20, `1]}`)},
	{name: "keys.json", sql: "SELECT count(a) FROM 'keys.json'", file: repeating(`{`, `"a":1,`, 7<<20, `"a":2}`)},
	{name: "unclosed.csv", sql: "FROM 'unclosed.csv'", refusal: "a quote is never closed", file: repeating("a,b\n1,\"", "x", 70<<20, "")},
	{name: "unclosed.json", sql: "FROM 'unclosed.json'", refusal: "line 2: out of memory: a record of over", file: repeating("{}\n{\"a\":\"", "x", 20<<20, "")},
}

// repeating is a text with about that many bytes of middle.
func repeating(start, middle string, size int, end string) func() []byte {
	return func() []byte {
		return slices.Concat([]byte(start), bytes.Repeat([]byte(middle), size/len(middle)), []byte(end))
	}
}

// arrowSchemaOfManyFields is a stream whose schema lists one and the same field a million times.
func arrowSchemaOfManyFields() []byte {
	const fields, nullType, schemaMessage, version = 1 << 20, 1, 1, 4
	b := flatbuffers.NewBuilder(0)
	b.StartObject(0)
	empty := b.EndObject()
	b.StartObject(4)
	b.PrependByteSlot(2, nullType, 0)
	b.PrependUOffsetTSlot(3, empty, 0)
	list := b.CreateVectorOfTables(slices.Repeat([]flatbuffers.UOffsetT{b.EndObject()}, fields))
	b.StartObject(2)
	b.PrependUOffsetTSlot(1, list, 0)
	schema := b.EndObject()
	b.StartObject(3)
	b.PrependInt16Slot(0, version, 0)
	b.PrependByteSlot(1, schemaMessage, 0)
	b.PrependUOffsetTSlot(2, schema, 0)
	b.FinishSizePrefixed(b.EndObject())
	return b.FinishedBytes()
}

// arrowRecordOfZeros is a small file of one record, whose columns each fit the limit once decompressed.
func arrowRecordOfZeros() []byte {
	const columns, rows = 40, 1 << 20
	zeros := array.NewInt64Data(array.NewData(arrow.PrimitiveTypes.Int64, rows, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 8*rows))}, nil, 0, 0))
	schema := arrow.NewSchema(slices.Repeat([]arrow.Field{{Name: "a", Type: zeros.DataType()}}, columns), nil)
	var file bytes.Buffer
	writer, err := ipc.NewFileWriter(&file, ipc.WithSchema(schema), ipc.WithZstd())
	if err != nil || writer.Write(array.NewRecordBatch(schema, slices.Repeat([]arrow.Array{zeros}, columns), rows)) != nil || writer.Close() != nil {
		return nil // which is refused in other words
	}
	return file.Bytes()
}

// Each case has a process of its own, whose peak is therefore that statement's.
func TestFilesStayWithinTheResidentTarget(t *testing.T) {
	const variable = "GSQL_TEST_RESIDENT"
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("this is slow, and reads the peak from Linux")
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range residentCases {
		t.Run(c.name, func(t *testing.T) {
			if os.Getenv(variable) != "" {
				c.run(t)
				return
			}
			child := exec.CommandContext(t.Context(), program, "-test.run=^"+strings.Replace(t.Name(), "/", "$/^", 1)+"$")
			child.Dir, child.Env = t.TempDir(), append(os.Environ(), variable+"=1", "GOMAXPROCS=32") // as on a large machine
			if c.file != nil {
				if err := os.WriteFile(filepath.Join(child.Dir, c.name), c.file(), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			output, err := child.CombinedOutput()
			if t.Logf("%s", output); err != nil || !bytes.Contains(output, []byte("MB at the peak")) {
				t.Errorf("the process ended with %v", err)
			}
		})
	}
}

func (c residentCase) run(t *testing.T) {
	const limit = 16 << 20
	r := newRig(t, gsql.WithDevice(gsql.CPU), gsql.WithMemoryLimit(limit))
	records, err := r.engine.QueryArrow(t.Context(), c.sql)
	if err == nil {
		for records.Next() {
		}
		err = records.Err()
		records.Release()
	}
	if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
		t.Errorf("got %v, want %q", err, c.refusal)
	}
	peak, err := large.CheckResident(limit)
	if fmt.Printf("%d MB at the peak\n", peak/1e6); err != nil {
		t.Error(err)
	}
}
