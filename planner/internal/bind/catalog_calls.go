package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// catalogCalls are the scalar functions that read the catalog.
var catalogCalls = map[string]string{
	"nextval":          "Takes the next value of the sequence that is named",
	"currval":          "The value that the sequence last gave",
	"current_database": "The database in use",
	"current_catalog":  "The database in use",
	"current_schema":   "The schema in use",
}

func (e *env) catalogCall(node *ast.Call) *expr.Expr {
	switch {
	case node.Name == "nextval" || node.Name == "currval":
		return e.sequenceCall(node)
	case len(node.Args) > 0:
		return e.at(node).Fail(sqlerr.Type, "%s takes no arguments", node.Name)
	case node.Name == "current_schema":
		return coerce.Fixed(build.Text(e.context.Catalog.SearchPath()[0].Schema))
	}
	return coerce.Fixed(build.Text(e.context.Catalog.SearchPath()[0].Database))
}

func catalogEntries() (entries []scalar.Entry) {
	const category = "The catalog"
	for _, name := range slices.Sorted(maps.Keys(catalogCalls)) {
		entry := scalar.Describe(category, name, "", catalogCalls[name])
		if strings.HasSuffix(name, "val") {
			entry.Signatures, entry.CPUOnly = []scalar.Signature{"varchar"}, true
		}
		entries = append(entries, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(listingFunctions)) {
		entries = append(entries, scalar.Describe(category, name, "", "In FROM: "+listingFunctions[name].doc))
	}
	return append(entries, scalar.Describe(category, "pragma_table_info", "varchar", "In FROM: the columns of one table or view"))
}
