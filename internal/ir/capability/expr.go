package capability

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

// Casts is for the support page what hasCast is for the engine.
const Casts = "Every cast runs on the GPU, but for text to INTERVAL, between UUID and BLOB, lists and structs to or from text, JSON to or from anything but text, and casts of maps and to arrays of a fixed length."

// hasCast reports whether a cast has a CUDA form. That of a list or a struct has one if those of its parts do.
func hasCast(from, to types.Type) bool {
	if from.ID == types.JSONID || to.ID == types.JSONID {
		return from.IsText() && to.IsText()
	}
	if to.ID == types.MapID || to.Length > 0 {
		return false
	}
	if from.IsNested() || to.IsNested() {
		return from.ID == to.ID && slices.EqualFunc(from.Fields, to.Fields, func(a, b types.Field) bool { return hasCast(a.Type, b.Type) })
	}
	if from.ID == types.UUIDID && to.ID == types.BlobID || from.ID == types.BlobID && to.ID == types.UUIDID {
		return false
	}
	return from.ID != types.VarcharID || to.ID != types.IntervalID
}

// HostOnly reports whether this operation itself, apart from its operands, has no CUDA form.
func HostOnly(e *expr.Expr) bool {
	return AlwaysHostOnly(e) || tableObstacle(e) != "" || splitsConstant(e) || readsSplitDictionary(e)
}

// readsSplitDictionary reports a function of the parts of a dictionary's strings, such as a search of a column of tags.
// The host splits each distinct string once, where the GPU would split each row.
func readsSplitDictionary(e *expr.Expr) bool {
	reads := searchesList(e) || e.Is(function.ListJoin)
	return reads && e.Any(splits) && computedBeforehand(e, true)
}

func searchesList(e *expr.Expr) bool {
	return e.Is(function.ListContains) || e.Is(function.ListPosition)
}

// splits reports the functions that make a list of the parts of a string.
func splits(e *expr.Expr) bool {
	return e.Is(function.StringSplit) || pattern.IsTakenBy(e.Func) && e.Type.IsNested()
}

// splitsConstant reports a split that was too long to fold. The host does it once, where the GPU would for each row.
func splitsConstant(e *expr.Expr) bool {
	return splits(e) && len(e.Args) > 0 && len(expr.Columns(e)) == 0 && !e.Volatile()
}

// AlwaysHostOnly is HostOnly, whatever constants the operands may be.
func AlwaysHostOnly(e *expr.Expr) bool {
	if e.Op == expr.Cast || e.Op == expr.TryCast {
		return e.Args[0].Type.ID != types.NullID && !hasCast(e.Args[0].Type, e.Type)
	}
	return e.Func.Has(function.CPUOnly)
}

// ComparesNested reports whether this operation compares lists or structs, which the GPU cannot do.
func ComparesNested(e *expr.Expr) bool {
	if searchesList(e) {
		return e.Args[1].Type.IsNested()
	}
	return (e.Op == expr.In || e.Func.Has(function.Compares)) && e.Args[0].Type.IsNested()
}

// MakesNested reports whether this operation makes a list or a struct, on either device. It may instead
// find one that exists already: a column, a constant, or a part of either.
func MakesNested(e *expr.Expr) bool {
	return e.Type.IsNested() && e.Op != expr.Column && e.Op != expr.Constant && !e.Func.Has(function.Extracts)
}

// Builds reports whether the GPU itself makes this operation's list or struct. It does so in device
// memory, with kernels of their own.
func Builds(e *expr.Expr) bool {
	if e.Op == expr.Call {
		return e.Func.Has(function.Builds) && e.Type.IsNested() && !HostOnly(e)
	}
	return MakesNested(e) && !HostOnly(e) && e.Args[0].Type.ID != types.NullID
}

// Fusable reports whether the expressions can be computed in registers, within a pipeline's kernel:
// they yield no list or struct but a column, and build none on the way.
func Fusable(exprs ...*expr.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Op != expr.Column && (e.Type.IsNested() || e.Any(Builds)) })
}

// ExprObstacle says why an operator with this expression cannot run on the GPU, or is empty. An operation
// with no CUDA form is no obstacle if the host can compute it beforehand: as a constant, or for each entry
// of a dictionary. Dictionaries says whether the columns that are planned as dictionaries will arrive so.
func ExprObstacle(e *expr.Expr, dictionaries bool) string {
	switch {
	case ComparesNested(e):
		return "the GPU does not compare lists or structs"
	case !HostOnly(e):
		for _, arg := range e.Args {
			if reason := ExprObstacle(arg, dictionaries); reason != "" {
				return reason
			}
		}
		return ""
	case computedBeforehand(e, dictionaries):
		return ""
	case e.Op == expr.Call && e.Func.Go != nil:
		return e.Func.Name + " is a Go function"
	case e.Func.Has(function.CPUOnly):
		return e.Func.Name + " has no GPU form"
	case readsSplitDictionary(e):
		return e.Func.Name + " of a split string needs its column's dictionary"
	case e.Op == expr.Call:
		return tableObstacle(e)
	}
	return fmt.Sprintf("the cast from %s to %s has no GPU form", e.Args[0].Type, e.Type)
}

func computedBeforehand(e *expr.Expr, dictionaries bool) bool {
	columns := len(expr.Columns(e))
	if e.Type.IsNested() {
		return columns == 0 && !e.Volatile()
	}
	// What the GPU builds becomes a column of its own, and the host would then be given that, and no dictionary.
	// Only splits and slices are left to the host, since they are the usual way to read a column of tags or paths.
	built := e.Any(func(node *expr.Expr) bool { return Builds(node) && !splits(node) && !node.Is(function.ListSlice) })
	return dictionaries && columns == 1 && !e.Volatile() && !built &&
		e.Any(func(node *expr.Expr) bool {
			return node.Op == expr.Column && node.Facts.Dictionary && !node.Facts.ManyEntries
		})
}
