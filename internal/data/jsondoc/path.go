package jsondoc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path leads from a value to others within it.
type Path []step

type step struct {
	kind  stepKind
	key   string
	index int // if negative, there is no such element
}

type stepKind uint8

const (
	byKey        stepKind = iota
	byIndex               // from 0
	fromEnd               // index before the end, so that 0 is the place after the last element
	byToken               // of a pointer: key in an object, or index in an array
	byEndToken            // a pointer's "-": key in an object, or the place after an array's last element
	anyMember             // .*
	anyElement            // [*]
	anyInner              // ..* or .**: all that is within, level by level
	selfAndInner          // likewise, before another step, which applies to the value itself too
)

// ParsePath reads a JSONPath such as $.a[0], a JSON Pointer such as /a/0, or else one key. An empty path is the root.
func ParsePath(text string) (Path, error) {
	switch {
	case text == "":
		return nil, nil
	case text[0] != '$' && text[0] != '/':
		return Path{{kind: byKey, key: text}}, nil
	}
	var path Path
	for rest := strings.TrimPrefix(text, "$"); rest != ""; {
		read := readStep
		if text[0] == '/' {
			read = readToken
		}
		next, after, ok := read(rest)
		if !ok {
			return nil, fmt.Errorf("malformed JSON path at byte %d", len(text)-len(rest))
		}
		if path, rest = append(path, next), after; len(path) > MaxDepth {
			return nil, fmt.Errorf("a JSON path can have at most %d steps", MaxDepth)
		}
	}
	return path, nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func readToken(s string) (_ step, rest string, ok bool) {
	token, _, _ := strings.Cut(s[1:], "/")
	next := step{kind: byToken, key: pointerEscapes.Replace(token), index: -1}
	if token == "-" {
		next.kind, next.index = byEndToken, 0
	} else if index, err := strconv.Atoi(token); err == nil && strconv.Itoa(index) == token {
		next.index = index
	}
	return next, s[1+len(token):], true
}

func readStep(s string) (_ step, rest string, ok bool) {
	switch {
	case s[0] == '[':
		return readIndex(s[1:])
	case s[0] != '.' || s == "." || s == "..":
		return step{}, "", false
	case s == ".**" || s == "..*":
		return step{kind: anyInner}, "", true
	case strings.HasPrefix(s, ".**"), strings.HasPrefix(s, "..*"):
		return step{kind: selfAndInner}, s[3:], true
	case strings.HasPrefix(s, "..["):
		return step{kind: selfAndInner}, s[2:], true
	case s[1] == '.':
		return step{kind: selfAndInner}, s[1:], s[2] != '.'
	case s[1] == '*':
		return step{kind: anyMember}, s[2:], true
	case s[1] == '"':
		return readQuotedKey(s[2:])
	}
	end := strings.IndexAny(s[1:]+".", ".[") + 1
	return step{kind: byKey, key: s[1:end]}, s[end:], end > 1
}

func readQuotedKey(s string) (_ step, rest string, ok bool) {
	var key []byte
	for at := 0; at < len(s); at++ {
		if s[at] == '"' {
			return step{kind: byKey, key: string(key)}, s[at+1:], true
		}
		if strings.HasPrefix(s[at:], `\"`) || strings.HasPrefix(s[at:], `\\`) {
			at++
		}
		key = append(key, s[at])
	}
	return step{}, "", false
}

func readIndex(s string) (next step, rest string, ok bool) {
	inner, rest, closed := strings.Cut(s, "]")
	switch inner {
	case "*":
		return step{kind: anyElement}, rest, closed
	case "#":
		return step{kind: fromEnd}, rest, closed
	}
	digits, negative := strings.CutPrefix(strings.TrimPrefix(inner, "#"), "-")
	index, err := strconv.ParseUint(digits, 10, 63)
	if next = (step{kind: byIndex, index: int(index)}); negative && (index > 0 || inner[0] == '#') {
		next.kind = fromEnd
	}
	return next, rest, closed && err == nil && (negative || digits == inner)
}

// HasWildcard reports a path that can lead to several values.
func (p Path) HasWildcard() bool { return slices.ContainsFunc(p, step.isWildcard) }

func (s step) isWildcard() bool { return s.kind >= anyMember }

func (s step) readsObject() bool { return s.kind == byKey || s.kind == byToken || s.kind == byEndToken }

// position is the element of an array that a step means. It may be outside the array.
func (s step) position(array Value) int {
	switch s.kind {
	case byKey:
		return -1
	case fromEnd, byEndToken:
		return array.Len() - s.index
	}
	return s.index
}

// Find follows a path that has no wildcard. It reads the document only as far as the value's end.
func (p Path) Find(v Value) Value {
	for i := range p {
		if v = p[i].enter(v); v == nil {
			return nil
		}
	}
	return v[:valueEnd(v, 0)]
}

// enter takes text that starts with a value, and gives the text from the chosen child on, or nil.
func (s *step) enter(v Value) Value {
	switch {
	case v.IsObject() && s.readsObject():
		return v.fromMember(s.key)
	case v.IsArray():
		before := s.position(v)
		for at := nextChild(v, 0); at >= 0 && before >= 0; at = nextChild(v, skipSpace(v, valueEnd(v, at))) {
			if before--; before < 0 {
				return v[at:]
			}
		}
	}
	return nil
}

// fromMember is enter for a key. It is the inner loop of most queries, so it goes from string to string, keeps count of
// the depth, and takes a string for a key of this object if it is at the top and before a colon.
func (v Value) fromMember(name string) Value {
	for at, depth := 1, 0; uint(at) < uint(len(v)); at++ {
		c := v[at]
		if c != '"' {
			if depth += int(depthChanges[c]); depth < 0 {
				break
			}
			continue
		}
		start := at
		if at += 1 + plainBytes(v, at+1); byteAt(v, at) != '"' {
			at = stringEnd(v, start) - 1
		}
		if depth == 0 && at-start > len(name) && v[start:at+1].says(name) {
			if colon := skipSpace(v, at+1); byteAt(v, colon) == ':' {
				return v[skipSpace(v, colon+1):]
			}
		}
	}
	return nil
}

var depthChanges = [256]int8{'{': 1, '[': 1, '}': -1, ']': -1}

// Each calls visit on every value that the path leads to. It ends, and gives false, once visit or goOn does.
// GoOn is asked during searches that may take long and find nothing.
func (p Path) Each(v Value, visit func(Value) bool, goOn func() bool) bool {
	plain := slices.IndexFunc(p, step.isWildcard)
	if plain < 0 {
		v = p.Find(v)
		return v == nil || visit(v)
	}
	v = p[:plain].Find(v)
	kind, rest := p[plain].kind, p[plain+1:]
	switch {
	case v == nil, kind == anyMember && !v.IsObject(), kind == anyElement && !v.IsArray():
		return true
	case kind == selfAndInner && !rest.Each(v, visit, goOn):
		return false
	}
	for open := []Value{v}; len(open) > 0; open = open[1:] {
		for _, child := range open[0].Children() {
			if !rest.Each(child, visit, goOn) {
				return false
			}
			if kind >= anyInner && child.IsContainer() {
				open = append(open, child)
			}
		}
		if kind >= anyInner && !goOn() {
			return false
		}
	}
	return true
}
