package codegen

import (
	"github.com/gsql/gsql/internal/data/regex"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

// withRegex is the form of a function whose only emitted operand is its text. The others are constants, which reach the
// kernel as tables. If they are in error, every row that is not NULL fails, and the CPU says why.
func withRegex(header, name string, traits trait) form {
	return func(c *call) Value {
		program := pattern.Compile(c.e)
		if c.checked() {
			fails := uint64(0)
			if program.Fails() {
				fails, program = 1, regex.Compile(regex.Call{Kind: pattern.Kind(c.e.Func)})
			}
			c.failIf(c.Param("bool", fails))
		}
		return c.result(c.invoke(header, name, traits, c.pooled("Regex", program.Packed()), c.arg(0)))
	}
}

// eachRegex visits the functions that take a pattern, with constants for all but the text.
func eachRegex(visit func(e *expr.Expr)) {
	for _, f := range function.All() {
		if pattern.IsTakenBy(f) {
			signature := f.Signatures[0]
			args := []*expr.Expr{expr.Ref(0, signature.Args[0])}
			for _, t := range signature.Args[1:] {
				args = append(args, expr.Const(value.Value{Type: t}))
			}
			visit(expr.Apply(f, signature.Result, args...))
		}
	}
}
