package ast

// CreateSecret is CREATE SECRET. Name may be empty. Its options are as CopyTo's.
type CreateSecret struct {
	At
	Name                   Ident
	OrReplace, IfNotExists bool
	Options                []NamedExpr
}

// DropSecret is DROP SECRET.
type DropSecret struct {
	At
	Name     Ident
	IfExists bool
}

func (*CreateSecret) statement() {}
func (*DropSecret) statement()   {}
