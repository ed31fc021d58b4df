package optimize

import (
	"strings"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

// ignoringCase spares a LIKE with a constant pattern the lowering of its text, or gives nil.
//
//	lower(s) LIKE '%a_b%'  =>  s ILIKE '%a_b%'
//	lower(s) LIKE '%A%'    stays, since it matches nothing
func ignoringCase(like *expr.Expr) *expr.Expr {
	text, spelled := like.Args[0], like.Args[1]
	if !text.Is(function.Lower) || spelled.Value.Str != strings.ToLower(spelled.Value.Str) {
		return nil
	}
	folded := expr.Apply(function.ILike, like.Type, text.Args[0], spelled)
	if pattern.Compile(folded).Packed() == nil {
		return nil
	}
	return folded
}
