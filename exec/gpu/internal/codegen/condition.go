package codegen

// Conditions are C++ text that needs no parentheses around it. These helpers fold the constant
// ones, so that what cannot be NULL or fail leaves no trace in the source.
const (
	never  = "false"
	always = "true"
)

func both(a, b string) string {
	switch {
	case a == never || b == never:
		return never
	case a == always || a == b:
		return b
	case b == always:
		return a
	}
	return "(" + a + " && " + b + ")"
}

func either(a, b string) string {
	switch {
	case a == always || b == always:
		return always
	case a == never || a == b:
		return b
	case b == never:
		return a
	}
	return "(" + a + " || " + b + ")"
}

func not(a string) string {
	switch a {
	case never:
		return always
	case always:
		return never
	}
	return "!" + a
}

func choose(condition, then, otherwise string) string {
	switch {
	case condition == always || then == otherwise:
		return then
	case condition == never:
		return otherwise
	}
	return "(" + condition + " ? " + then + " : " + otherwise + ")"
}
