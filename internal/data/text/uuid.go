package text

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/gsql/gsql/internal/data/int128"
)

// UUIDBytes are the 16 bytes of a stored UUID.
func UUIDBytes(stored int128.Int) (id [16]byte) {
	binary.BigEndian.PutUint64(id[:], uint64(stored.Hi)^1<<63)
	binary.BigEndian.PutUint64(id[8:], stored.Lo)
	return id
}

// UUIDOf undoes UUIDBytes.
func UUIDOf(id []byte) int128.Int {
	return int128.Int{Hi: int64(binary.BigEndian.Uint64(id) ^ 1<<63), Lo: binary.BigEndian.Uint64(id[8:])}
}

func appendUUID(dst []byte, stored int128.Int) []byte {
	id := UUIDBytes(stored)
	for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		dst = append(hex.AppendEncode(dst, group), '-')
	}
	return hex.AppendEncode(dst, id[10:])
}

// parseUUID reads 32 hexadecimal digits, with hyphens anywhere, and perhaps in braces.
func parseUUID(s []byte) (_ int128.Int, ok bool) {
	if len(s) > 1 && s[0] == '{' && s[len(s)-1] == '}' {
		s = s[1 : len(s)-1]
	}
	var id [16]byte
	digits := 0
	for _, c := range s {
		if c == '-' {
			continue
		}
		digit := hexDigit(c)
		if digit > 15 || digits == 2*len(id) {
			return int128.Int{}, false
		}
		id[digits/2] = id[digits/2]<<4 | byte(digit)
		digits++
	}
	return UUIDOf(id[:]), digits == 2*len(id)
}
