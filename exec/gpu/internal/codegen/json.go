package codegen

import (
	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sys/mem"
)

// atPath is the form of a function of a document and a constant path, which reaches the kernel as a table of steps.
// It is NULL where the path leads to nothing. If the path is wrong, every row that is not NULL fails, and the CPU says why.
func atPath(header, name string, traits trait, more ...string) form {
	return func(c *call) Value {
		path, err := jsondoc.ParsePath(c.e.Args[1].Value.Str)
		wrong := uint64(0)
		if err != nil || path.HasWildcard() {
			wrong, path = 1, nil
		}
		if c.checked() {
			c.failIf(c.Param("bool", wrong))
		}
		absent := c.flag("absent")
		args := append([]string{c.arg(0), c.pooled("i64", mem.Of(path.Pack()).Bytes())}, more...)
		return c.nullIf(c.result(c.invoke(header, name, traits, append(args, absent)...)), absent)
	}
}

// eachPath visits the functions that take a path, with a constant one.
func eachPath(visit func(e *expr.Expr)) {
	for _, f := range function.All() {
		if capability.TakesPath(f) {
			visit(expr.Apply(f, f.Signatures[0].Result, expr.Ref(0, types.JSON), expr.Const(value.Varchar("$"))))
		}
	}
}
