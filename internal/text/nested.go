package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// appendNested writes [a, b], {'x': a, 'y': b}, or (a, b) for a struct whose fields have no names.
func appendNested(dst []byte, v value.Value) []byte {
	brackets := "[]"
	if v.Type.ID == types.StructID {
		brackets = "{}"
		if len(v.Children) > 0 && v.Type.Fields[0].Name == "" {
			brackets = "()"
		}
	}
	dst = append(dst, brackets[0])
	for i, child := range v.Children {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if brackets == "{}" {
			dst = append(appendQuoted(dst, v.Type.Fields[i].Name), ": "...)
		}
		start := len(dst)
		dst = Append(dst, child)
		if written := dst[start:]; !child.Null && !child.Type.IsNested() && needsQuotes(written) {
			dst = appendQuoted(dst[:start], string(written))
		}
	}
	if brackets == "()" && len(v.Children) == 1 {
		dst = append(dst, ',')
	}
	return append(dst, brackets[1])
}

func needsQuotes(s []byte) bool {
	return len(s) == 0 || len(trimSpace(s)) != len(s) || isAnyWord(s, "null") || bytes.ContainsAny(s, `"'\(),:=[]{}`)
}

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '\'')
	for _, c := range []byte(s) {
		if c == '\'' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '\'')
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

// splitItems gives the items between two brackets.
func splitItems(s []byte, brackets string) (items [][]byte, ok bool) {
	if len(s) < 2 || s[0] != brackets[0] || s[len(s)-1] != brackets[1] {
		return nil, false
	}
	s = trimSpace(s[1 : len(s)-1])
	for more := len(s) > 0; more; {
		var item []byte
		if item, s, more, ok = cutItem(s, ','); !ok {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

// unquote removes quotes and escapes, except from an item in brackets.
func unquote(s []byte) (plain []byte) {
	if len(s) > 0 && strings.IndexByte("[{(", s[0]) >= 0 {
		return s
	}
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

func parseItem(s []byte, t types.Type, try bool) (value.Value, bool) {
	if isAnyWord(s, "null") {
		return value.Null(t), true
	}
	if v, ok := parse(unquote(s), t, try); ok {
		return v, true
	}
	return value.Null(t), try
}

func parseList(s []byte, element types.Type, try bool) ([]value.Value, bool) {
	items, ok := splitItems(s, "[]")
	children := make([]value.Value, len(items))
	for i := 0; ok && i < len(items); i++ {
		children[i], ok = parseItem(items[i], element, try)
	}
	return children, ok
}

// parseStruct reads {name: a, ...} or (a, ...). Fields that are left out are NULL.
func parseStruct(s []byte, fields []types.Field, try bool) ([]value.Value, bool) {
	children := make([]value.Value, len(fields))
	for i, field := range fields {
		children[i] = value.Null(field.Type)
	}
	items, named := splitItems(s, "{}")
	if !named {
		var ok bool
		if items, ok = splitItems(s, "()"); !ok {
			return nil, false
		}
		if last := len(items) - 1; last == len(fields) && len(items[last]) == 0 {
			items = items[:last]
		}
	}
	for position, item := range items {
		ok := position < len(fields)
		if named {
			key, rest, found, _ := cutItem(item, ':')
			name := string(unquote(key))
			position = slices.IndexFunc(fields, func(field types.Field) bool { return field.Name == name })
			item, ok = trimSpace(rest), found && position >= 0
		}
		if ok {
			children[position], ok = parseItem(item, fields[position].Type, try)
		}
		if !ok {
			return nil, false
		}
	}
	return children, true
}
