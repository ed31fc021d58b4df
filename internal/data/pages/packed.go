package pages

import (
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

// Packed is a flat chunk in a database's segment file, as docs/format.md describes it.
type Packed struct {
	Bytes     int   // as it is stored; a multiple of 8
	TextBytes int64 // of its strings, unless they are codes

	// Dictionary is the host's, if it holds codes. There are Entries stored codes, and Codes says which entry of the
	// Dictionary each stands for, or is nil if they are the same.
	Dictionary *batch.Vector
	Entries    int
	Codes      []int32

	Source PackedSource
}

// PackedSource is safe for concurrent use, and words its own errors.
type PackedSource interface {
	// Read gives all the stored bytes, once it has checked their checksum and their structure.
	Read(into []byte) error

	// Malformed is the error for a code or an offset that is out of range.
	Malformed() error
}

// CodeForm is the narrowest form for the codes of a dictionary.
func CodeForm(dictionary *batch.Vector) types.Physical {
	return types.Narrowest(int128.From(0), int128.From(int64(dictionary.Len-1)))
}
