package query

import "runtime"

// grammarStack is a little more than the frame of vitess's generated parser.
const grammarStack = 27 << 10

// reserveStack grows the stack, if need be, before the generated parser has to. Moving a stack decodes
// the tables of each function on it, and that one's take 30 µs, which a new goroutine would pay on every
// query. The room is not touched unless touch is set.
//
//go:noinline
func reserveStack(touch bool) {
	if touch {
		var room [grammarStack]byte
		runtime.KeepAlive(&room)
	}
}
