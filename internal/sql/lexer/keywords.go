package lexer

import (
	"maps"
	"slices"
	"strings"
)

const reservedWords = `all analyse analyze and anti any array as asc asof asymmetric both case cast check collate
	column constraint create cross default deferrable desc describe distinct do else end except false fetch for
	foreign from full glob group having ilike in initially inner intersect into is isnull join lambda lateral leading
	left like limit natural not notnull null offset on only or order outer overlaps pivot placing positional primary
	qualify references returning right select semi show similar some summarize symmetric table tablesample then to
	trailing true union unique unpivot using variadic when where window with`

const otherKeywords = `alter attach begin between bigint blob boolean by cascade checkpoint commit conflict copy cube
	current database date decimal delete detach double drop escape exclude exists explain export extract filter first
	float following grouping groups hugeint if ignore import index insert integer interval key last matched materialized
	merge nothing nulls over partition preceding range recursive rename replace reset respect rollback rollup row rows
	schema sequence set sets smallint struct tables temp temporary time timestamp timestamptz tinyint truncate try_cast
	unbounded update use values varchar view within`

// keywords maps each keyword to whether it is reserved.
var keywords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(reservedWords) {
		words[word] = true
	}
	for word := range strings.FieldsSeq(otherKeywords) {
		words[word] = false
	}
	return words
}()

// IsReserved reports whether a lower-case word needs quotes to be a name.
func IsReserved(word string) bool { return keywords[word] }

// IsKeyword reports whether a word, in any case, is worth highlighting.
func IsKeyword(word string) bool {
	_, found := keywords[strings.ToLower(word)]
	return found
}

// Keywords lists the keywords in lower case, sorted.
func Keywords() []string { return slices.Sorted(maps.Keys(keywords)) }
