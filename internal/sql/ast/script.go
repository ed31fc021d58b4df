package ast

import "github.com/gsql/gsql/internal/data/types"

// CreateMacro is CREATE MACRO or CREATE FUNCTION. Text is what follows the name, as it was written.
type CreateMacro struct {
	At
	Name                              Name
	OrReplace, Temporary, IfNotExists bool
	Overloads                         []Macro
	Text                              string
}

// Macro is one form of a macro. Its Body is an Expr or, for a table macro, a *Query.
type Macro struct {
	Parameters []MacroParameter
	Body       Node
}

// MacroParameter may have a type, to which its argument is cast, and a default.
type MacroParameter struct {
	Name    Ident
	Type    *types.Type
	Default Expr
}

// Prepare is PREPARE. Its statement's parameters are not its own, so Inspect does not enter it.
type Prepare struct {
	At
	Name      Ident
	Statement Statement
}

// Execute is EXECUTE, with the prepared statement's name and arguments as a call.
type Execute struct {
	At
	Call *Call
}

// Deallocate is DEALLOCATE.
type Deallocate struct {
	At
	Name Ident
}

// SetVariable is SET VARIABLE or, with no Value, RESET VARIABLE.
type SetVariable struct {
	At
	Name  Ident
	Value Expr
}

func (*CreateMacro) statement() {}
func (*Prepare) statement()     {}
func (*Execute) statement()     {}
func (*Deallocate) statement()  {}
func (*SetVariable) statement() {}
