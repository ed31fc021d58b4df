package ast

import "reflect"

// Rewrite copies a tree with some nodes replaced, and shares all that does not change. It offers each node to replace,
// outermost first. Where that returns nil, Rewrite goes on within the node. Otherwise it takes the result as it is,
// unless it cannot stand in the node's place.
func Rewrite[T Node](node T, replace func(Node) Node) T {
	return rewrite(node, rewriter{replace: replace})
}

// Placed copies a tree from other text, such as a macro's, with every node at one position.
func Placed[T Node](node T, at At) T {
	return rewrite(node, rewriter{replace: func(Node) Node { return nil }, at: &at})
}

func rewrite[T Node](node T, r rewriter) T {
	if changed, ok := r.value(reflect.ValueOf(node)); ok {
		return changed.Interface().(T)
	}
	return node
}

type rewriter struct {
	replace func(Node) Node
	at      *At // if set, each node's new position
}

var ownPackage = reflect.TypeFor[At]().PkgPath()

// value gives the rewritten value, and whether there is one.
func (r rewriter) value(v reflect.Value) (changed reflect.Value, ok bool) {
	switch v.Kind() {
	case reflect.Interface:
		return r.value(v.Elem())
	case reflect.Pointer:
		if v.IsNil() {
			return v, false
		}
		if node, isNode := v.Interface().(Node); isNode {
			if other := r.replace(node); other != nil {
				return reflect.ValueOf(other), other != node
			}
		}
		if changed, ok = r.value(v.Elem()); ok {
			return changed.Addr(), true
		}
	case reflect.Slice:
		return r.parts(v, v.Len(), reflect.Value.Index, func() reflect.Value {
			return reflect.AppendSlice(reflect.Zero(v.Type()), v)
		})
	case reflect.Struct:
		if r.at != nil && v.Type() == reflect.TypeFor[At]() {
			return reflect.ValueOf(*r.at), true
		}
		if v.Type().PkgPath() == ownPackage {
			return r.parts(v, v.NumField(), reflect.Value.Field, func() reflect.Value {
				clone := reflect.New(v.Type()).Elem()
				clone.Set(v)
				return clone
			})
		}
	}
	return v, false
}

// parts rewrites the elements of a slice or the fields of a struct, and clones it when the first one changes.
func (r rewriter) parts(v reflect.Value, count int, part func(reflect.Value, int) reflect.Value, clone func() reflect.Value) (changed reflect.Value, ok bool) {
	for i := range count {
		if inner, differs := r.value(part(v, i)); differs && inner.Type().AssignableTo(part(v, i).Type()) {
			if !ok {
				changed, ok = clone(), true
			}
			part(changed, i).Set(inner)
		}
	}
	return changed, ok
}
