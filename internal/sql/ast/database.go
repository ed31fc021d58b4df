package ast

// Transaction is BEGIN, COMMIT or ROLLBACK, as Verb says.
type Transaction struct {
	At
	Verb     string
	ReadOnly bool // BEGIN READ ONLY
}

// Attach is ATTACH. Name may be empty. Its options are as CopyTo's.
type Attach struct {
	At
	Path                   string
	Name                   Ident
	OrReplace, IfNotExists bool
	Options                []NamedExpr
}

// Detach is DETACH.
type Detach struct {
	At
	Name     Ident
	IfExists bool
}

// Use is USE database, USE schema or USE database.schema.
type Use struct {
	At
	Name Name
}

// Checkpoint is [FORCE] CHECKPOINT. Database may be empty.
type Checkpoint struct {
	At
	Database Ident
}

// CopyDatabase is COPY FROM DATABASE a TO b. The options (SCHEMA) and (DATA) each leave the other part out.
type CopyDatabase struct {
	At
	From, To     Ident
	Schema, Data bool
}

// Export is EXPORT DATABASE. Database may be empty. Its options are as CopyTo's.
type Export struct {
	At
	Database Ident
	Path     string
	Options  []NamedExpr
}

// Import is IMPORT DATABASE.
type Import struct {
	At
	Path string
}

func (*Transaction) statement()  {}
func (*Attach) statement()       {}
func (*Detach) statement()       {}
func (*Use) statement()          {}
func (*Checkpoint) statement()   {}
func (*CopyDatabase) statement() {}
func (*Export) statement()       {}
func (*Import) statement()       {}
