package jsondoc

import (
	"bytes"
	"slices"
)

// Edit is what a change does at the end of its path.
type Edit uint8

// The edits. Replace and Insert combine.
const (
	Replace Edit = 1 << iota // a value that is there
	Insert                   // a value that is not, with any containers that lead to it
	Remove
)

// AppendEdited writes v with a change at a path that has no wildcard. Removing the root writes nothing.
func AppendEdited(dst []byte, v Value, path Path, edit Edit, given Value) []byte {
	switch {
	case len(path) == 0 && edit == Remove:
		return dst
	case len(path) == 0 && edit&Replace != 0:
		return AppendCompact(dst, given)
	case len(path) == 0, !v.IsContainer(), v.IsObject() && !path[0].readsObject():
		return AppendCompact(dst, v)
	}
	next, wanted, count, found := path[0], -1, 0, false
	if v.IsArray() {
		wanted = next.position(v)
	}
	dst = append(dst, v[0])
	for key, child := range v.Children() {
		chosen := count == wanted || key != nil && key.says(next.key)
		switch count++; {
		case chosen && len(path) == 1 && (edit == Remove || found && edit&Replace != 0): // a repeated key goes too
		case chosen && !found:
			dst = AppendEdited(beginChild(dst, key), child, path[1:], edit, given)
		default:
			dst = AppendCompact(beginChild(dst, key), child)
		}
		found = found || chosen
	}
	if !found && edit&Insert != 0 && (v.IsObject() || wanted == count) && !slices.ContainsFunc(path[1:], step.needsElements) {
		var key Value
		if v.IsObject() {
			key = AppendString(nil, []byte(next.key))
		}
		dst = appendNew(beginChild(dst, key), path[1:], given)
	}
	return append(dst, v.closing())
}

// needsElements reports a step that means no place in a new, empty container.
func (s step) needsElements() bool { return !s.readsObject() && s.index != 0 }

// appendNew writes a value within the containers that a path leads through.
func appendNew(dst []byte, path Path, given Value) []byte {
	switch {
	case len(path) == 0:
		return AppendCompact(dst, given)
	case path[0].readsObject():
		dst = append(AppendString(append(dst, '{'), []byte(path[0].key)), ':')
		return append(appendNew(dst, path[1:], given), '}')
	}
	return append(appendNew(append(dst, '['), path[1:], given), ']')
}

// AppendMerged writes v, which may be nil, with a merge patch applied (RFC 7396). The keys that the patch leaves
// alone come first. If nullKeeps, a null in the patch leaves a value as it is, and does not remove it.
func AppendMerged(dst []byte, v, patch Value, nullKeeps bool) []byte {
	switch {
	case nullKeeps && patch.IsNull() && v != nil:
		return AppendCompact(dst, v)
	case !patch.IsObject(), nullKeeps && !v.IsObject():
		return AppendCompact(dst, patch)
	}
	old, changes := newObject(v), newObject(patch)
	dst = append(dst, '{')
	for _, each := range old.members {
		if change := changes.find(each.key); change == nil || nullKeeps && change.IsNull() {
			dst = AppendCompact(beginChild(dst, each.key), each.value)
		}
	}
	for _, each := range changes.members {
		if !each.value.IsNull() {
			dst = AppendMerged(beginChild(dst, each.key), old.find(each.key), each.value, nullKeeps)
		}
	}
	return append(dst, '}')
}

// AppendDifference writes the merge patch that turns one value into another.
func AppendDifference(dst []byte, from, to Value) []byte {
	if !from.IsObject() || !to.IsObject() {
		return AppendCompact(dst, to)
	}
	before, after := newObject(from), newObject(to)
	dst = append(dst, '{')
	for _, each := range before.members {
		if after.find(each.key) == nil {
			dst = append(beginChild(dst, each.key), "null"...)
		}
	}
	for _, each := range after.members {
		old, start := before.find(each.key), len(dst)
		dst = beginChild(dst, each.key)
		change := len(dst)
		dst = AppendDifference(dst, old, each.value)
		if objects := old.IsObject() && each.value.IsObject(); objects && string(dst[change:]) == "{}" || !objects && equal(old, each.value) {
			dst = dst[:start]
		}
	}
	return append(dst, '}')
}

func equal(a, b Value) bool {
	return bytes.Equal(a, b) || a != nil && bytes.Equal(AppendSorted(nil, a), AppendSorted(nil, b))
}

// AppendSorted writes a value with the keys of each object in order.
func AppendSorted(dst []byte, v Value) []byte {
	if !v.IsContainer() {
		return AppendCompact(dst, v)
	}
	var members []member
	for key, child := range v.Children() {
		members = append(members, member{key, child})
	}
	if v.IsObject() {
		slices.SortStableFunc(members, func(a, b member) int { return bytes.Compare(a.key.Text(), b.key.Text()) })
	}
	dst = append(dst, v[0])
	for _, each := range members {
		dst = AppendSorted(beginChild(dst, each.key), each.value)
	}
	return append(dst, v.closing())
}

// AppendWithoutNulls writes a value without the keys whose values are null.
func AppendWithoutNulls(dst []byte, v Value) []byte {
	if !v.IsContainer() {
		return AppendCompact(dst, v)
	}
	dst = append(dst, v[0])
	for key, child := range v.Children() {
		if key == nil || !child.IsNull() {
			dst = AppendWithoutNulls(beginChild(dst, key), child)
		}
	}
	return append(dst, v.closing())
}
