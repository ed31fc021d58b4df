package arrowio

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Importer copies the records of one source, and a dictionary that they share only once. It is safe
// for concurrent use.
type Importer struct {
	pool   *mem.Pool
	schema *arrow.Schema
	fields []types.Field

	mutex        sync.Mutex
	dictionaries []*lastDictionary // in the order in which a record's are met
}

// NewImporter takes records of a schema, for which Choices gave those fields. Call Close.
func NewImporter(pool *mem.Pool, schema *arrow.Schema, fields []types.Field) *Importer {
	return &Importer{pool: pool, schema: schema, fields: fields}
}

// Close gives up the dictionaries. The batches stay valid.
func (m *Importer) Close() {
	for _, each := range m.dictionaries {
		each.release()
	}
}

// Import copies a record into a batch that the caller owns. It checks what operators take on trust:
// offsets, dictionary indexes, UTF-8 and the range of decimals.
func (m *Importer) Import(record arrow.RecordBatch) (_ *batch.Batch, err error) {
	fields, current := m.fields, &visit{Importer: m}
	if int(record.NumCols()) != len(fields) || record.NumRows() > batch.MaxRows || record.NumRows() < 0 {
		return nil, malformed("a record has %d columns and %d rows", record.NumCols(), record.NumRows())
	}
	result := &batch.Batch{Rows: int(record.NumRows()), Columns: make([]*batch.Vector, len(fields))}
	defer result.Release()
	for i, field := range fields {
		if !arrow.TypeEqual(record.Column(i).DataType(), m.schema.Field(i).Type) || record.Column(i).Len() < result.Rows {
			return nil, malformed("the column %q does not match the schema", field.Name)
		}
		result.Columns[i] = &batch.Vector{Type: field.Type, Len: result.Rows}
		present, err := m.unmarked(record.Schema().Field(i), record.Column(i))
		if err == nil {
			err = filling{current, result.Columns[i]}.fill(record.Column(i), 0, present)
			present.Release()
		}
		if err != nil {
			return nil, err
		}
	}
	return result.Retain(), nil
}

func malformed(format string, args ...any) error {
	return sqlerr.New(sqlerr.Data, "the Arrow data is malformed: "+format, args...)
}

// visit is the import of one record.
type visit struct {
	*Importer
	dictionariesMet int
}

func (v *visit) nextDictionary() *lastDictionary {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.dictionariesMet++; v.dictionariesMet > len(v.dictionaries) {
		v.dictionaries = append(v.dictionaries, &lastDictionary{})
	}
	return v.dictionaries[v.dictionariesMet-1]
}

// filling is a vector to fill, whose Type and Len are set. Even on failure it holds all that was
// allocated, so that its owner's one Release is right.
type filling struct {
	*visit
	*batch.Vector
}

// fill reads an array from a row on. Parent is the struct that the vector is a field of, if any.
func (v filling) fill(whole arrow.Array, start int, parent *batch.Vector) error {
	if extension, ok := whole.(array.ExtensionArray); ok {
		whole = extension.Storage()
	}
	if start < 0 || v.Len < 0 || start+v.Len > whole.Len() {
		return malformed("an array is shorter than its parent says")
	}
	source := array.NewSlice(whole, int64(start), int64(start+v.Len))
	defer source.Release()
	if source.DataType().ID() == arrow.NULL {
		return v.replace(batch.Nulls(v.pool, v.Type, v.Len))
	}
	v.Storage = v.Type.Physical()
	if err := v.validity(source, parent); err != nil {
		return err
	}
	if copied, err := v.packedStrings(source); copied || err != nil {
		return err
	}
	switch typed := source.(type) {
	case *array.Dictionary:
		return v.dictionary(typed)
	case *array.Decimal256:
		return v.wideDecimals(typed)
	case *array.Struct:
		for i, field := range v.Type.Fields {
			if err := v.child(field.Type, v.Len).fill(typed.Field(i), 0, v.Vector); err != nil {
				return err
			}
		}
		return nil
	case array.ListLike:
		err := v.list(typed)
		if err == nil && v.Type.ID == types.MapID && v.Children[0].Children[0].NullCount() > 0 {
			return malformed("a map has a NULL key")
		}
		return err
	case interface{ Value(int) string }:
		return strings(v, typed.Value)
	case interface{ Value(int) []byte }:
		if v.Type.ID != types.UUIDID {
			return strings(v, typed.Value)
		}
	}
	return v.fixedWidth(source)
}

func (v filling) child(t types.Type, rows int) filling {
	v.Children = append(v.Children, &batch.Vector{Type: t, Len: rows})
	return filling{v.visit, v.Children[len(v.Children)-1]}
}

func (v filling) validity(source arrow.Array, parent *batch.Vector) (err error) {
	inherited := parent != nil && parent.Nullable()
	if source.NullN() == 0 && !inherited {
		return nil
	}
	if v.Validity, err = v.pool.Zeroed(batch.BitmapBytes(v.Len)); err != nil {
		return err
	}
	bitmap := v.Validity.Bytes()
	if source.NullN() == 0 {
		batch.FillBits(bitmap, 0, v.Len, true)
	} else {
		batch.CopyBits(bitmap, 0, source.NullBitmapBytes(), source.Data().Offset(), v.Len)
	}
	if inherited {
		for i, each := range parent.Validity.Bytes() {
			bitmap[i] &= each
		}
	}
	return nil
}

// gather replaces the vector with those rows of another.
func (v filling) gather(from *batch.Vector, rows []int32) error {
	return v.replace(batch.Gather(v.pool, from, rows))
}

func (v filling) replace(by *batch.Vector, err error) error {
	if err == nil {
		v.Release()
		*v.Vector = *by
	}
	return err
}

func (v filling) list(source array.ListLike) (err error) {
	if v.Offsets, err = v.pool.Zeroed(8 * (v.Len + 1)); err != nil {
		return err
	}
	offsets, items := v.Positions(), source.ListValues()
	first, last, inOrder := int64(items.Len()), int64(0), true
	for row := range v.Len {
		start, end := v.extent(source, row)
		if start < 0 || start > end || end > int64(items.Len()) {
			return malformed("a list lies outside its values")
		}
		if offsets[row+1] = offsets[row] + end - start; start < end {
			inOrder = inOrder && (offsets[row] == 0 || start == last)
			first, last = min(first, start), max(last, end)
		}
	}
	if max(offsets[v.Len], last-first) > batch.MaxRows {
		return sqlerr.New(sqlerr.Resource, "the lists of one Arrow record have more than %d elements", batch.MaxRows)
	}
	child := v.child(v.Type.Element(), int(max(last-first, 0)))
	if err := child.fill(items, int(first), nil); err != nil || inOrder {
		return err
	}
	order, err := v.pool.Alloc(4 * int(offsets[v.Len]))
	if err != nil {
		return err
	}
	defer order.Release()
	rows := mem.View[int32](order)[:0]
	for row := range v.Len {
		for item, end := v.extent(source, row); item < end; item++ {
			rows = append(rows, int32(item-first))
		}
	}
	return child.gather(child.Vector, rows)
}

func (v filling) extent(source array.ListLike, row int) (start, end int64) {
	if v.IsNull(row) {
		return 0, 0
	}
	return source.ValueOffsets(row)
}
