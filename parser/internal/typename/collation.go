package typename

import (
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/tokens"
)

// Collation consumes what follows COLLATE.
func Collation(c *tokens.Cursor) (collation types.Collation) {
	for more := true; more; more = c.Ahead(2).Key != "(" && c.Accept(".") {
		switch part := c.Label(); strings.ToLower(part.Name) {
		case "c", "posix", "binary":
		case "nocase":
			collation.NoCase = true
		case "noaccent", "icu_noaccent":
			collation.NoAccent = true
		case "nfc":
			collation.Normalized = true
		default:
			if collation.Language != "" || !hasAlphabet(part.Name) {
				c.Fail(part.Pos, sqlerr.Name, "there is no collation %q here: use nocase, noaccent, nfc and at most one language, such as de", part.Name)
			}
			collation.Language = strings.ToLower(part.Name)
		}
	}
	return collation
}

func hasAlphabet(name string) bool {
	tag, err := language.Parse(name)
	wanted, _ := tag.Base()
	return err == nil && slices.ContainsFunc(collate.Supported(), func(known language.Tag) bool {
		base, _ := known.Base()
		return base == wanted
	})
}

// Collate consumes any COLLATE after a type, and applies it.
func Collate(c *tokens.Cursor, t types.Type) types.Type {
	at := c.At()
	if !c.Accept("collate") {
		return t
	}
	if t.ID != types.VarcharID {
		c.Fail(at.Pos, sqlerr.Type, "COLLATE applies only to VARCHAR")
	}
	return types.Collated(Collation(c))
}
