package codegen

import (
	"math"

	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
)

// Value is one row's value of a column or an expression, in registers.
type Value struct {
	Type types.Type

	// Storage is the C type of Code. Integers, booleans and dictionary codes take at least an i32.
	Storage types.Physical

	// Code and Null are C++ expressions free of side effects. Null is "false" if the value never is
	// NULL. Under a NULL, Code is arbitrary but harmless to compute with, and a Str is empty.
	Code, Null string

	// Dict, if set, is what Code indexes. A computed value's may repeat an entry.
	Dict *batch.Vector

	// Facts are tightened by what the storage proves.
	Facts expr.Facts

	// Vector and Row are set for a column that was loaded as it is. A list or a struct has no Code:
	// where it is not NULL, it is that row of that vector.
	Vector *batch.Vector
	Row    string

	failure  failure
	constant *value.Value // set for a constant that is not NULL
}

// CType names the C type of a physical form.
func CType(p types.Physical) string {
	return [...]string{"i8", "i16", "i32", "i64", "i128", "float", "double", "Interval", "Str", "", ""}[p]
}

// registers is the form in which a value of any range is held.
func registers(p types.Physical) types.Physical { return max(p, types.Int32) }

// As is v's Code converted to another numeric form.
func (k *Kernel) As(v Value, p types.Physical) string {
	if v.Storage == p {
		return v.Code
	}
	return "((" + CType(p) + ")" + v.Code + ")"
}

func (v Value) isInteger() bool { return v.Dict == nil && v.Storage.IsInteger() }

func (v Value) bounds() bounds {
	if v.Facts.Bounded {
		return bounds{v.Facts.Min, v.Facts.Max}
	}
	return boundsOf(v.Type.Limits()).within(boundsOf(v.Storage.Limits()))
}

// isTrue is the condition under which a BOOLEAN is TRUE.
func (v Value) isTrue() string { return both(not(v.Null), v.Code) }

// storageFor is the form of the registers that hold a range. General kernels have only two forms, so that they are few.
func (k *Kernel) storageFor(proven bounds) types.Physical {
	if k.general {
		return max(proven.storage(), types.Int64)
	}
	return proven.storage()
}

// integer assigns code, of any C integer type, to a variable of the narrowest type that holds the proven range.
func (k *Kernel) integer(t types.Type, code string, proven bounds) Value {
	storage := k.storageFor(proven)
	return Value{Type: t, Storage: storage, Code: k.let(CType(storage), code), Null: never, Facts: proven.onto(expr.Facts{})}
}

// scalar assigns code to a variable, for a value of which nothing is known but its type.
func (k *Kernel) scalar(t types.Type, code string) Value {
	storage := t.Physical()
	if storage.IsInteger() {
		return k.integer(t, code, boundsOf(t.Limits()))
	}
	return Value{Type: t, Storage: storage, Code: k.let(CType(storage), code), Null: never}
}

// tightened applies what the planner proved of an integer.
func (k *Kernel) tightened(v Value, facts expr.Facts) Value {
	if !facts.Bounded || !v.isInteger() {
		return v
	}
	proven := v.bounds().within(bounds{facts.Min, facts.Max})
	v.Facts = proven.onto(v.Facts)
	if storage := proven.storage(); storage < v.Storage {
		v.Code, v.Storage = k.As(v, storage), storage
	}
	return v
}

// literal passes an integer in that form.
func (k *Kernel) literal(x int128.Int, storage types.Physical) string {
	if storage == types.Int128 {
		return "join_halves(" + k.Param("i64", uint64(x.Hi)) + ", " + k.Param("u64", x.Lo) + ")"
	}
	return k.Param(CType(storage), x.Lo)
}

func (k *Kernel) double(x float64) string { return k.Param("double", math.Float64bits(x)) }

// text passes a constant string.
func (k *Kernel) text(s string) string {
	return "Str{" + k.pooled("u8", []byte(s)) + ", " + k.Param("i32", uint64(len(s))) + "}"
}

// null is the NULL of a scalar type.
func null(t types.Type) Value {
	v := Value{Type: t, Storage: t.Physical(), Null: always}
	if v.Storage.IsInteger() {
		v.Storage, v.Facts = types.Int32, bounds{}.onto(expr.Facts{})
	}
	v.Code = CType(v.Storage) + "{}"
	return v
}

// absent is the NULL of any type.
func (k *Kernel) absent(t types.Type) Value { return k.constant(value.Null(t)) }

// constant passes a constant. Its Code reads only params, so it is valid in any scope.
func (k *Kernel) constant(c value.Value) Value {
	if c.Type.IsNested() {
		return k.nestedConstant(batch.FromValues(c.Type, []value.Value{c}))
	}
	if c.Null {
		return null(c.Type)
	}
	v := Value{Type: c.Type, Storage: c.Type.Physical(), Null: never, Facts: expr.Facts{NotNull: true}, constant: &c}
	switch v.Storage {
	case types.Float32:
		v.Code = "((float)" + k.double(c.Float) + ")"
	case types.Float64:
		v.Code = k.double(c.Float)
	case types.Months:
		v.Code = "Interval{" + k.Param("i32", uint64(c.Interval.Months)) + ", " + k.Param("i32", uint64(c.Interval.Days)) +
			", " + k.Param("i64", uint64(c.Interval.Micros)) + "}"
	case types.Bytes:
		v.Code = k.text(c.Str)
	default:
		exact := bounds{c.Int, c.Int}
		v.Storage, v.Facts = exact.storage(), exact.onto(v.Facts)
		v.Code = k.literal(c.Int, v.Storage)
	}
	return v
}

// nestedConstant is the one row of a host vector.
func (k *Kernel) nestedConstant(row *batch.Vector) Value {
	v := Value{Type: row.Type, Storage: row.Storage, Null: never, Row: "0", Vector: columns.UploadVector(k.env.Queue, row)}
	if row.IsNull(0) {
		v.Null = always
	}
	return v
}
