package types

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Labels are the values of an ENUM, in order. They never change. Nil has none.
type Labels struct {
	text      []byte
	offsets   []int64
	positions map[string]int32
}

// Enum is the type of those labels. It fails if one repeats.
func Enum(labels []string) (Type, error) {
	l := &Labels{offsets: make([]int64, 1, len(labels)+1), positions: make(map[string]int32, len(labels))}
	for i, label := range labels {
		if _, repeats := l.positions[label]; repeats {
			return Type{}, fmt.Errorf("the ENUM has the label %.80q twice", label)
		}
		l.text = append(l.text, label...)
		l.offsets, l.positions[label] = append(l.offsets, int64(len(l.text))), int32(i)
	}
	return Type{ID: EnumID, detail: &detail{labels: l}}, nil
}

// Labels are those of an ENUM.
func (t Type) Labels() *Labels {
	if t.detail == nil {
		return nil
	}
	return t.detail.labels
}

// Len is the number of labels.
func (l *Labels) Len() int {
	if l == nil {
		return 0
	}
	return len(l.positions)
}

// At is the label at a position, or nothing if there is none. The caller must not change it.
func (l *Labels) At(position int) []byte {
	if position < 0 || position >= l.Len() {
		return nil
	}
	return l.text[l.offsets[position]:l.offsets[position+1]]
}

// Find gives a label's position.
func (l *Labels) Find(label []byte) (position int32, found bool) {
	if l != nil {
		position, found = l.positions[string(label)]
	}
	return position, found
}

// Packed gives the labels as a vector holds strings. The caller must not change them.
func (l *Labels) Packed() (text []byte, offsets []int64) {
	if l == nil {
		return nil, []int64{0}
	}
	return l.text, l.offsets
}

func (l *Labels) equal(other *Labels) bool {
	return l == other || l != nil && other != nil && bytes.Equal(l.text, other.text) && slices.Equal(l.offsets, other.offsets)
}

func (l *Labels) spell() string {
	quoted := make([]string, l.Len())
	for i := range quoted {
		quoted[i] = "'" + strings.ReplaceAll(string(l.At(i)), "'", "''") + "'"
	}
	return "ENUM(" + strings.Join(quoted, ", ") + ")"
}

// Reference stands for the user's type at a path, such as a schema and a name. It is not Known.
func Reference(path []string) Type { return Type{ID: NamedID, detail: &detail{path: path}} }

// Path is that of a Reference.
func (t Type) Path() []string {
	if t.detail == nil {
		return nil
	}
	return t.detail.path
}
