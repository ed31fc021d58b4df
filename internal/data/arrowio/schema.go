// Package arrowio converts between gsql's batches and the records of Arrow's Go library.
package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/widedecimal"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

var arrowTypes = map[types.ID]arrow.DataType{
	types.BooleanID:     arrow.FixedWidthTypes.Boolean,
	types.TinyIntID:     arrow.PrimitiveTypes.Int8,
	types.SmallIntID:    arrow.PrimitiveTypes.Int16,
	types.IntegerID:     arrow.PrimitiveTypes.Int32,
	types.BigIntID:      arrow.PrimitiveTypes.Int64,
	types.UTinyIntID:    arrow.PrimitiveTypes.Uint8,
	types.USmallIntID:   arrow.PrimitiveTypes.Uint16,
	types.UIntegerID:    arrow.PrimitiveTypes.Uint32,
	types.UBigIntID:     arrow.PrimitiveTypes.Uint64,
	types.UUIDID:        &arrow.FixedSizeBinaryType{ByteWidth: 16},
	types.EnumID:        &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String, Ordered: true},
	types.HugeIntID:     &arrow.Decimal128Type{Precision: types.MaxPrecision},
	types.FloatID:       arrow.PrimitiveTypes.Float32,
	types.DoubleID:      arrow.PrimitiveTypes.Float64,
	types.VarcharID:     arrow.BinaryTypes.String,
	types.JSONID:        arrow.BinaryTypes.String,
	types.BlobID:        arrow.BinaryTypes.Binary,
	types.DateID:        arrow.FixedWidthTypes.Date32,
	types.TimeID:        arrow.FixedWidthTypes.Time64us,
	types.TimestampID:   &arrow.TimestampType{Unit: arrow.Microsecond},
	types.TimeNSID:      arrow.FixedWidthTypes.Time64ns,
	types.TimestampNSID: &arrow.TimestampType{Unit: arrow.Nanosecond},
	types.IntervalID:    arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// hugeIntKey marks a decimal128 field that is a HUGEINT, whose values may have 39 digits.
const hugeIntKey = "gsql.hugeint"

// A field's metadata names its extension type, unless the program has registered that type with Arrow.
const (
	extensionKey  = "ARROW:extension:name"
	jsonExtension = "arrow.json"
	uuidExtension = "arrow.uuid"
)

// Schema describes the records that Export makes of those columns.
func Schema(fields []types.Field) *arrow.Schema { return arrow.NewSchema(arrowFields(fields), nil) }

func arrowFields(fields []types.Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: arrowTypes[field.Type.ID], Nullable: true}
		switch t := field.Type; t.ID {
		case types.HugeIntID:
			converted[i].Metadata = arrow.NewMetadata([]string{hugeIntKey}, []string{"true"})
		case types.TimestampTZID:
			converted[i].Type = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: t.Zone().Name()}
		case types.TimestampTZNSID:
			converted[i].Type = &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: t.Zone().Name()}
		case types.DecimalID:
			converted[i].Type = &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
		case types.ListID:
			converted[i].Type = arrow.ListOfField(arrowFields([]types.Field{{Name: "item", Type: t.Element()}})[0])
		case types.MapID:
			entry := arrowFields(t.Element().Fields)
			entry[0].Nullable = false
			converted[i].Type = arrow.MapOfFields(entry[0], entry[1])
		case types.JSONID:
			converted[i].Metadata = extensionMetadata(jsonExtension)
		case types.UUIDID:
			converted[i].Metadata = extensionMetadata(uuidExtension)
		case types.StructID:
			converted[i].Type = arrow.StructOf(arrowFields(t.Fields)...)
		}
	}
	return converted
}

func extensionMetadata(name string) arrow.Metadata {
	return arrow.NewMetadata([]string{extensionKey, "ARROW:extension:metadata"}, []string{name, ""})
}

var sqlTypes = map[arrow.Type]types.Type{
	arrow.BOOL: types.Boolean,
	arrow.INT8: types.TinyInt, arrow.INT16: types.SmallInt, arrow.INT32: types.Integer, arrow.INT64: types.BigInt,
	arrow.UINT8: types.UTinyInt, arrow.UINT16: types.USmallInt, arrow.UINT32: types.UInteger, arrow.UINT64: types.UBigInt,
	arrow.FLOAT16: types.Float, arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
	arrow.STRING: types.Varchar, arrow.LARGE_STRING: types.Varchar, arrow.STRING_VIEW: types.Varchar,
	arrow.BINARY: types.Blob, arrow.LARGE_BINARY: types.Blob, arrow.BINARY_VIEW: types.Blob, arrow.FIXED_SIZE_BINARY: types.Blob,
	arrow.DATE32: types.Date, arrow.DATE64: types.Date, arrow.TIME32: types.Time, arrow.DURATION: types.Interval,
	arrow.INTERVAL_MONTHS: types.Interval, arrow.INTERVAL_DAY_TIME: types.Interval, arrow.INTERVAL_MONTH_DAY_NANO: types.Interval,
}

// Choices are the types to give where Arrow's own has no counterpart in SQL.
type Choices struct {
	Null        types.Type // for Arrow's null type
	WideDecimal types.Type // as for widedecimal.Type
}

// Fields gives the columns of such records with the usual choices, or an Unsupported error.
func Fields(schema *arrow.Schema) ([]types.Field, error) {
	return Choices{Null: types.Integer}.Fields(schema.Fields())
}

// Fields is Type for each of some fields.
func (c Choices) Fields(fields []arrow.Field) (_ []types.Field, err error) {
	converted := make([]types.Field, len(fields))
	for i, field := range fields {
		converted[i].Name = field.Name
		if converted[i].Type, err = c.Type(field); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// Type gives a column's type, or an Unsupported error.
func (c Choices) Type(field arrow.Field) (types.Type, error) {
	switch t := field.Type.(type) {
	case *arrow.NullType:
		return c.Null, nil
	case arrow.ExtensionType:
		named := arrow.NewMetadata([]string{extensionKey}, []string{t.ExtensionName()})
		return c.Type(arrow.Field{Name: field.Name, Type: t.StorageType(), Metadata: named})
	case *arrow.DictionaryType:
		return c.Type(arrow.Field{Name: field.Name, Type: t.ValueType})
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return inUnit(types.TimestampTZ, t.Unit), nil
		}
		return inUnit(types.Timestamp, t.Unit), nil
	case *arrow.FixedSizeBinaryType:
		if extension, _ := field.Metadata.GetValue(extensionKey); extension == uuidExtension && t.ByteWidth == 16 {
			return types.UUID, nil
		}
	case *arrow.Time64Type:
		return inUnit(types.Time, t.Unit), nil
	case arrow.DecimalType:
		precision, scale := int(t.GetPrecision()), int(t.GetScale())
		if t.ID() == arrow.DECIMAL128 && scale == 0 && field.Metadata.FindKey(hugeIntKey) >= 0 {
			return types.HugeInt, nil
		}
		if t.ID() == arrow.DECIMAL256 && precision > types.MaxPrecision && scale >= 0 && scale <= widedecimal.MaxScale {
			return widedecimal.Type(scale, c.WideDecimal), nil
		}
		if precision > 0 && precision <= types.MaxPrecision && scale >= 0 && scale <= precision {
			return types.Decimal(precision, scale), nil
		}
	case *arrow.MapType:
		entry, err := c.Fields([]arrow.Field{t.KeyField(), t.ItemField()})
		if err != nil {
			return types.Type{}, err
		}
		return types.Map(entry[0].Type, entry[1].Type), nil
	case arrow.ListLikeType:
		element, err := c.Type(t.ElemField())
		return types.List(element), err
	case *arrow.StructType:
		if t.NumFields() > 0 {
			fields, err := c.Fields(t.Fields())
			return types.Struct(fields...), err
		}
	}
	if t, ok := sqlTypes[field.Type.ID()]; ok {
		if extension, _ := field.Metadata.GetValue(extensionKey); extension == jsonExtension && t.ID == types.VarcharID {
			return types.JSON, nil
		}
		return t, nil
	}
	return types.Type{}, sqlerr.New(sqlerr.Unsupported, "the Arrow type %s of the column %q is not supported", field.Type, field.Name)
}

func inUnit(t types.Type, unit arrow.TimeUnit) types.Type {
	if unit == arrow.Nanosecond {
		return t.InNanos()
	}
	return t
}
