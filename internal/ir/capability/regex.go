package capability

import (
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/pattern"
)

// regexObstacle says why the host cannot make tables of a call's pattern, or is empty.
func regexObstacle(e *expr.Expr) string {
	if !pattern.IsTakenBy(e.Func) {
		return ""
	}
	switch program := pattern.Compile(e); {
	case program == nil:
		return "on the GPU, all the arguments of " + e.Func.Name + " but the first must be constants"
	case program.TooLarge():
		return "the pattern of " + e.Func.Name + " is too large for the GPU's tables"
	}
	return ""
}
