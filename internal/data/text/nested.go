package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

func appendNested(dst []byte, v value.Value) []byte {
	appendItem := func(dst []byte, child value.Value) []byte {
		start := len(dst)
		if dst = Append(dst, child); !child.Null && needsQuotes(dst[start:], child.Type, v.Type) {
			dst = appendQuoted(dst[:start], string(dst[start:]))
		}
		return dst
	}
	return appendItems(dst, v.Type, len(v.Children), func(dst []byte, i int) ([]byte, bool) {
		if entry := v.Children[i].Children; v.Type.ID == types.MapID {
			return appendItem(append(appendItem(dst, entry[0]), '='), entry[1]), true
		}
		return appendItem(dst, v.Children[i]), true
	})
}

// appendItems writes [a, b], {'x': a, 'y': b}, {a, b} for a map, or (a, b) for a struct whose fields have no
// names. It ends early if appendItem says so.
func appendItems(dst []byte, t types.Type, count int, appendItem func(dst []byte, i int) (_ []byte, more bool)) []byte {
	brackets := "[]"
	if t.ID != types.ListID {
		brackets = "{}"
		if t.ID == types.StructID && count > 0 && t.Fields[0].Name == "" {
			brackets = "()"
		}
	}
	dst = append(dst, brackets[0])
	for i, more := 0, true; i < count && more; i++ {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if brackets == "{}" && t.ID == types.StructID {
			dst = append(appendQuoted(dst, t.Fields[i].Name), ": "...)
		}
		dst, more = appendItem(dst, i)
	}
	if brackets == "()" && count == 1 {
		dst = append(dst, ',')
	}
	return append(dst, brackets[1])
}

// needsQuotes is false of documents in a list, which thus reads as JSON itself.
func needsQuotes(item []byte, t, within types.Type) bool {
	return !t.IsNested() && !t.IsNumeric() && (t.ID != types.JSONID || within.ID != types.ListID) &&
		(len(item) == 0 || len(trimSpace(item)) != len(item) || isAnyWord(item, "null") || bytes.ContainsAny(item, `"'\(),:=[]{}`))
}

func appendQuoted(dst []byte, s string) []byte {
	return append(appendEscaped(append(dst, '\''), []byte(s)), '\'')
}

func appendEscaped(dst, s []byte) []byte {
	for _, c := range s {
		if c == '\'' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return dst
}

// cutItem splits s at the first separator outside quotes and brackets. It fails if one of those is
// left open.
func cutItem(s []byte, separator byte) (item, rest []byte, found, ok bool) {
	depth, quote := 0, byte(0)
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && (quote != 0 || i+1 < len(s) && isQuote(s[i+1])):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case isQuote(c):
			quote = c
		case c == '[' || c == '{' || c == '(':
			depth++
		case depth > 0 && (c == ']' || c == '}' || c == ')'):
			depth--
		case c == separator && depth == 0:
			return trimSpace(s[:i]), s[i+1:], true, true
		}
	}
	return trimSpace(s), nil, false, depth == 0 && quote == 0
}

func isQuote(c byte) bool { return c == '\'' || c == '"' }

// eachItem reads the items between two brackets, and reports whether all of them could be read.
func eachItem(s []byte, brackets string, read func(item []byte) bool) bool {
	if len(s) < 2 || s[0] != brackets[0] || s[len(s)-1] != brackets[1] {
		return false
	}
	s = trimSpace(s[1 : len(s)-1])
	for more := len(s) > 0; more; {
		item, rest, found, ok := cutItem(s, ',')
		if !ok || !read(item) {
			return false
		}
		s, more = rest, found
	}
	return true
}

// eachField is eachItem for {name: a, ...} or (a, ...).
func eachField(s []byte, fields []types.Field, read func(position int, item []byte) bool) bool {
	if startsWith(s, '{') {
		return eachItem(s, "{}", func(item []byte) bool {
			key, rest, found, _ := cutItem(item, ':')
			name := unquote(key)
			position := slices.IndexFunc(fields, func(field types.Field) bool { return field.Name == string(name) })
			return found && position >= 0 && read(position, trimSpace(rest))
		})
	}
	var items [][]byte
	ok := eachItem(s, "()", func(item []byte) bool {
		items = append(items, item)
		return len(items) <= len(fields)+1
	})
	if last := len(items) - 1; last > 0 && len(items[last]) == 0 { // a comma may trail
		items = items[:last]
	}
	ok = ok && len(items) <= len(fields)
	for position := 0; ok && position < len(items); position++ {
		ok = read(position, items[position])
	}
	return ok
}

// unquote removes quotes and escapes, except from an item in brackets.
func unquote(s []byte) (plain []byte) {
	if len(s) > 0 && strings.IndexByte("[{(", s[0]) >= 0 || bytes.IndexByte(s, '\'') < 0 && bytes.IndexByte(s, '"') < 0 {
		return s
	}
	plain = make([]byte, 0, len(s))
	quote := byte(0)
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s) && (quote != 0 || isQuote(s[i+1])):
			i++
			plain = append(plain, s[i])
		case quote == 0 && isQuote(c):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			plain = append(plain, c)
		}
	}
	return plain
}

// unquoteAs is unquote, but leaves a JSON string its double quotes.
func unquoteAs(s []byte, t types.Type) []byte {
	if t.ID == types.JSONID && startsWith(s, '"') {
		return s
	}
	return unquote(s)
}

func parseItem(s []byte, t types.Type, try bool) (value.Value, bool) {
	if isAnyWord(s, "null") {
		return value.Null(t), true
	}
	if v, ok := parse(unquoteAs(s, t), t, try); ok {
		return v, true
	}
	return value.Null(t), try
}

func parseList(s []byte, element types.Type, try bool) (children []value.Value, ok bool) {
	ok = eachItem(s, "[]", func(item []byte) bool {
		child, ok := parseItem(item, element, try)
		children = append(children, child)
		return ok
	})
	return children, ok
}

// parseStruct makes the fields that are left out NULL.
func parseStruct(s []byte, fields []types.Field, try bool) ([]value.Value, bool) {
	children := make([]value.Value, len(fields))
	for i, field := range fields {
		children[i] = value.Null(field.Type)
	}
	return children, eachField(s, fields, func(position int, item []byte) (ok bool) {
		children[position], ok = parseItem(item, fields[position].Type, try)
		return ok
	})
}
