package codegen

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
)

// call is an operation that needs all its operands, which have been emitted.
type call struct {
	*compiler
	e    *expr.Expr
	args []Value

	null    string  // some operand is NULL
	failure failure // of the operands
	bad     string  // the operation itself fails, unless an operand is NULL
}

// form generates the CUDA code of one SQL function, given a call whose operands have been emitted.
type form func(*call) Value

func (c *compiler) start(e *expr.Expr, operands []*expr.Expr) *call {
	started := &call{compiler: c, e: e, args: make([]Value, len(operands)), null: never, bad: never}
	for i, operand := range operands {
		arg := c.emit(operand)
		started.args[i] = arg
		started.null = either(started.null, arg.Null)
		started.failure = c.firstFailure(started.failure, arg.failure)
	}
	return started
}

// abandon fails the queue, so that nothing is launched, and returns a stand-in for e.
func (c *compiler) abandon(e *expr.Expr, err error) Value {
	if c.general { // the Stepper has the queue
		c.abandoned = err
		return null(types.Boolean)
	}
	c.env.Queue.Fail(err)
	return c.absent(e.Type)
}

// checked reports whether the operation must look for its own failure.
func (c *call) checked() bool { return !c.e.Safe }

// failIf adds a condition under which the operation fails.
func (c *call) failIf(condition string) {
	if c.checked() {
		c.bad = either(c.bad, condition)
	}
}

// finish makes v the result of a function that is NULL wherever an operand is.
func (c *call) finish(v Value) Value {
	v.Type, v.Vector, v.Row, v.constant = c.e.Type, nil, "", nil
	v.Null, v.failure = c.null, c.failure
	if c.e.Op == expr.TryCast {
		v.Null = either(v.Null, c.bad)
	} else if c.bad != never {
		at := site{operands: make([]Value, len(c.args)), replay: c.replay}
		for i, arg := range c.args {
			at.operands[i] = c.Text(arg)
		}
		v.failure = c.firstFailure(c.failure, c.failWhen(both(not(c.null), c.bad), at))
	}
	v.Null = c.let("bool", v.Null)
	return v
}

// replay adds any constants that were not emitted.
func (c *call) replay(operands []*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: c.e.Op, Type: c.e.Type, Func: c.e.Func, Pos: c.e.Pos, Args: slices.Concat(operands, c.e.Args[len(operands):])}
}

// result finishes with code of the result's type.
func (c *call) result(code string) Value { return c.finish(c.scalar(c.e.Type, code)) }

// ranged finishes with an integer within a range.
func (c *call) ranged(code string, proven bounds) Value {
	return c.finish(c.integer(c.e.Type, code, proven))
}

// arg is an operand at the full width of its type, and a Str if it is a string.
func (c *call) arg(i int) string {
	v := c.Text(c.args[i])
	return c.As(v, registers(v.Type.Physical()))
}

func (c *call) allArgs() []string {
	codes := make([]string, len(c.args))
	for i := range c.args {
		codes[i] = c.arg(i)
	}
	return codes
}

// trait says how a CUDA function is called.
type trait uint8

const (
	fails     trait = 1 << iota // its last parameter is a bool& that it sets on failure
	costly                      // it is skipped for rows that are NULL, have failed or do not need it
	allocates                   // its first parameter is the Scratch; implies costly
)

// invoke returns the C++ expression that calls a CUDA function. The caller must assign it to a variable straight
// away: evaluating it is what sets the flag that c.bad tests.
func (c *call) invoke(header, function string, traits trait, args ...string) string {
	c.Include(header)
	if traits&allocates != 0 {
		c.scratch = true
		args = append([]string{"scratch"}, args...)
	}
	if traits&fails != 0 {
		flag := c.flag("bad")
		c.failIf(flag)
		args = append(args, flag)
	}
	code := function + "(" + strings.Join(args, ", ") + ")"
	if traits&(costly|allocates) == 0 {
		return code
	}
	return c.onlyIfNeeded(code)
}

// flag declares a bool for a CUDA function to set.
func (c *call) flag(prefix string) string {
	name := c.Name(prefix)
	c.Line("bool %s = false;", name)
	return name
}

// nullIf makes a finished result NULL under one more condition.
func (c *call) nullIf(v Value, condition string) Value {
	v.Null = c.let("bool", either(v.Null, condition))
	return v
}

func (c *call) onlyIfNeeded(code string) string {
	if c.needed != always {
		c.skipped++
	}
	skipped := "0"
	if p := c.e.Type.Physical(); p == types.Bytes || p == types.Months {
		skipped = CType(p) + "{}"
	}
	return choose(both(c.needed, not(either(c.null, c.failure.happened()))), code, skipped)
}

// direct is the form of a function that passes its operands to a CUDA function.
func direct(header, function string, traits trait) form {
	return func(c *call) Value { return c.result(c.invoke(header, function, traits, c.allArgs()...)) }
}

// directWithin is direct for an integer result of a known range.
func directWithin(header, function string, traits trait, proven bounds) form {
	return func(c *call) Value { return c.ranged(c.invoke(header, function, traits, c.allArgs()...), proven) }
}
