// Package codegen builds a kernel's text, and turns expressions into straight-line code for one row.
//
// The text is thin glue over the headers in kernels/. Literals, bounds and addresses are
// parameters, so a source depends on the data only through widths, nullability and the checks that
// it needs, and no user text ever enters it.
//
// Every operand of an expression is computed, whether or not the row needs it. An operation that
// fails leaves a pending failure on its Value, which CASE, COALESCE, AND and OR may discard, and
// which becomes an error only at Raise. Operations that loop or allocate are skipped where the row
// does not need them.
//
// Integers are held in the narrowest of 32, 64 and 128 bits that their proven range allows. A
// subexpression of one dictionary column is computed once per entry, and each row looks it up.
//
// The same forms give the ready tier. A Stepper computes an expression one operation at a time, through device
// memory, with kernels that are general: they assume nothing of their operands but the types. ReadySources lists them all.
package codegen
