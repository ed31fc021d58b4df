package types

import "strings"

// Collation says how text compares. The zero value compares bytes.
type Collation struct {
	NoCase, NoAccent, Normalized bool
	Language                     string // whose alphabet orders it, such as "de"; or empty
}

// String spells a collation as COLLATE takes it.
func (c Collation) String() string {
	var parts []string
	for _, part := range []struct {
		name    string
		applies bool
	}{{"nocase", c.NoCase}, {"noaccent", c.NoAccent}, {"nfc", c.Normalized}, {`"` + c.Language + `"`, c.Language != ""}} {
		if part.applies {
			parts = append(parts, part.name)
		}
	}
	return strings.Join(parts, ".")
}

// Collated is a VARCHAR with another collation. Only the binder heeds it, which compares keys in place of such text, and
// so Equal ignores it.
func Collated(c Collation) Type {
	if c == (Collation{}) {
		return Varchar
	}
	return Type{ID: VarcharID, detail: &detail{collation: c}}
}

// IsCollated reports text that does not compare by its bytes.
func (t Type) IsCollated() bool { return t.ID == VarcharID && t.detail != nil }

// Collation is the one that Collated gave.
func (t Type) Collation() Collation {
	if !t.IsCollated() {
		return Collation{}
	}
	return t.detail.collation
}
