package eval

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// callRegistered runs a function of the host program for each row whose operands did not fail. Its error or its panic is
// a fault of that row, like any other, since it may be called for a value that no row turns out to need.
func callRegistered(c *call) {
	caller := c.source.Func.Go.NewCaller(cmp.Or(c.ctx, context.Background()), len(c.args))
	args, results, bytes := make([]value.Value, len(c.args)), make([]value.Value, c.rows), 0
	for row := range results {
		results[row] = value.Null(c.out.Type)
		if !isValid(c.out.valid(), row) || c.out.failedAt(int32(row)) || c.stopped() {
			continue
		}
		for i, arg := range c.args {
			args[i] = arg.Value(row)
		}
		if result, err := caller.Call(args); err != nil {
			c.sites = append(c.sites, site{err: c.failureOf(err)})
			c.raise(row, fault{int32(len(c.sites)), int32(row)})
		} else if bytes += heldBytes(&result); c.roomFor(bytes) {
			results[row] = result
		}
	}
	if !c.stopped() {
		c.share(c.adopt(batch.FromValues(c.out.Type, results)))
	}
}

func (c *call) failureOf(err error) error {
	failure := sqlerr.At(c.source.Pos, sqlerr.Data, "function %s: %w", c.source.Func, err)
	if panicked, ok := errors.AsType[*govalue.Panic](err); ok {
		failure.Hint = panicked.Stack
	}
	return failure
}

func isPanic(err error) bool {
	_, panicked := errors.AsType[*govalue.Panic](err)
	return panicked
}

// heldBytes is the memory of a value's text and parts.
func heldBytes(v *value.Value) int {
	bytes := len(v.Str) + len(v.Children)*int(unsafe.Sizeof(*v))
	for i := range v.Children {
		bytes += heldBytes(&v.Children[i])
	}
	return bytes
}
