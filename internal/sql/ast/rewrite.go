package ast

import "reflect"

// Rewrite copies a tree with some nodes replaced, and shares all that does not change. It offers each node to replace,
// outermost first. Where that returns nil, Rewrite goes on within the node. Otherwise it takes the result as it is,
// which must fit the node's place.
func Rewrite[T Node](node T, replace func(Node) Node) T {
	if changed, ok := rewriter(replace).value(reflect.ValueOf(node)); ok {
		return changed.Interface().(T)
	}
	return node
}

type rewriter func(Node) Node

var ownPackage = reflect.TypeFor[At]().PkgPath()

// value gives the rewritten value, and whether there is one.
func (replace rewriter) value(v reflect.Value) (changed reflect.Value, ok bool) {
	switch v.Kind() {
	case reflect.Interface:
		return replace.value(v.Elem())
	case reflect.Pointer:
		if v.IsNil() {
			return v, false
		}
		if node, isNode := v.Interface().(Node); isNode {
			if other := replace(node); other != nil {
				return reflect.ValueOf(other), other != node
			}
		}
		if changed, ok = replace.value(v.Elem()); ok {
			return changed.Addr(), true
		}
	case reflect.Slice:
		return replace.parts(v, v.Len(), reflect.Value.Index, func() reflect.Value {
			return reflect.AppendSlice(reflect.Zero(v.Type()), v)
		})
	case reflect.Struct:
		if v.Type().PkgPath() == ownPackage {
			return replace.parts(v, v.NumField(), reflect.Value.Field, func() reflect.Value {
				clone := reflect.New(v.Type()).Elem()
				clone.Set(v)
				return clone
			})
		}
	}
	return v, false
}

// parts rewrites the elements of a slice or the fields of a struct, and clones it when the first one changes.
func (replace rewriter) parts(v reflect.Value, count int, part func(reflect.Value, int) reflect.Value, clone func() reflect.Value) (changed reflect.Value, ok bool) {
	for i := range count {
		if inner, differs := replace.value(part(v, i)); differs {
			if !ok {
				changed, ok = clone(), true
			}
			part(changed, i).Set(inner)
		}
	}
	return changed, ok
}
