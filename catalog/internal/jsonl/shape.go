package jsonl

import (
	"bytes"
	"fmt"

	"github.com/gsql/gsql/catalog/internal/cells"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/schema"
	"github.com/gsql/gsql/internal/text"
	"github.com/gsql/gsql/internal/types"
)

// shape is the type of the values seen at one place. Where they disagree it is VARCHAR.
type shape struct {
	id       types.ID
	keys     keys
	children []*shape // by key, or a list's one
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

// include widens the shape's own family, and reports whether it is now that one.
func (s *shape) include(id types.ID) bool {
	if s.id != id && id != types.NullID {
		if s.id != types.NullID && (id >= types.ListID || s.id >= types.ListID) {
			s.id = types.VarcharID
		} else {
			common, _ := format.Common(types.Type{ID: s.id}, types.Type{ID: id}, true)
			s.id = common.ID
		}
	}
	return s.id == id
}

func (s *shape) field(key []byte) *shape {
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

// add passes the cursor's next value. Room is how many more places may be found.
func (s *shape) add(c *cursor, room *int) {
	switch next := c.peek(); {
	case next == '{' && s.include(types.StructID):
		c.members(func(key []byte) {
			known := len(s.children)
			child := s.field(key)
			if *room -= len(s.children) - known; *room < 0 {
				c.mistake = tooManyKeys
			}
			child.add(c, room)
		})
	case next == '[' && s.include(types.ListID):
		element := s.element()
		c.items('[', ']', func() { element.add(c, room) })
	default:
		if value := c.value(); s.id != types.VarcharID && c.mistake == "" {
			s.include(scalarFamily(value))
		}
	}
}

var tooManyKeys = fmt.Sprintf("the objects have more than the limit of %d different keys; name those that you need with the option columns", schema.MaxColumns)

func scalarFamily(value []byte) types.ID {
	switch value[0] {
	case 'n':
		return types.NullID
	case 't', 'f':
		return types.BooleanID
	case '"':
		return cells.ISOType(value[1 : len(value)-1]).ID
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

// merge adds what was seen later in the file.
func (s *shape) merge(later *shape) {
	if !s.include(later.id) || s.id < types.ListID {
		return
	}
	for i, child := range later.children {
		if s.id == types.ListID {
			s.element().merge(child)
		} else {
			s.field([]byte(later.keys.names[i])).merge(child)
		}
	}
}

func (s *shape) places() int {
	count := len(s.keys.names)
	for _, child := range s.children {
		count += child.places()
	}
	return count
}

func (s *shape) sqlType() types.Type {
	t := types.Type{ID: s.id}
	switch s.id {
	case types.ListID:
		return types.List(s.element().sqlType())
	case types.StructID:
		for i, name := range s.keys.names {
			t.Fields = append(t.Fields, types.Field{Name: name, Type: s.children[i].sqlType()})
		}
	}
	return t
}
