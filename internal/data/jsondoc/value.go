package jsondoc

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Value is the text of one value, without the space around it. Nil stands for a value that is not there.
type Value []byte

// Root is the value of a whole document.
func Root(document []byte) Value {
	start, end := skipSpace(document, 0), len(document)
	for end > start && isSpace(document[end-1]) {
		end--
	}
	return document[start:end]
}

// IsObject reports {...}.
func (v Value) IsObject() bool { return byteAt(v, 0) == '{' }

// IsArray reports [...].
func (v Value) IsArray() bool { return byteAt(v, 0) == '[' }

// IsContainer reports an object or an array.
func (v Value) IsContainer() bool { return byteAt(v, 0)|0x20 == '{' }

// IsString reports "...".
func (v Value) IsString() bool { return byteAt(v, 0) == '"' }

// IsBoolean reports true or false.
func (v Value) IsBoolean() bool { return byteAt(v, 0) == 't' || byteAt(v, 0) == 'f' }

// IsNull reports null, and a value that is not there.
func (v Value) IsNull() bool { return len(v) == 0 || string(v) == "null" }

// The names that Type gives.
const (
	typeObject   = "OBJECT"
	typeArray    = "ARRAY"
	typeString   = "VARCHAR"
	typeBoolean  = "BOOLEAN"
	typeNull     = "NULL"
	typeUnsigned = "UBIGINT"
	typeSigned   = "BIGINT"
	typeDouble   = "DOUBLE"
)

// Type names the kind of value, or for a scalar the SQL type that holds it.
func (v Value) Type() string {
	switch {
	case v.IsObject():
		return typeObject
	case v.IsArray():
		return typeArray
	case v.IsString():
		return typeString
	case v.IsBoolean():
		return typeBoolean
	case v.IsNull():
		return typeNull
	case digitsEnd(v, 1) < len(v):
	case v[0] == '-':
		if _, err := strconv.ParseInt(string(v), 10, 64); err == nil {
			return typeSigned
		}
	default:
		if _, err := strconv.ParseUint(string(v), 10, 64); err == nil {
			return typeUnsigned
		}
	}
	return typeDouble
}

// Children yields an object's keys, which are strings, and their values; or nil and each element of an array.
func (v Value) Children() iter.Seq2[Value, Value] {
	return func(yield func(key, child Value) bool) {
		if !v.IsContainer() {
			return
		}
		for at := nextChild(v, 0); at >= 0; {
			var key Value
			if v[0] == '{' {
				key, at = readKey(v, at)
			}
			end := valueEnd(v, at)
			if !yield(key, v[at:end]) {
				return
			}
			at = nextChild(v, skipSpace(v, end))
		}
	}
}

// Len counts an array's elements. It is 0 for anything else.
func (v Value) Len() (count int) {
	if v.IsArray() {
		for range v.Children() {
			count++
		}
	}
	return count
}

// Text is what a string says. It is part of v unless there are escapes.
func (v Value) Text() []byte {
	if len(v) < 2 {
		return nil
	}
	if inner := v[1 : len(v)-1]; bytes.IndexByte(inner, '\\') < 0 {
		return inner
	}
	return AppendText(nil, v)
}

// says reports whether a string says that text.
func (v Value) says(text string) bool {
	switch size := len(v) - 2; {
	case size < len(text), size > 0 && v[1] != '\\' && (text == "" || v[1] != text[0]):
		return false
	case size == len(text): // an escape is longer than what it stands for
		return string(v[1:size+1]) == text && !slices.Contains(v, '\\')
	}
	return string(v.Text()) == text
}

// AppendText writes what a string says, and any other value as AppendCompact does.
func AppendText(dst []byte, v Value) []byte {
	switch {
	case v.IsContainer():
		return AppendCompact(dst, v)
	case !v.IsString():
		return AppendNumber(dst, v)
	}
	for at := 1; ; {
		end := plainEnd(v, at)
		if dst = append(dst, v[at:end]...); byteAt(v, end) != '\\' {
			return dst
		}
		char, size := readEscape(v[end:])
		dst, at = utf8.AppendRune(dst, char), end+max(size, 1)
	}
}

// member is one key of an object, with its value.
type member struct{ key, value Value }

// object finds an object's values by key in constant time. Of two with one key it finds the first.
type object struct {
	members []member
	first   map[string]int
}

func newObject(v Value) object {
	o := object{first: map[string]int{}}
	if !v.IsObject() {
		return o
	}
	for key, child := range v.Children() {
		if o.find(key) == nil {
			o.first[string(key.Text())] = len(o.members)
		}
		o.members = append(o.members, member{key, child})
	}
	return o
}

func (o object) find(key Value) Value {
	if position, found := o.first[string(key.Text())]; found {
		return o.members[position].value
	}
	return nil
}
