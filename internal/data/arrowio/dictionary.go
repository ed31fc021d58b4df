package arrowio

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// lastDictionary is the one that a dictionary array had in the latest record, and its copy.
type lastDictionary struct {
	mutex   sync.Mutex
	source  arrow.ArrayData // retained, so that no other dictionary can come to lie in its buffers
	entries *batch.Vector

	// owed is how many bytes of rows are still to be spelled out, before batches may hold on to the
	// entries. A stream that sends a longer dictionary with each record would leave a copy in each.
	owed int64
}

func (d *lastDictionary) release() {
	if d.source != nil {
		d.source.Release()
		d.entries.Release()
		d.source, d.entries = nil, nil
	}
}

// entriesOf copies a dictionary for v, unless it is the last one again. The caller owns the result.
func (d *lastDictionary) entriesOf(v filling, dictionary arrow.Array) (*batch.Vector, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.source != nil && sameMemory(d.source, dictionary.Data()) {
		return d.entries.Retain(), nil
	}
	replaces := d.source != nil
	d.release()
	inner := NewImporter(v.pool, nil, nil) // for dictionaries within the entries
	defer inner.Close()
	entries := filling{&visit{Importer: inner}, &batch.Vector{Type: v.Type, Len: dictionary.Len()}}
	defer entries.Release() // damaged offsets make the library panic
	if err := entries.fill(dictionary, 0, nil); err != nil {
		return nil, err
	}
	d.source, d.entries = dictionary.Data(), entries.Retain()
	if d.source.Retain(); replaces {
		d.owed = d.entries.OwnBytes()
	}
	return d.entries.Retain(), nil
}

// mayKeepCodes reports whether these rows should hold on to the entries, or be spelled out.
func (d *lastDictionary) mayKeepCodes(coded *batch.Vector) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.owed > 0 {
		d.owed -= coded.SpelledBytes()
	}
	return d.owed <= 0
}

// sameMemory compares addresses, since records that come through Arrow's C interface share only those.
// Arrow's library replaces a dictionary within a dictionary in place, so those are never the same.
func sameMemory(a, b arrow.ArrayData) bool {
	return a.Len() == b.Len() && a.Offset() == b.Offset() && arrow.TypeEqual(a.DataType(), b.DataType()) && !isCoded(a.DataType()) &&
		slices.EqualFunc(a.Buffers(), b.Buffers(), sameBuffer) && slices.EqualFunc(a.Children(), b.Children(), sameMemory)
}

func isCoded(t arrow.DataType) bool {
	if extension, ok := t.(arrow.ExtensionType); ok {
		t = extension.StorageType()
	}
	return t.ID() == arrow.DICTIONARY
}

func sameBuffer(a, b *memory.Buffer) bool {
	return a == b || a != nil && b != nil && a.Len() == b.Len() && unsafe.SliceData(a.Bytes()) == unsafe.SliceData(b.Bytes())
}

func (v filling) dictionary(source *array.Dictionary) error {
	last := v.nextDictionary()
	entries, err := last.entriesOf(v, source.Dictionary())
	if err != nil {
		return err
	}
	defer entries.Release()
	span, err := v.pool.Alloc(4 * v.Len)
	if err != nil {
		return err
	}
	defer span.Release()
	codes := mem.View[int32](span)
	for row := range codes {
		code := -1
		if !v.IsNull(row) {
			if code = source.GetValueIndex(row); code < 0 || code >= entries.Len {
				return malformed("a dictionary has no entry %d", code)
			}
		}
		codes[row] = int32(code)
	}
	coded := *v.Vector
	coded.Storage, coded.Values, coded.Dict = types.Int32, span, entries
	if entries.Storage == types.Bytes && !entries.Nullable() && entries.Len > 0 && last.mayKeepCodes(&coded) {
		v.Storage, v.Values, v.Dict = types.Int32, span.Retain(), entries.Retain()
		return nil
	}
	return v.gather(entries, codes)
}
