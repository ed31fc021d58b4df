package jsonl

import (
	"bytes"
	"fmt"

	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
)

// shape is the type inferred for the values at one path in the rows. Where they disagree it is VARCHAR.
type shape struct {
	id       types.ID // with VARCHAR for all strings, until settle looks at the evidence
	count    int64    // of values, nulls included
	present  int64    // of values that are objects
	strings  cells.Evidence
	spelling cells.Spelling
	keys     keys
	children []*shape // by key, or the one of a list or a map
	mixed    bool     // the values have incompatible types
	inexact  bool     // some whole number, or the hundredths of a large one, would change as a DOUBLE
	isMap    bool     // objects whose keys are data, so that one child stands for all their values
}

// keys numbers the keys of objects.
type keys struct {
	names     []string
	positions map[string]int
	next      int // objects usually list their keys in the same order
}

func (k *keys) find(key []byte) (position int, found bool) {
	if k.next >= len(k.names) {
		k.next = 0
	}
	if position, found = k.next, k.next < len(k.names) && k.names[k.next] == string(key); !found {
		position, found = k.positions[string(key)]
	}
	k.next = position + 1
	return position, found
}

func (k *keys) add(name string) int {
	if k.positions == nil {
		k.positions = map[string]int{}
	}
	k.positions[name], k.names = len(k.names), append(k.names, name)
	return len(k.names) - 1
}

// include widens the shape's type to cover id too, and reports whether the shape's type is now id.
func (s *shape) include(id types.ID) bool {
	if s.id == types.NullID {
		s.id = id
	} else if s.id != id && id != types.NullID {
		if isNumeric(s.id) && isNumeric(id) {
			s.id = max(s.id, id)
		} else {
			s.id, s.mixed, s.keys, s.children, s.isMap = types.VarcharID, true, keys{}, nil, false
			s.strings.AddString(&cells.Options{}, nil) // stops the column from being inferred as dates
		}
	}
	return s.id == id
}

func isNumeric(id types.ID) bool {
	return id == types.BigIntID || id == types.HugeIntID || id == types.DoubleID
}

func (s *shape) field(key []byte) *shape {
	if s.isMap {
		return s.element()
	}
	position, found := s.keys.find(key)
	if !found {
		position, s.children = s.keys.add(string(key)), append(s.children, &shape{})
	}
	return s.children[position]
}

func (s *shape) element() *shape {
	if s.children == nil {
		s.children = []*shape{{}}
	}
	return s.children[0]
}

// surveyor infers a shape from rows.
type surveyor struct {
	spellings *cells.Options
	room      int // how many more keys may be added
}

var tooManyKeys = fmt.Sprintf("the rows have more than the limit of %d different keys; name those that you need with the option columns", schema.MaxColumns)

// addRow adds the cursor's next object to the shape. If that brings too many keys, it turns some objects into maps and
// reads the row again.
func (v *surveyor) addRow(rows *shape, c *cursor) {
	for start := c.at; ; c.at, c.mistake, c.depth = start, "", 0 {
		if v.add(rows, c); c.mistake != tooManyKeys || !rows.shrink(schema.MaxColumns) {
			return
		}
		v.room = schema.MaxColumns - rows.places()
	}
}

func (v *surveyor) add(s *shape, c *cursor) {
	s.count++
	switch next := c.peek(); {
	case next == '{' && s.include(types.StructID):
		s.present++
		c.members(func(key []byte) {
			known := len(s.keys.names)
			child := s.field(key)
			if v.room -= len(s.keys.names) - known; v.room < 0 {
				c.mistake = tooManyKeys
			}
			v.add(child, c)
		})
	case next == '[' && s.include(types.ListID):
		element := s.element()
		c.items('[', ']', func() { v.add(element, c) })
	case next == '{' || next == '[':
		c.value()
	default:
		value := c.value()
		if c.mistake != "" {
			return
		}
		family := scalarFamily(value)
		if s.include(family) && next == '"' && !s.strings.IsText() {
			s.strings.AddString(v.spellings, unquote(value))
		} else if len(value) >= len("9007199254740993") && !s.inexact && (family == types.BigIntID || family == types.HugeIntID) {
			whole, _ := text.ParseInt128(value)
			s.inexact = !cells.SurvivesAsDouble(whole)
		} else if family == types.DoubleID && !s.inexact {
			pastHugeInt := len(value) > types.MaxPrecision && !bytes.ContainsAny(value, ".eE")
			s.inexact = pastHugeInt || cells.IsTooLargeForItsFraction(value)
		}
	}
}

func scalarFamily(value []byte) types.ID {
	switch value[0] {
	case 'n':
		return types.NullID
	case 't', 'f':
		return types.BooleanID
	case '"':
		return types.VarcharID
	}
	rest, _ := cutDigits(bytes.TrimPrefix(value, []byte{'-'}))
	if len(rest) == 0 && (len(value) <= 18 || len(value) == 19 && value[0] < '9') {
		return types.BigIntID
	}
	if len(rest) == 0 {
		if whole, ok := text.ParseInt128(value); ok && whole.IsInt64() {
			return types.BigIntID
		} else if ok {
			return types.HugeIntID
		}
	}
	return types.DoubleID
}

// merge adds what was seen at another place, or later at this one.
func (s *shape) merge(other *shape) {
	s.count, s.present = s.count+other.count, s.present+other.present
	s.strings.Merge(other.strings)
	s.mixed, s.inexact = s.mixed || other.mixed, s.inexact || other.inexact
	if !s.include(other.id) {
		return
	}
	if other.isMap {
		s.makeMap()
	}
	for i, child := range other.children {
		if s.id == types.ListID || s.isMap {
			s.element().merge(child)
		} else {
			s.field([]byte(other.keys.names[i])).merge(child)
		}
	}
}

// places counts the keys at every depth.
func (s *shape) places() int {
	count := len(s.keys.names)
	for _, child := range s.children {
		count += child.places()
	}
	return count
}

func (s *shape) walk(visit func(*shape)) {
	visit(s)
	for _, child := range s.children {
		child.walk(visit)
	}
}

// settle decides which strings are dates, and in what format. Ambiguous ones stay text.
func (s *shape) settle(options *cells.Options) {
	var all []cells.Evidence
	s.walk(func(each *shape) {
		if each.id == types.DoubleID && each.inexact {
			each.include(types.VarcharID)
		}
		all = append(all, each.strings)
	})
	custom := cells.CustomOf(options, all, false)
	s.walk(func(each *shape) {
		if each.id == types.VarcharID && !each.strings.OrderInDoubt(custom) {
			var t types.Type
			t, each.spelling = each.strings.Resolve(options, custom)
			each.id = t.ID
		}
	})
}

func (s *shape) sqlType() types.Type {
	t := types.Type{ID: s.id}
	switch {
	case s.id == types.ListID:
		return types.List(s.element().sqlType())
	case s.isMap:
		return types.Map(types.Varchar, s.element().sqlType())
	}
	for i, name := range s.keys.names {
		t.Fields = append(t.Fields, types.Field{Name: name, Type: s.children[i].sqlType()})
	}
	return t
}

// inner is the shape of a key's values, or of a list's or a map's. It is nil if none was seen.
func (s *shape) inner(key string) *shape {
	if s == nil || len(s.children) == 0 {
		return nil
	}
	if position, found := s.keys.positions[key]; found || len(s.keys.names) == 0 {
		return s.children[position]
	}
	return nil
}
