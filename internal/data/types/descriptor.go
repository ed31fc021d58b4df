package types

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
)

// class groups the types that the same rules apply to.
type class uint16

const (
	integer class = 1 << iota
	decimal
	float
	date
	clock
	timestamp
	nanos
	zoned
	nested
)

// span is a range of stored integers, with both ends included.
type span struct{ least, greatest int128.Int }

func between(least, greatest int64) span { return span{int128.From(least), int128.From(greatest)} }

// descriptor is what the engine knows of a family of types.
type descriptor struct {
	name      string
	spellings string // in SQL and in signatures, the usual one first
	physical  Physical
	class     class
	digits    int  // of the DECIMAL that holds all its values, for those that count as integers
	limits    span // if narrower than those of the physical form
	valid     span // if narrower than the limits
}

var timestamps = between(civil.MinTimestamp, civil.MaxTimestamp)

// descriptors has a place for every possible ID, so that reading it needs no bounds check.
var descriptors = completed([256]descriptor{
	NullID:          {name: "NULL", physical: Int8, digits: 3},
	BooleanID:       {name: "BOOLEAN", spellings: "boolean bool logical", physical: Int8, digits: 3, limits: between(0, 1)},
	TinyIntID:       {name: "TINYINT", spellings: "tinyint int1", physical: Int8, class: integer, digits: 3},
	SmallIntID:      {name: "SMALLINT", spellings: "smallint int2 int16 short", physical: Int16, class: integer, digits: 5},
	IntegerID:       {name: "INTEGER", spellings: "integer int int4 int32 signed", physical: Int32, class: integer, digits: 10},
	BigIntID:        {name: "BIGINT", spellings: "bigint int8 int64 long", physical: Int64, class: integer, digits: 19},
	UTinyIntID:      {name: "UTINYINT", spellings: "utinyint uint8", physical: Int16, class: integer, digits: 3, limits: between(0, math.MaxUint8)},
	USmallIntID:     {name: "USMALLINT", spellings: "usmallint uint16", physical: Int32, class: integer, digits: 5, limits: between(0, math.MaxUint16)},
	UIntegerID:      {name: "UINTEGER", spellings: "uinteger uint32", physical: Int64, class: integer, digits: 10, limits: between(0, math.MaxUint32)},
	UBigIntID:       {name: "UBIGINT", spellings: "ubigint uint64", physical: Int128, class: integer, digits: 20, limits: span{greatest: int128.Int{Lo: math.MaxUint64}}},
	HugeIntID:       {name: "HUGEINT", spellings: "hugeint int128", physical: Int128, class: integer, digits: 39},
	FloatID:         {name: "FLOAT", spellings: "float float4 real", physical: Float32, class: float},
	DoubleID:        {name: "DOUBLE", spellings: "double float8", physical: Float64, class: float},
	DecimalID:       {name: "DECIMAL", spellings: "decimal dec numeric", physical: Int64, class: decimal},
	VarcharID:       {name: "VARCHAR", spellings: "varchar text string nvarchar char character bpchar nchar", physical: Bytes},
	BlobID:          {name: "BLOB", spellings: "blob bytea binary varbinary", physical: Bytes},
	DateID:          {name: "DATE", spellings: "date", physical: Int32, class: date, valid: between(civil.MinDate, civil.MaxDate)},
	TimeID:          {name: "TIME", spellings: "time", physical: Int64, class: clock, valid: between(0, MicrosPerDay)},
	TimeNSID:        {name: "TIME_NS", spellings: "time_ns", physical: Int64, class: clock | nanos, valid: between(0, 1000*MicrosPerDay)},
	TimestampID:     {name: "TIMESTAMP", spellings: "timestamp datetime timestamp_us", physical: Int64, class: timestamp, valid: timestamps},
	TimestampNSID:   {name: "TIMESTAMP_NS", spellings: "timestamp_ns", physical: Int64, class: timestamp | nanos},
	TimestampTZID:   {name: "TIMESTAMP WITH TIME ZONE", spellings: "timestamptz", physical: Int64, class: timestamp | zoned, valid: timestamps},
	TimestampTZNSID: {name: "TIMESTAMPTZ_NS", spellings: "timestamptz_ns", physical: Int64, class: timestamp | zoned | nanos},
	IntervalID:      {name: "INTERVAL", spellings: "interval", physical: Months},
	UUIDID:          {name: "UUID", spellings: "uuid guid", physical: Int128},
	EnumID:          {name: "ENUM", physical: Int32, limits: between(0, math.MaxInt32)},
	ListID:          {name: "LIST", physical: Items, class: nested},
	StructID:        {name: "STRUCT", physical: Record, class: nested},
	MapID:           {name: "MAP", physical: Items, class: nested},
	JSONID:          {name: "JSON", spellings: "json", physical: Bytes},
})

// completed fills in what the table leaves unsaid.
func completed(table [256]descriptor) [256]descriptor {
	for id := range table {
		if d := &table[id]; d.name == "" {
			d.name, d.physical = fmt.Sprintf("the unknown type %d", id), Unknown
		} else if d.limits == (span{}) {
			d.limits.least, d.limits.greatest = d.physical.Limits()
		}
	}
	return table
}

var bySpelling = func() map[string]Type {
	index := map[string]Type{"timestamp_s": TimestampS, "timestamp_ms": TimestampMS}
	for id := range descriptors {
		for spelling := range strings.FieldsSeq(descriptors[id].spellings) {
			if index[spelling] = (Type{ID: ID(id)}); ID(id) == DecimalID {
				index[spelling] = Decimal(18, 3)
			}
		}
	}
	return index
}()

// Named finds a type by one of its spellings, in lower case. A bare DECIMAL is DECIMAL(18,3).
func Named(spelling string) (t Type, found bool) {
	t, found = bySpelling[spelling]
	return t, found
}

// Names lists all that Named finds.
func Names() []string { return slices.Sorted(maps.Keys(bySpelling)) }

// Spelling is the usual word by which Named finds the type's family. NULL and the nested types have none.
func (t Type) Spelling() string {
	usual, _, _ := strings.Cut(descriptors[t.ID].spellings, " ")
	return usual
}

// Known reports whether the type and all its parts have descriptors. Values of any other cannot be stored.
func (t Type) Known() bool {
	return t.Physical() != Unknown && !slices.ContainsFunc(t.Fields, func(field Field) bool { return !field.Type.Known() })
}

// IsInteger reports TINYINT to HUGEINT, signed or not.
func (t Type) IsInteger() bool { return descriptors[t.ID].class == integer }

// IsUnsigned reports UTINYINT to UBIGINT.
func (t Type) IsUnsigned() bool {
	return t.IsInteger() && descriptors[t.ID].limits.least == int128.Int{}
}

// Bits is the width of an integer type, which for an unsigned one is half that of its physical form.
func (t Type) Bits() int {
	if t.IsUnsigned() {
		return 4 * t.Physical().Width()
	}
	return 8 * t.Physical().Width()
}

// CommonInteger is the narrowest integer type that holds two others, or BOOLEAN and one.
func CommonInteger(a, b Type) Type {
	common := Type{ID: max(a.ID, b.ID)}
	if !common.Holds(a) || !common.Holds(b) {
		common.ID++
	}
	return common
}

// IsExact reports integers and decimals, whose value is the stored integer over 10^Scale.
func (t Type) IsExact() bool { return descriptors[t.ID].class&(integer|decimal) != 0 }

// IsFloat reports FLOAT and DOUBLE.
func (t Type) IsFloat() bool { return descriptors[t.ID].class == float }

// IsNumeric reports integers, floats and decimals.
func (t Type) IsNumeric() bool { return descriptors[t.ID].class&(integer|decimal|float) != 0 }

// IsText reports VARCHAR and JSON, whose bytes are their text.
func (t Type) IsText() bool { return t.ID == VarcharID || t.ID == JSONID }

// IsNested reports LIST, STRUCT and MAP.
func (t Type) IsNested() bool { return descriptors[t.ID].class == nested }

// Physical is the full-width form of the type's values.
func (t Type) Physical() Physical {
	if t.ID == DecimalID && t.Precision > 18 {
		return Int128
	}
	return descriptors[t.ID].physical
}

// Digits is the most decimal digits that a value of an integer type has.
func (t Type) Digits() int { return descriptors[t.ID].digits }

// Limits are the least and greatest stored values of a type whose physical form is an integer.
func (t Type) Limits() (least, greatest int128.Int) {
	if t.ID == DecimalID {
		greatest = int128.Pow10(int(t.Precision)).Sub(int128.From(1))
		return greatest.Neg(), greatest
	}
	limits := &descriptors[t.ID].limits
	return limits.least, limits.greatest
}

// Holds reports whether an integer type has every value of another.
func (t Type) Holds(other Type) bool {
	outer, inner := &descriptors[t.ID].limits, &descriptors[other.ID].limits
	return !inner.least.Less(outer.least) && !outer.greatest.Less(inner.greatest)
}

// ValidRange is Limits, without the stored dates, times and positions that stand for none. Operators rely on it
// without a test, so whatever reads values from outside checks it.
func (t Type) ValidRange() (least, greatest int128.Int) {
	if t.ID == EnumID {
		return least, int128.From(int64(t.Labels().Len() - 1))
	}
	if valid := &descriptors[t.ID].valid; *valid != (span{}) {
		return valid.least, valid.greatest
	}
	return t.Limits()
}
