package cells

import (
	"bytes"
	"regexp"
)

// versionMajors is how many numbers before the point are told apart. Greater ones wrap around.
const versionMajors = 53

// versions notes which of 1.1 and 1.10, and of other such pairs, a column has. As DOUBLEs the two would merge, and a
// program that prints numbers does not write both.
type versions struct {
	short, padded [(9*versionMajors + 63) / 64]uint64

	named bool // the column's name says that it holds versions, so 1.10 needs no 1.1 beside it
}

// versionName finds the word in version, app_version and sdkVersion, but not in conversion or version_price.
var versionName = regexp.MustCompile(`(?:(?:^|[^\pL])(?i:version|ver|release)|\p{Ll}Version)(?i:[ _]?(?:no|number))?$`)

// AddName notes what the column's name shows. Call it after the cells.
func (e *Evidence) AddName(name string) {
	e.versions.named = e.seen != 0 && versionName.MatchString(name)
}

func (v *versions) merge(other *versions) {
	for i := range v.short {
		v.short[i] |= other.short[i]
		v.padded[i] |= other.padded[i]
	}
}

// clash reports whether the column has both of some pair, or is named for versions and has the longer of one.
func (v *versions) clash() bool {
	for i := range v.short {
		if v.short[i]&v.padded[i] != 0 || v.named && v.padded[i] != 0 {
			return true
		}
	}
	return false
}

// addVersion notes a number that may be a version, or else that the column holds quantities.
func (e *Evidence) addVersion(cell []byte) {
	if bytes.IndexByte(cell, '.') < 0 {
		return
	}
	digits := countDigits(cell)
	minor := cell[digits+1:]
	if cell[digits] != '.' || digits == 0 || digits > len("2024") || len(minor) == 0 || len(minor) > 2 ||
		countDigits(minor) < len(minor) || len(minor) == 2 && minor[0] == '0' {
		e.seen |= hasQuantity
		return
	}
	major := 0
	for _, c := range cell[:digits] {
		major = 10*major + int(c-'0')
	}
	switch pair := 9*(major%versionMajors) + int(minor[0]) - '1'; {
	case minor[0] == '0':
	case len(minor) == 1:
		e.versions.short[pair/64] |= 1 << (pair % 64)
	case minor[1] == '0':
		e.versions.padded[pair/64] |= 1 << (pair % 64)
	}
}
