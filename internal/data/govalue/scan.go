package govalue

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// Scan copies one column of a row to where destination points. During a long list it ends with poll's
// error, if there is one.
func Scan(destination any, layout *rowformat.Layout, row []byte, column int, poll func() error) error {
	pointer := reflect.ValueOf(destination)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("the destination is a %T, and must be a pointer that is not nil", destination)
	}
	if !layout.IsNull(row, column) && scanDirectly(destination, layout, row, column) {
		return nil
	}
	if layout.Fields[column].Type.ID == types.ListID && !layout.IsNull(row, column) {
		if slice := sliceFor(pointer); slice != nil {
			return scanList(pointer.Elem(), slice, layout, row, column, poll)
		}
	}
	return assign(pointer.Elem(), layout.Value(row, column))
}

// sliceFor is the type of slice that assign would make of a list, or nil.
func sliceFor(pointer reflect.Value) reflect.Type {
	switch pointer.Interface().(type) {
	case *any:
		return reflect.TypeFor[[]any]()
	case *json.RawMessage, sql.Scanner:
		return nil
	}
	if to := pointer.Type().Elem(); to.Kind() == reflect.Slice {
		return to
	}
	return nil
}

// scanList makes no Value of the whole list, which would take many times its memory.
func scanList(to reflect.Value, slice reflect.Type, layout *rowformat.Layout, row []byte, column int, poll func() error) error {
	const elementsBetweenPolls = 1 << 14
	count, next := layout.Elements(row, column)
	list := reflect.MakeSlice(slice, count, count)
	to.Set(list)
	for i := range count {
		err := assign(list.Index(i), next())
		if err == nil && (i+1)%elementsBetweenPolls == 0 {
			err = poll()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scanDirectly handles the usual pairs of type and destination, with no reflection.
func scanDirectly(destination any, layout *rowformat.Layout, row []byte, column int) bool {
	field := &layout.Fields[column]
	id := field.Type.ID
	switch d := destination.(type) {
	case *int64:
		if id >= types.TinyIntID && id <= types.BigIntID {
			*d = layout.Int(row, column)
			return true
		}
	case *int:
		if id >= types.TinyIntID && id <= types.BigIntID && strconv.IntSize == 64 {
			*d = int(layout.Int(row, column))
			return true
		}
	case *int32:
		if id >= types.TinyIntID && id <= types.IntegerID {
			*d = int32(layout.Int(row, column))
			return true
		}
	case *bool:
		if id == types.BooleanID {
			*d = layout.Int(row, column) != 0
			return true
		}
	case *float64:
		if field.Type.IsFloat() {
			*d = layout.Float(row, column)
			return true
		}
	case *time.Time:
		if field.Type.IsTemporal() {
			*d = toTime(field.Type, layout.Int(row, column))
			return true
		}
	case *string:
		if id == types.VarcharID {
			*d = string(layout.Bytes(row, column))
			return true
		}
	case *sql.RawBytes:
		if *d == nil {
			*d = sql.RawBytes{}
		}
		*d = appendText((*d)[:0], layout, row, column)
		return true
	}
	return false
}

func appendText(out []byte, layout *rowformat.Layout, row []byte, column int) []byte {
	switch field := &layout.Fields[column]; {
	case field.Type.ID == types.VarcharID:
		return append(out, layout.Bytes(row, column)...)
	case field.Physical.IsInteger():
		return text.AppendStored(out, layout.Int128(row, column), field.Type)
	}
	return text.Append(out, layout.Value(row, column))
}

func assign(to reflect.Value, v value.Value) error {
	switch d := to.Addr().Interface().(type) {
	case *any:
		*d = Natural(v)
		return nil
	case *json.RawMessage:
		*d = AppendJSON(nil, v)
		return nil
	case *sql.NullString:
		if *d = (sql.NullString{}); !v.Null {
			*d = sql.NullString{String: text.Format(v), Valid: true}
		}
		return nil
	case sql.Scanner:
		return d.Scan(Standard(v))
	}
	switch kind := to.Kind(); {
	case v.Null && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map):
		to.SetZero()
		return nil
	case v.Null:
		return fmt.Errorf("a %s cannot hold NULL; scan into a pointer or a sql.Null", to.Type())
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Elem(), v)
	case kind == reflect.String:
		to.SetString(text.Format(v))
		return nil
	case v.Type.IsNested():
		return assignNested(to, v)
	case assignScalar(to, v):
		return nil
	}
	return cannotHold(to, v)
}

func cannotHold(to reflect.Value, v value.Value) error {
	return fmt.Errorf("a %s cannot hold the %s %.60s", to.Type(), v.Type, text.Format(v))
}

// assignScalar refuses to drop a fraction or to wrap. Only a float may round.
func assignScalar(to reflect.Value, v value.Value) bool {
	whole, isWhole := wholeNumber(v)
	switch d := to.Addr().Interface().(type) {
	case *time.Time:
		*d = toTime(v.Type, v.Int.Int64())
		return v.Type.IsTemporal()
	case *time.Duration:
		return assignDuration(d, v)
	case *big.Int:
		d.Set(whole.Big())
		return isWhole
	}
	switch {
	case to.Kind() == reflect.Bool && v.Type.ID == types.BooleanID:
		to.SetBool(v.IsTrue())
	case to.CanInt() && isWhole && whole.IsInt64() && !to.OverflowInt(whole.Int64()):
		to.SetInt(whole.Int64())
	case to.CanUint() && isWhole && whole.Hi == 0 && !to.OverflowUint(whole.Lo):
		to.SetUint(whole.Lo)
	case to.CanFloat() && v.Type.IsNumeric() && !to.OverflowFloat(nearestFloat(v)):
		to.SetFloat(nearestFloat(v))
	case to.Kind() == reflect.Slice && to.Type().Elem().Kind() == reflect.Uint8:
		if v.Type.ID != types.BlobID {
			v.Str = text.Format(v)
		}
		to.SetBytes([]byte(v.Str))
	case v.Type.ID == types.UUIDID && to.Kind() == reflect.Array && reflect.TypeFor[[16]byte]().ConvertibleTo(to.Type()):
		to.Set(reflect.ValueOf(text.UUIDBytes(v.Int)).Convert(to.Type()))
	default:
		return false
	}
	return true
}

func assignDuration(to *time.Duration, v value.Value) bool {
	if v.Type.ID == types.TimeNSID {
		*to = time.Duration(v.Int.Int64())
		return true
	}
	micros := v.Int
	if v.Type.ID == types.IntervalID && v.Interval.Months == 0 {
		micros = v.Interval.Length()
	} else if v.Type.ID != types.TimeID {
		return false
	}
	nanos := micros.Mul(int128.From(1000))
	*to = time.Duration(nanos.Int64())
	return nanos.IsInt64()
}

func wholeNumber(v value.Value) (int128.Int, bool) {
	switch {
	case v.Type.ID == types.DecimalID:
		whole, fraction := v.Int.QuoRem(int128.Pow10(int(v.Type.Scale)))
		return whole, fraction == int128.Int{}
	case v.Type.IsFloat():
		whole, fits := int128.FromFloat64(v.Float)
		return whole, fits && whole.Float64() == v.Float
	}
	return v.Int, v.Type.IsInteger()
}

func nearestFloat(v value.Value) float64 {
	if v.Type.IsFloat() {
		return v.Float
	}
	return v.Int.ScaledFloat64(int(v.Type.Scale))
}

func assignNested(to reflect.Value, v value.Value) error {
	isList := v.Type.ID != types.StructID
	switch kind := to.Kind(); {
	case isList && kind == reflect.Map:
		return assignEntries(to, v)
	case isList && kind == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), len(v.Children), len(v.Children)))
	case !isList && kind == reflect.Map && to.Type().Key() == reflect.TypeFor[string]():
		to.Set(reflect.MakeMapWithSize(to.Type(), len(v.Children)))
	case isList || kind != reflect.Struct:
		return cannotHold(to, v)
	}
	for i, child := range v.Children {
		var member reflect.Value
		switch to.Kind() {
		case reflect.Slice:
			member = to.Index(i)
		case reflect.Map:
			member = reflect.New(to.Type().Elem()).Elem()
		default:
			if member = structMember(to, v.Type.Fields[i].Name); !member.IsValid() {
				return fmt.Errorf("a %s has no exported field for %q", to.Type(), v.Type.Fields[i].Name)
			}
		}
		if err := assign(member, child); err != nil {
			return err
		}
		if to.Kind() == reflect.Map {
			to.SetMapIndex(reflect.ValueOf(v.Type.Fields[i].Name), member)
		}
	}
	return nil
}

// assignEntries fills a Go map from a MAP, or from the list of key and value structs that Natural makes of one.
func assignEntries(to reflect.Value, v value.Value) error {
	to.Set(reflect.MakeMapWithSize(to.Type(), len(v.Children)))
	for _, entry := range v.Children {
		if fields := entry.Type.Fields; entry.Null || len(fields) != 2 || fields[0].Name != "key" || fields[1].Name != "value" {
			return cannotHold(to, v)
		}
		key, held := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		if err := cmp.Or(assign(key, entry.Children[0]), assign(held, entry.Children[1])); err != nil {
			return err
		}
		if !key.Comparable() {
			return cannotHold(to, v)
		}
		to.SetMapIndex(key, held)
	}
	return nil
}

// structMember finds a field by its db tag, or by its name without regard to case or underscores.
func structMember(record reflect.Value, name string) reflect.Value {
	for i := range record.NumField() {
		field := record.Type().Field(i)
		tag, tagged := field.Tag.Lookup("db")
		if field.IsExported() && (tag == name || !tagged && strings.EqualFold(field.Name, strings.ReplaceAll(name, "_", ""))) {
			return record.Field(i)
		}
	}
	return reflect.Value{}
}
