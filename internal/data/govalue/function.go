package govalue

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// Function is a Go func that takes and gives SQL values.
type Function struct {
	Parameters []Parameter
	Variadic   bool // the last parameter stands for any number of arguments
	Result     types.Type

	called       reflect.Value
	takesContext bool
}

// Parameter is one that an argument fills.
type Parameter struct {
	Takes     string // a type's name or, where the argument keeps its own type, any, number, temporal, list or struct
	TakesNull bool
	goType    reflect.Type
}

// Panic is the error of a Function that panicked.
type Panic struct {
	Cause any
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprint("panic: ", p.Cause) }

var (
	namedTypes = map[reflect.Type]types.Type{
		reflect.TypeFor[time.Time](): types.Timestamp, reflect.TypeFor[time.Duration](): types.Interval,
		reflect.TypeFor[Interval](): types.Interval, reflect.TypeFor[*big.Int](): types.HugeInt, reflect.TypeFor[json.RawMessage](): types.JSON,
		reflect.TypeFor[[16]byte](): types.UUID,
	}
	typesByKind = map[reflect.Kind]types.Type{
		reflect.Bool: types.Boolean, reflect.String: types.Varchar, reflect.Float32: types.Float, reflect.Float64: types.Double,
		reflect.Int8: types.TinyInt, reflect.Int16: types.SmallInt, reflect.Int32: types.Integer, reflect.Int64: types.BigInt, reflect.Int: types.BigInt,
		reflect.Uint8: types.UTinyInt, reflect.Uint16: types.USmallInt, reflect.Uint32: types.UInteger, reflect.Uint64: types.UBigInt, reflect.Uint: types.UBigInt,
	}
	decimalType = reflect.TypeFor[Decimal]()
)

// NewFunction reads a func's signature. The result's type is the given one or, if that is Null, follows from its Go type.
func NewFunction(goFunc any, result types.Type) (*Function, error) {
	f := &Function{called: reflect.ValueOf(goFunc), Result: result}
	if f.called.Kind() != reflect.Func || f.called.IsNil() {
		return nil, errors.New("it must be a func that is not nil")
	}
	signature := f.called.Type()
	if results := signature.NumOut(); results != 1 && (results != 2 || signature.Out(1) != reflect.TypeFor[error]()) || signature.Out(0) == reflect.TypeFor[error]() {
		return nil, errors.New("it must return a value, or a value and an error")
	}
	f.Variadic = signature.IsVariadic()
	for i := range signature.NumIn() {
		goType := signature.In(i)
		if i == 0 && goType == reflect.TypeFor[context.Context]() {
			f.takesContext = true
			continue
		}
		if f.Variadic && i == signature.NumIn()-1 {
			goType = goType.Elem()
		}
		takes, takesNull := parameterFor(goType)
		if takes == "" {
			return nil, fmt.Errorf("no SQL value can be passed as a %s", goType)
		}
		f.Parameters = append(f.Parameters, Parameter{takes, takesNull, goType})
	}
	if result.ID == types.NullID {
		var known bool
		if f.Result, known = typeFor(signature.Out(0), 0); !known {
			return nil, fmt.Errorf("a result of %s does not show its SQL type; name that with Returns", signature.Out(0))
		}
	}
	return f, nil
}

// typeFor is the SQL type that stands for a Go type, if there is just one.
func typeFor(goType reflect.Type, depth int) (_ types.Type, known bool) {
	if t, known := namedTypes[goType]; known {
		return t, true
	}
	switch kind := goType.Kind(); {
	case depth > maxNesting:
		return types.Null, false
	case kind == reflect.Pointer:
		return typeFor(goType.Elem(), depth+1)
	case goType.Implements(reflect.TypeFor[driver.Valuer]()):
		return types.Null, false
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return types.Blob, true
	case kind == reflect.Slice:
		element, known := typeFor(goType.Elem(), depth+1)
		return types.List(element), known
	}
	t, known := typesByKind[goType.Kind()]
	return t, known
}

// parameterFor gives an empty name for a type that assign cannot fill.
func parameterFor(goType reflect.Type) (takes string, takesNull bool) {
	if _, named := namedTypes[goType]; !named && goType.Kind() == reflect.Pointer {
		goType, takesNull = goType.Elem(), true
	}
	t, named := namedTypes[goType]
	switch kind := goType.Kind(); {
	case goType == decimalType:
		return "number", takesNull
	case t.IsTemporal():
		return "temporal", takesNull
	case named:
		return t.Spelling(), takesNull
	case goType == reflect.TypeFor[any](), reflect.PointerTo(goType).Implements(reflect.TypeFor[sql.Scanner]()):
		return "any", true
	case kind == reflect.Float32, kind == reflect.Float64: // no other number is passed as a FLOAT without a cast
		return types.Double.Spelling(), takesNull
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return types.Blob.Spelling(), takesNull
	case kind == reflect.Slice:
		return "list", takesNull
	case kind == reflect.Struct:
		return "struct", takesNull
	case kind == reflect.Map:
		return "any", takesNull
	}
	if t, known := typesByKind[goType.Kind()]; known {
		return t.Spelling(), takesNull
	}
	return "", false
}

// ParameterAt is the one that an argument in that position fills.
func (f *Function) ParameterAt(position int) *Parameter {
	return &f.Parameters[min(position, len(f.Parameters)-1)]
}

// Caller makes calls that have one number of arguments. It serves one goroutine.
type Caller struct {
	function *Function
	all      []reflect.Value
	args     []reflect.Value // those after the context
	stack    string          // of its first panic, since a trace for each row would be slow
}

// NewCaller prepares calls with that many arguments.
func (f *Function) NewCaller(ctx context.Context, count int) *Caller {
	c := &Caller{function: f}
	if f.takesContext {
		c.all = append(c.all, reflect.ValueOf(&ctx).Elem())
	}
	for i := range count {
		c.all = append(c.all, reflect.New(f.ParameterAt(i).goType).Elem())
	}
	c.args = c.all[len(c.all)-count:]
	return c
}

// Call gives NULL, without calling, for a NULL that its parameter does not take.
func (c *Caller) Call(args []value.Value) (result value.Value, err error) {
	f := c.function
	for i := range args {
		if args[i].Null && !f.ParameterAt(i).TakesNull {
			return value.Null(f.Result), nil
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			if c.stack == "" {
				c.stack = string(debug.Stack())
			}
			err = &Panic{cause, c.stack}
		}
	}()
	for i, to := range c.args {
		to.SetZero() // the func may have kept what the last call gave it
		if err := assign(to, args[i]); err != nil {
			return result, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	results := f.called.Call(c.all)
	if len(results) == 2 && !results[1].IsNil() {
		failure := results[1].Interface().(error)
		return result, fmt.Errorf("%w", failure) // which words it here, where a panic of its Error method is caught
	}
	if result, err = FromGoAs(results[0].Interface(), f.Result); err != nil {
		return result, fmt.Errorf("its result: %w", err)
	}
	return result, nil
}
