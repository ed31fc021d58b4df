package bind

import (
	"cmp"
	"strings"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func (e *env) createSecret(node *ast.CreateSecret) statement.Statement {
	secret := credential.Secret{Options: map[string]string{}}
	for name, given := range e.options(node.Options) {
		switch {
		case given.Null:
			e.at(node).Fail(sqlerr.Usage, "a secret's option cannot be NULL")
		case name == "scope" && given.Type.ID == types.ListID:
			for _, each := range given.Children {
				secret.Scopes = append(secret.Scopes, text.Format(each))
			}
		case name == "scope":
			secret.Scopes = []string{text.Format(given)}
		case name == "extra_http_headers":
			secret.Headers = e.headers(node, given)
		case name == "type":
			secret.Options[name] = strings.ToLower(text.Format(given))
		default:
			secret.Options[name] = text.Format(given)
		}
	}
	secret.Name = cmp.Or(foldName(node.Name.Name), "__default_"+secret.Options["type"])
	return &statement.CreateSecret{Secret: secret, OnConflict: onConflict(node.OrReplace, node.IfNotExists)}
}

func (e *env) headers(site ast.Node, given value.Value) map[string]string {
	headers := map[string]string{}
	if given.Type.ID != types.MapID {
		e.at(site).Fail(sqlerr.Usage, "EXTRA_HTTP_HEADERS is a map, such as MAP {'X-Api-Key': '...'}")
		return nil
	}
	for _, entry := range given.Children {
		headers[text.Format(entry.Children[0])] = text.Format(entry.Children[1])
	}
	return headers
}
