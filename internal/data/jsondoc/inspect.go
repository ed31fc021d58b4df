package jsondoc

import "strconv"

// Contains reports whether v, or any value within it, has all that is in part: its keys, and its elements in any order.
// It gives false once goOn does.
func Contains(v, part Value, goOn func() bool) bool {
	if covers(v, part, goOn) {
		return true
	}
	for _, child := range v.Children() {
		if Contains(child, part, goOn) {
			return true
		}
	}
	return false
}

func covers(v, part Value, goOn func() bool) bool {
	if !v.IsContainer() || !part.IsContainer() {
		return !v.IsContainer() && !part.IsContainer() && equal(v, part)
	}
	if v[0] != part[0] {
		return false
	}
	for wantedKey, wanted := range part.Children() {
		found, name := false, string(wantedKey.Text())
		for key, child := range v.Children() {
			if found = (key == nil || key.says(name)) && covers(child, wanted, goOn); found {
				break
			}
		}
		if !found || !goOn() {
			return false
		}
	}
	return true
}

// structure is the type of all the values seen in one place of a document.
type structure struct {
	name     string
	keys     []Value
	children []*structure // one a key, or for an array just one
	byKey    map[string]*structure
}

const (
	typeMixed = "JSON"
	typeWide  = "HUGEINT"
)

// AppendStructure writes a document of v's shape, with the name of a type for each scalar and one element in each
// array. Values that share no type are "JSON".
func AppendStructure(dst []byte, v Value) []byte {
	s := &structure{name: typeNull}
	s.include(v)
	return s.append(dst)
}

func (s *structure) include(v Value) {
	if s.name = commonType(s.name, v.Type()); s.name == typeMixed {
		return
	}
	for key, child := range v.Children() {
		s.child(key).include(child)
	}
}

func (s *structure) child(key Value) *structure {
	child := s.byKey[string(key.Text())]
	if child == nil {
		if s.byKey == nil {
			s.byKey = map[string]*structure{}
		}
		child = &structure{name: typeNull}
		s.byKey[string(key.Text())], s.keys, s.children = child, append(s.keys, key), append(s.children, child)
	}
	return child
}

func commonType(a, b string) string {
	isNumber := func(name string) bool {
		return name == typeUnsigned || name == typeSigned || name == typeWide || name == typeDouble
	}
	switch {
	case a == b || b == typeNull:
		return a
	case a == typeNull:
		return b
	case !isNumber(a) || !isNumber(b):
		return typeMixed
	case a == typeDouble || b == typeDouble:
		return typeDouble
	}
	return typeWide
}

func (s *structure) append(dst []byte) []byte {
	switch {
	case s.name == typeArray:
		return append(s.child(nil).append(append(dst, '[')), ']')
	case s.name != typeObject:
		return AppendString(dst, []byte(s.name))
	case len(s.keys) == 0:
		return AppendString(dst, []byte(typeMixed))
	}
	dst = append(dst, '{')
	for i, key := range s.keys {
		dst = s.children[i].append(beginChild(dst, key))
	}
	return append(dst, '}')
}

// Node is a value with its place in a document. Its slices last until the next node is visited.
type Node struct {
	Key        []byte // its key or its index; nil for the value where the walk starts
	Value      Value
	ID, Parent int    // the number of keys and values before it, and its parent's; Parent is -1 where the walk starts
	Path       []byte // from the document's root
	ParentPath []byte
}

// Walk visits the value at a path that has no wildcard, and all within it, in the order of the text. If it is not
// deep, it visits only that value's children, or a scalar itself. It ends once visit gives false.
func Walk(root Value, path Path, deep bool, visit func(Node) bool) {
	start := path.Find(root)
	if start == nil {
		return
	}
	spelled := []byte{'$'}
	for v, i := root, 0; i < len(path); v, i = path[i].enter(v), i+1 {
		if v.IsObject() {
			spelled = appendKeyStep(spelled, []byte(path[i].key))
		} else {
			spelled = appendIndexStep(spelled, path[i].position(v))
		}
	}
	before := root[:cap(root)-cap(start)] // start is a slice of root
	w := walker{deep: deep, visit: visit, next: countTokens(before)}
	w.walk(Node{Value: start, Parent: -1, Path: spelled, ParentPath: spelled})
}

type walker struct {
	deep  bool
	visit func(Node) bool
	next  int
}

func (w *walker) walk(n Node) bool {
	n.ID = w.next
	descends := n.Value.IsContainer() && (w.deep || n.Parent < 0)
	if (w.deep || !descends) && !w.visit(n) {
		return false
	}
	if !descends {
		w.next += countTokens(n.Value)
		return true
	}
	w.next++
	index := 0
	for key, child := range n.Value.Children() {
		inner := Node{Value: child, Parent: n.ID, ParentPath: n.Path}
		if key != nil {
			inner.Key, inner.Path = key.Text(), appendKeyStep(n.Path, key.Text())
			w.next++
		} else {
			inner.Path = appendIndexStep(n.Path, index)
			inner.Key = inner.Path[len(n.Path)+1 : len(inner.Path)-1]
		}
		if index++; !w.walk(inner) {
			return false
		}
	}
	return true
}

// countTokens counts the keys and values that start in a part of a document.
func countTokens(s []byte) (count int) {
	for at := 0; at < len(s); {
		switch c := s[at]; {
		case c|0x20 == '{':
			at, count = at+1, count+1
		case isSpace(c) || isPunctuation(c):
			at++
		default:
			at, count = valueEnd(s, at), count+1
		}
	}
	return count
}

func appendIndexStep(dst []byte, index int) []byte {
	return append(strconv.AppendInt(append(dst, '['), int64(index), 10), ']')
}

// appendKeyStep quotes any key that is not a plain word.
func appendKeyStep(dst, key []byte) []byte {
	plain := len(key) > 0
	for i, c := range key {
		plain = plain && (c|0x20-'a' < 26 || i > 0 && (isDigit(c) || c == '_'))
	}
	if dst = append(dst, '.'); plain {
		return append(dst, key...)
	}
	dst = append(dst, '"')
	for _, c := range key {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
