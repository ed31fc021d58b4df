package bind

import (
	"strings"

	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// refuseCredentials keeps a view or a macro from reading a URL with credentials, since its text is stored, listed and exported.
func (e *env) refuseCredentials(definition ast.Node, what string) {
	ast.Inspect(definition, func(node ast.Node) bool {
		switch table := node.(type) {
		case *ast.TableName:
			e.refuseURL(node, table.Name.Name, what)
		case *ast.File, *ast.TableFunction:
			e.refuseURL(node, joinedLiterals(table), what)
			e.refuseSpelledCredentials(table, what) // joined to an earlier URL, a password reads as a path
		}
		return true
	})
}

// refuseSpelledCredentials is for an expression whose value may become a path. Patterns are not paths, so a macro may
// still look for such URLs in data.
func (e *env) refuseSpelledCredentials(path ast.Node, what string) {
	joined := map[ast.Node]bool{} // the links of a chain, whose first holds them all
	ast.Inspect(path, func(node ast.Node) bool {
		switch part := node.(type) {
		case *ast.Literal:
			e.refuseURL(node, part.Text, what)
		case *ast.Binary:
			if joined[part.Left] = part.Op == ast.Concat; part.Op == ast.Concat && !joined[node] {
				e.refuseURL(node, joinedLiterals(node), what)
			}
		case *ast.Call:
			if part.Name == "concat" {
				e.refuseURL(node, joinedLiterals(node), what)
			}
			return !strings.HasPrefix(part.Name, "regexp_")
		case *ast.Match:
			return false
		}
		return true
	})
}

// joinedLiterals has no space between them, since a URL may be put together from several.
func joinedLiterals(root ast.Node) string {
	var written strings.Builder
	ast.Inspect(root, func(node ast.Node) bool {
		if literal, ok := node.(*ast.Literal); ok {
			written.WriteString(literal.Text)
		}
		return true
	})
	return written.String()
}

func (e *env) refuseURL(site ast.Node, written, what string) {
	if credential.InURL(written) {
		e.at(site).FailHint("Make it TEMP, or keep the URL in a variable and read it with getvariable.",
			sqlerr.Usage, "%s cannot store a URL with credentials", what)
	}
}

// withoutCredentials masks those of the URLs that a subquery reads, in the name that its column gets from its text.
func withoutCredentials(name string, item ast.Expr) string {
	if credential.InURL(name) {
		ast.Inspect(item, func(node ast.Node) bool {
			if _, isTable := node.(ast.Table); isTable {
				name = credential.Mask(name)
			}
			return true
		})
	}
	return name
}
