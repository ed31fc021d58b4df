package engine

import (
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// arguments deals a request's arguments out to the script's statements, which take those without names in turn. If no
// argument has a name, so do named parameters, in the order in which they first appear.
func (s *Script) arguments(request Request) ([][]value.Value, error) {
	dealt, wanted, used := make([][]value.Value, len(s.statements)), 0, map[string]bool{}
	for i, names := range s.parameters {
		for _, name := range names {
			given, found := request.Named[name]
			switch {
			case found:
				used[name] = true
			case name != "" && len(request.Named) > 0:
				return nil, sqlerr.New(sqlerr.Usage, "no value is given for parameter $%s", name)
			default:
				if wanted++; wanted <= len(request.Arguments) {
					given = request.Arguments[wanted-1]
				}
			}
			dealt[i] = append(dealt[i], given)
		}
	}
	for name := range request.Named {
		if !used[name] {
			return nil, sqlerr.New(sqlerr.Usage, "the SQL has no parameter $%s", name)
		}
	}
	if wanted != len(request.Arguments) {
		return nil, sqlerr.New(sqlerr.Usage, "the SQL takes %d arguments, but %d were given", wanted, len(request.Arguments))
	}
	return dealt, nil
}

// prepared is the statement that an EXECUTE stands for, and that EXECUTE. Any other statement stands for itself.
func (s *session) prepared(parsed ast.Statement) (ast.Statement, *ast.Execute, error) {
	switch node := parsed.(type) {
	case *ast.Explain:
		explain := *node
		inner, execute, err := s.prepared(node.Statement)
		explain.Statement = inner
		return &explain, execute, err
	case *ast.Execute:
		if found, ok := s.Prepared.Get(node.Call.Name); ok {
			return found, node, nil
		}
		return nil, nil, sqlerr.At(node.Call.Pos, sqlerr.Name, "prepared statement %q does not exist", node.Call.Name)
	}
	return parsed, nil, nil
}
