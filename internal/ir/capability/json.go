package capability

import (
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// TakesPath reports the functions that follow a JSON path on the GPU. It may be given nil.
func TakesPath(f *function.Function) bool {
	return f == function.JSONExtract || f == function.JSONExtractString || f == function.JSONType || f == function.JSONArrayLength
}

// tableObstacle says why the host cannot make tables of a call's pattern or path, or is empty.
func tableObstacle(e *expr.Expr) string {
	if TakesPath(e.Func) && (e.Args[1].Op != expr.Constant || e.Args[1].Value.Null) {
		return "on the GPU, the path of " + e.Func.Name + " must be a constant"
	}
	return regexObstacle(e)
}
