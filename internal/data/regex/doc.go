// Package regex compiles the patterns of SQL's functions into tables, which the CPU walks here and the GPU in
// kernels/regex.cuh. The matches are those of Go's regexp, which stands in for a pattern that has no tables.
//
// Two automata run side by side, and each takes one step a byte. The decoder turns UTF-8 into classes of the characters
// that the pattern cannot tell apart. The other is a DFA over those classes, so \pL takes no more states than [a-z].
//
// To find groups the DFA is tagged. A state is then the threads of an NFA in order of priority, each with the register
// that holds each end of each wanted group, and a transition may store the position and move registers. The best
// match so far stays in the state as one more thread. So one pass finds everything, and no byte is read twice.
//
// A search may read far past its match, to rule out better ones. The next search starts from that match, and would take
// quadratic time if it tried them again. So it starts in a state that knows those threads to be doomed.
package regex
