package arrowio

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/internal/data/batch"
)

const dictionaryEntries, recordRows = 20_000, 50

var codedType = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}

func word(version, code int) string { return fmt.Sprintf("word %d of dictionary %d", code, version) }

func words(heap memory.Allocator, version int) arrow.Array {
	builder := array.NewStringBuilder(heap)
	defer builder.Release()
	for code := range dictionaryEntries {
		builder.Append(word(version, code))
	}
	return builder.NewArray()
}

// codedRecord has the entries from first on, in a header of its own over the dictionary's buffers.
func codedRecord(dictionary arrow.Array, first int) arrow.RecordBatch {
	builder := array.NewInt32Builder(memory.DefaultAllocator)
	for row := range recordRows {
		builder.Append(int32(first + row))
	}
	view := array.NewSlice(dictionary, 0, dictionaryEntries)
	defer view.Release()
	column := array.NewDictionaryArray(codedType, builder.NewArray(), view)
	defer column.Release()
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "s", Type: codedType}}, nil), []arrow.Array{column}, recordRows)
}

func TestRecordsDoNotEachKeepADictionary(t *testing.T) {
	const records = 30
	for _, recordsPerDictionary := range []int{records, 2, 1} {
		pool, heap := checkedPool(t), memory.NewCheckedAllocator(memory.DefaultAllocator)
		schema := arrow.NewSchema([]arrow.Field{{Name: "s", Type: codedType}}, nil)
		importer := NewImporter(pool, schema, must(Fields(schema)))
		var kept []*batch.Batch
		for version := range records / recordsPerDictionary {
			dictionary := words(heap, version)
			for range recordsPerDictionary {
				record := codedRecord(dictionary, len(kept))
				kept = append(kept, must(importer.Import(record)))
				record.Release()
			}
			dictionary.Release()
		}
		importer.Close()
		heap.AssertSize(t, 0)
		if one := kept[0].Columns[0].Dict.Size(); pool.Peak() > 3*one {
			t.Errorf("%d records a dictionary: %d bytes were held for dictionaries of %d", recordsPerDictionary, pool.Peak(), one)
		}
		for i, rows := range kept {
			if recordsPerDictionary == records && rows.Columns[0].Dict != kept[0].Columns[0].Dict {
				t.Errorf("record %d does not share the dictionary", i)
			}
			for row := range recordRows {
				if got, want := string(rows.Columns[0].Bytes(row)), word(i/recordsPerDictionary, i+row); got != want {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		}
		batch.ReleaseAll(kept)
	}
}
