package plan

import (
	"context"
	"errors"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
)

// Capabilities is what placement knows of a GPU.
type Capabilities struct {
	ComputeCapability int   // 90 for 9.0
	SharedMemory      int   // the most bytes that one block can have
	Memory            int64 // the bytes that gsql may use

	// Unusable says why no kernel can run at all, such as an NVRTC that cannot target the card.
	Unusable string
}

// ErrDeviceLost follows a fault in a kernel or in the card, after which every call fails.
var ErrDeviceLost = errors.New("the GPU cannot be used again until the program restarts")

// Accelerator is the GPU as the planner sees it.
type Accelerator interface {
	// Capabilities starts the device if need be. It fails if there is no usable one.
	Capabilities() (Capabilities, error)

	// Started reports whether Capabilities would return at once.
	Started() bool

	// Compiled reports whether the ready kernels have been compiled on this machine. It never starts the device.
	Compiled() bool

	// Absent lists the positions of those chunks that are not in device memory. It never starts the device.
	Absent(chunks []*Chunk) []int32
}

// Evaluator computes expressions on the CPU for those who may not import it: the planner, to fold
// constants, and the GPU executor, to word errors and to map dictionaries.
type Evaluator interface {
	// Constant evaluates an expression that reads no column. It refuses, with a Resource error, a list
	// that would take too much memory as a Value.
	Constant(e *expr.Expr) (value.Value, error)

	// Each evaluates an expression of a single column for each row of a host vector. The result is
	// on the Go heap. A row that raises a Data error is NULL in it, and is listed in failed.
	Each(e *expr.Expr, input *batch.Vector) (result *batch.Vector, failed []int32, err error)

	// Within gives an evaluator that stops, with a Canceled error, once the context has ended.
	Within(ctx context.Context) Evaluator

	// Err is that error, or nil. Whoever plans a long statement stops by it too.
	Err() error
}
