// Package pages describes a flat column as a file stores it, so that a device can decode it. The catalog,
// which knows the file's format, fills it in, and the GPU executor, which does not, reads it.
//
// Only sizes and positions have been checked. What the pages hold is untrusted.
package pages

import (
	"context"
	"io"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Chunk is one column of one segment.
type Chunk struct {
	File  File
	Codec Codec
	Form  Form
	Pages []Page // a dictionary comes first; the counts of the others add up to the segment's rows

	// These two leave it to the segment's Read to word their errors for a user.

	// Expand checks and decompresses a page, for the codec OnHost. The body has the page's Bytes.
	Expand func(page *Page, body, stored []byte) error

	// Dictionary decodes the dictionary page on the host. The caller owns the result.
	Dictionary func(ctx context.Context, pool *mem.Pool) (*batch.Vector, error)
}

// File is where pages lie. It is comparable, and words its own errors.
type File interface {
	// Open fails if the file has changed since the statement found it, and so does the reader's Close.
	Open() (Reader, error)
}

// Reader reads ranges. It is safe for concurrent use.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Codec is how a chunk's pages are compressed.
type Codec uint8

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	LZ4
	OnHost // one that only the cores can undo
)

// Form is how each value is stored, before its page's encoding.
type Form struct {
	Width      int  // in bytes; 0 if each has a length of its own
	Boolean    bool // one bit each
	Conversion Conversion
}

// Conversion turns a stored value into one of the column's type. The numbers are those of kernels/page_values.cuh.
type Conversion uint8

// The conversions.
const (
	AsStored   Conversion = iota // little-endian; an integer is cut or sign-extended to its type
	Unsigned                     // zero-extended
	Millis                       // to microseconds
	Int96                        // nanoseconds of the day, and a Julian day, to microseconds; they must be whole
	Int96Nanos                   // the same to nanoseconds
	BigEndian                    // a decimal of any length
	Half                         // a 16-bit float
	Interval                     // months, days and milliseconds
	UUID                         // big-endian, with the first bit flipped
	Text                         // bytes that must be UTF-8
	Blob
)

// Encoding is how a page holds its values that are not NULL. The numbers are those of kernels/page_decode.cu.
type Encoding uint8

// The encodings, as Parquet defines them.
const (
	Plain   Encoding = iota
	Indexes          // into the dictionary
	Runs             // of booleans
	DeltaBinaryPacked
	DeltaLengthByteArray
	DeltaByteArray
	ByteStreamSplit
)

// Levels says where a page marks its NULLs, in runs of one-bit levels.
type Levels uint8

// The places. The numbers are those of kernels/page_decode.cu.
const (
	NoLevels       Levels = iota
	PrefixedLevels        // first in the body, after their length
	LeadingLevels         // from LevelsStart up to RawBytes
)

// Page is a body in a file, and what its header says of it.
type Page struct {
	Offset      int64
	StoredBytes int
	Bytes       int // once decompressed
	RawBytes    int // leading bytes that are never compressed, and hold no values
	LevelsStart int
	Count       int // of rows, or of a dictionary's entries

	Checksum     uint32 // CRC-32 of the stored bytes
	HasChecksum  bool
	Compressed   bool
	IsDictionary bool
	Encoding     Encoding
	Levels       Levels
}
