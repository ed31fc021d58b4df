// Package types describes SQL types and the physical forms in which their values are stored.
package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/zone"
)

// ID names a family of SQL types.
type ID uint8

// The type families, each of which has a row in descriptors. Where two mix, as numbers do, the later is the
// wider. Null is the type of a bare NULL while binding; no executor sees it.
const (
	NullID ID = iota
	BooleanID
	TinyIntID
	UTinyIntID // each unsigned type is stored as the signed one that follows it
	SmallIntID
	USmallIntID
	IntegerID
	UIntegerID
	BigIntID
	UBigIntID
	HugeIntID
	FloatID
	DoubleID
	DecimalID
	VarcharID
	BlobID
	DateID          // days since 1970-01-01
	TimeID          // microseconds since midnight
	TimeNSID        // nanoseconds since midnight
	TimestampID     // microseconds since 1970-01-01
	TimestampNSID   // nanoseconds since then
	TimestampTZID   // microseconds since then, in UTC
	TimestampTZNSID // nanoseconds since then, in UTC
	IntervalID
	UUIDID // the 128 bits with the first flipped, so that it sorts as its text does
	EnumID // the position of a label
	ListID
	StructID
	MapID   // a list of entries, whose keys differ and are not NULL
	JSONID  // the text of a valid document
	NamedID // the name of a user's type, until the binder has looked it up
)

// MaxPrecision is the most digits a DECIMAL holds.
const MaxPrecision = 38

// Type is a SQL type. It is immutable; compare with Equal.
type Type struct {
	ID               ID
	Precision, Scale int8    // DECIMAL; TimestampS and TimestampMS also have a Precision
	Length           int32   // LIST: how many elements each value has, as in INTEGER[3]; or 0 for any number
	Fields           []Field // STRUCT: its fields. LIST and MAP: one unnamed field, the element

	detail *detail
}

// detail is what few types have. It is behind a pointer, since types are copied all the time.
type detail struct {
	zone      *zone.Zone
	collation Collation
	labels    *Labels
	path      []string
}

// Field is a named, typed column or struct member.
type Field struct {
	Name string
	Type Type
}

// The types that take no parameters.
var (
	Null        = Type{ID: NullID}
	Boolean     = Type{ID: BooleanID}
	TinyInt     = Type{ID: TinyIntID}
	SmallInt    = Type{ID: SmallIntID}
	Integer     = Type{ID: IntegerID}
	BigInt      = Type{ID: BigIntID}
	HugeInt     = Type{ID: HugeIntID}
	Float       = Type{ID: FloatID}
	Double      = Type{ID: DoubleID}
	Varchar     = Type{ID: VarcharID}
	Blob        = Type{ID: BlobID}
	Date        = Type{ID: DateID}
	Time        = Type{ID: TimeID}
	Timestamp   = Type{ID: TimestampID}
	TimestampTZ = Type{ID: TimestampTZID}
	Interval    = Type{ID: IntervalID}
	JSON        = Type{ID: JSONID}

	UTinyInt  = Type{ID: UTinyIntID}
	USmallInt = Type{ID: USmallIntID}
	UInteger  = Type{ID: UIntegerID}
	UBigInt   = Type{ID: UBigIntID}
	UUID      = Type{ID: UUIDID}

	// These are stored as any TIMESTAMP is. A cast to them rounds.
	TimestampS  = Type{ID: TimestampID, Precision: 1}
	TimestampMS = Type{ID: TimestampID, Precision: 4}

	TimestampNS = Type{ID: TimestampNSID}
)

// Decimal is DECIMAL(precision, scale), whose values are integers scaled by 10^scale.
func Decimal(precision, scale int) Type {
	return Type{ID: DecimalID, Precision: int8(precision), Scale: int8(scale)}
}

// List is a list of element.
func List(element Type) Type { return Type{ID: ListID, Fields: []Field{{Type: element}}} }

// Struct is a struct of fields.
func Struct(fields ...Field) Type { return Type{ID: StructID, Fields: fields} }

// Map is a map from keys to values.
func Map(key, value Type) Type {
	return Type{ID: MapID, Fields: []Field{{Type: Struct(Field{"key", key}, Field{"value", value})}}}
}

// Key is the type of a map's keys.
func (t Type) Key() Type { return t.Element().Fields[0].Type }

// Value is the type of a map's values.
func (t Type) Value() Type { return t.Element().Fields[1].Type }

// Element is a list's element type, or the STRUCT(key, value) of a map's entries.
func (t Type) Element() Type { return t.Fields[0].Type }

// Equal reports whether two types are the same, field names included.
func (t Type) Equal(other Type) bool {
	return t.ID == other.ID && t.Precision == other.Precision && t.Scale == other.Scale && t.Length == other.Length &&
		(len(t.Fields)+len(other.Fields) == 0 || sameFields(t.Fields, other.Fields)) && (t.ID != EnumID || t.Labels().equal(other.Labels()))
}

func sameFields(a, b []Field) bool {
	return slices.EqualFunc(a, b, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Innermost is the type itself, or for a list what it holds at the end of any lists within it.
func (t Type) Innermost() Type {
	for t.ID == ListID {
		t = t.Element()
	}
	return t
}

// IsTuple reports a struct whose fields have no names, as (a, b) makes.
func (t Type) IsTuple() bool {
	return t.ID == StructID && len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, func(field Field) bool { return field.Name != "" })
}

// Brackets is what follows the element's type in the name of a list's.
func (t Type) Brackets() string {
	if t.Length > 0 {
		return fmt.Sprintf("[%d]", t.Length)
	}
	return "[]"
}

// String spells the type as SQL does.
func (t Type) String() string {
	switch t.ID {
	case DecimalID:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case ListID:
		return t.Element().String() + t.Brackets()
	case EnumID:
		return t.Labels().spell()
	case NamedID:
		return strings.Join(t.Path(), ".")
	case TimestampID:
		if t.Precision != 0 {
			return map[int8]string{TimestampS.Precision: "TIMESTAMP_S", TimestampMS.Precision: "TIMESTAMP_MS"}[t.Precision]
		}
	case MapID:
		return "MAP(" + t.Key().String() + ", " + t.Value().String() + ")"
	case StructID:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = field.Type.String()
			if !t.IsTuple() {
				fields[i] = field.Name + " " + fields[i]
			}
		}
		if t.IsTuple() {
			return "TUPLE(" + strings.Join(fields, ", ") + ")"
		}
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	}
	return descriptors[t.ID].name
}
