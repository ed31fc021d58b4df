package writer

import (
	"cmp"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/internal/data/types"
)

const noID = -1

func groupNode(name string, repetition parquet.Repetition, fields []types.Field) (_ *schema.GroupNode, err error) {
	children := make(schema.FieldList, len(fields))
	for i, field := range fields {
		if children[i], err = fieldNode(field.Name, parquet.Repetitions.Optional, field.Type); err != nil {
			return nil, err
		}
	}
	return schema.NewGroupNode(name, repetition, children, noID)
}

// fieldNode describes a column, within which everything is optional but a map's keys.
func fieldNode(name string, repetition parquet.Repetition, t types.Type) (schema.Node, error) {
	switch t.ID {
	case types.StructID:
		return groupNode(name, repetition, t.Fields)
	case types.MapID:
		return mapNode(name, repetition, t)
	case types.ListID:
		repeated, err := groupNode("list", parquet.Repetitions.Repeated, []types.Field{{Name: "element", Type: t.Element()}})
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNodeLogical(name, repetition, schema.FieldList{repeated}, schema.NewListLogicalType(), noID)
	}
	physical, annotation, length := storedAs(t)
	return schema.NewPrimitiveNodeLogical(name, repetition, annotation, physical, length, noID)
}

func mapNode(name string, repetition parquet.Repetition, t types.Type) (schema.Node, error) {
	key, keyErr := fieldNode("key", parquet.Repetitions.Required, t.Key())
	value, err := fieldNode("value", parquet.Repetitions.Optional, t.Value())
	if err = cmp.Or(keyErr, err); err != nil {
		return nil, err
	}
	entries, err := schema.NewGroupNode("key_value", parquet.Repetitions.Repeated, schema.FieldList{key, value}, noID)
	if err != nil {
		return nil, err
	}
	return schema.NewGroupNodeLogical(name, repetition, schema.FieldList{entries}, schema.MapLogicalType{}, noID)
}

func storedAs(t types.Type) (physical parquet.Type, annotation schema.LogicalType, length int) {
	is, plain := &parquet.Types, schema.NoLogicalType{}
	switch t.ID {
	case types.BooleanID:
		return is.Boolean, plain, -1
	case types.BigIntID:
		return is.Int64, plain, -1
	case types.UBigIntID:
		return is.Int64, schema.NewIntLogicalType(64, false), -1
	case types.UUIDID:
		return is.FixedLenByteArray, schema.UUIDLogicalType{}, 16
	case types.HugeIntID:
		return is.FixedLenByteArray, schema.NewDecimalLogicalType(types.MaxPrecision, 0), 16
	case types.FloatID:
		return is.Float, plain, -1
	case types.DoubleID:
		return is.Double, plain, -1
	case types.DecimalID:
		annotation = schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale))
		if t.Physical() == types.Int128 {
			return is.FixedLenByteArray, annotation, 16
		}
		return is.Int64, annotation, -1
	case types.VarcharID, types.EnumID:
		return is.ByteArray, schema.StringLogicalType{}, -1
	case types.JSONID:
		return is.ByteArray, schema.JSONLogicalType{}, -1
	case types.BlobID:
		return is.ByteArray, plain, -1
	case types.DateID:
		return is.Int32, schema.DateLogicalType{}, -1
	case types.TimeID:
		return is.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitMicros), -1
	case types.TimestampID, types.TimestampTZID:
		return is.Int64, schema.NewTimestampLogicalType(t.ID == types.TimestampTZID, schema.TimeUnitMicros), -1
	case types.TimeNSID:
		return is.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitNanos), -1
	case types.TimestampNSID, types.TimestampTZNSID:
		return is.Int64, schema.NewTimestampLogicalType(t.IsZoned(), schema.TimeUnitNanos), -1
	case types.IntervalID:
		return is.FixedLenByteArray, schema.IntervalLogicalType{}, 12
	}
	return is.Int32, schema.NewIntLogicalType(int8(t.Bits()), !t.IsUnsigned()), -1
}

// schemaElements lists a schema as the footer holds it.
func schemaElements(root *schema.GroupNode) (elements []thriftStruct) {
	for _, element := range schema.ToThrift(root) {
		// The format asks for the legacy annotation on local times too, which the library leaves out. Nanoseconds have none.
		switch logical := element.LogicalType; {
		case logical == nil:
		case logical.IsSetTIME() && logical.TIME.Unit.IsSetMICROS():
			setEnum(&element.ConvertedType, schema.ConvertedTypes.TimeMicros)
		case logical.IsSetTIMESTAMP() && logical.TIMESTAMP.Unit.IsSetMICROS():
			setEnum(&element.ConvertedType, schema.ConvertedTypes.TimestampMicros)
		}
		elements = append(elements, element)
	}
	return elements
}

// setEnum fills a field whose type Arrow's library does not let us name.
func setEnum[T ~int64](field **T, to schema.ConvertedType) { *field = new(T(to)) }
