// Package query parses queries, joins and expressions with vitess's MySQL grammar.
//
// That grammar reads some standard SQL with another meaning and no error (FULL JOIN, ||, "name", a
// backslash in a string), so the user's text never reaches it. Parsing takes three steps:
//
//  1. Rewrite the tokens as a MySQL statement of the same shape, in which every name and constant is
//     the identifier x. What the text leaves out (the name, its position, which join was meant) goes
//     into a list of notes, in the order of the text.
//  2. Let vitess parse it. That settles how operators, joins, clauses and set operations nest.
//  3. Lower vitess's tree into gsql's, in the same order, taking a note at each node. A node of an
//     unknown kind, or a note that is left over or does not fit, is an error, so nothing is lost unseen.
//
// For example:
//
//	SELECT a || 'b' AS c FROM t FULL JOIN u ON t.k = u.k WHERE d::int IN (1, 2)
//	select x << x as x from x left join x on x | x where (x, x()) & (x(x, x))
//
// A construct that MySQL lacks is written as a call, a carrier, whose note says where each argument
// belongs. Each file holds a construct's rewriting beside its lowering.
package query
