package codegen

import (
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// What the generated code computes is tested in package project, against the CPU.

func TestEveryFunctionHasItsForm(t *testing.T) {
	for _, declared := range function.All() {
		built := declared.Has(function.Builds)
		if has := forms[declared] != nil || built; has == declared.Has(function.CPUOnly) {
			t.Errorf("%s: CPUOnly is %v, and so is having a CUDA form", declared.Name, has)
		}
	}
}

// generate emits expressions over columns whose IDs are their storage.
func generate(exprs ...*expr.Expr) (source string, values []Value) {
	k := New(Env{})
	columnTypes := map[expr.ColumnID]types.Type{}
	for _, e := range exprs {
		e.Any(func(node *expr.Expr) bool {
			if node.Op == expr.Column {
				columnTypes[node.Column] = node.Type
			}
			return false
		})
	}
	values = k.Exprs(exprs, func(id expr.ColumnID) Value {
		return k.Load(&batch.Vector{Type: columnTypes[id], Storage: types.Physical(id)}, "row", never, expr.Facts{})
	})
	return k.source(256, ""), values
}

func stored(storage types.Physical, t types.Type) *expr.Expr {
	return expr.Ref(expr.ColumnID(storage), t)
}

// discounted is price * (1 - discount) and that times (1 + discount), in wide decimals.
func discounted() []*expr.Expr {
	money := types.Decimal(16, 2)
	price, discount, whole := stored(types.Int32, money), stored(types.Int8, money), expr.Const(value.Int(money, 100))
	net := expr.Apply(function.Multiply, types.Decimal(32, 4), price, expr.Apply(function.Subtract, money, whole, discount))
	return []*expr.Expr{net, expr.Apply(function.Multiply, types.Decimal(38, 6), net, expr.Apply(function.Add, money, whole, discount))}
}

func TestNarrowStorageMakesArithmeticNarrowAndUnchecked(t *testing.T) {
	source, values := generate(discounted()...)
	if values[1].Storage != types.Int64 || values[1].failure.possible() || strings.Contains(source, "i128") || strings.Count(source, "multiply") != 2 {
		t.Errorf("want two unchecked 64-bit products:\n%s", source)
	}
}

func TestLiteralsStayOutOfTheSource(t *testing.T) {
	sourceWith := func(word string, number int64) string {
		name, count := stored(types.Bytes, types.Varchar), stored(types.Int64, types.BigInt)
		source, _ := generate(
			expr.Apply(function.Like, types.Boolean, name, expr.Const(value.Varchar("%"+word+"%"))),
			expr.Apply(function.Equal, types.Boolean, name, expr.Const(value.Varchar(word))),
			expr.Apply(function.Modulo, types.BigInt, count, expr.Const(value.Int(types.BigInt, number))),
		)
		return source
	}
	if a, b := sourceWith("special", 7), sourceWith("another, longer one", 1000); a != b {
		t.Errorf("the sources differ:\n%s\n%s", a, b)
	}
}

func BenchmarkGenerate(b *testing.B) {
	exprs := discounted()
	for b.Loop() {
		generate(exprs...)
	}
}
