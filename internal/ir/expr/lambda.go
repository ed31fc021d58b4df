package expr

// A lambda's Body is closed: it reads none of the plan's columns, but only these, so no rewrite of the plan needs to
// enter it. Whatever it takes from the row is an operand of its call.
//
// A row needs the call's list and first accumulator, and any other operand only where the body does.
const (
	Element      ColumnID = iota + 1
	Position              // of the element, as a BIGINT from 1
	Accumulator           // in list_reduce
	FirstOperand          // Args[0] of the call, and so on
)
