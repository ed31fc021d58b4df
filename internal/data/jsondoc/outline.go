package jsondoc

// Validator is Validate for the documents of a column, which mostly have the same keys in the same order. It keeps the
// outline of one, the text between its values. Another that has that text needs only its values checked.
// The zero value is ready.
type Validator struct {
	outline []gap
	ending  string
	misses  int
}

// gap is the place of a value, other than an object, in an outline.
type gap struct {
	before string // since the last
	depth  int
}

// Validate is the function of that name.
func (v *Validator) Validate(s []byte) error {
	const longest, missesPerOutline = 1 << 14, 64
	if len(v.outline) > 0 && v.fits(s) {
		return nil
	}
	err := Validate(s)
	if v.misses++; err == nil && v.misses%missesPerOutline == 2 && len(s) <= longest {
		v.outline = v.outline[:0]
		v.ending = string(v.trace(s, Root(s), 0))
	}
	return err
}

// trace adds the gaps within a value, which is a slice of rest, and gives the text after the last of them.
func (v *Validator) trace(rest []byte, value Value, depth int) []byte {
	if !value.IsObject() {
		start := cap(rest) - cap(value)
		v.outline = append(v.outline, gap{string(rest[:start]), depth})
		return rest[start+len(value):]
	}
	for _, child := range value.Children() {
		rest = v.trace(rest, child, depth+1)
	}
	return rest
}

func (v *Validator) fits(s []byte) bool {
	check, at := validator{text: s}, 0
	for i := range v.outline {
		next := &v.outline[i]
		start := at + len(next.before)
		if start >= len(s) || string(s[at:start]) != next.before {
			return false
		}
		if first := s[start]; first == '"' {
			if at = start + 1 + plainBytes(s, start+1); byteAt(s, at) == '"' {
				at++
				continue
			}
		} else if first-'1' < 9 {
			if at = digitsEnd(s, start+1); endsScalar[byteAt(s, at)] {
				continue
			}
		}
		if at = check.value(start, next.depth); at < 0 {
			return false
		}
	}
	return string(s[at:]) == v.ending
}
