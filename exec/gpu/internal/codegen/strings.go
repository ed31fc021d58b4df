package codegen

import (
	"math"
	"strings"
	"sync"
	"unicode"

	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sys/mem"
)

func octetLength(c *call) Value { return c.ranged(c.arg(0)+".length", lengths) }

func encode(c *call) Value { return c.result(c.arg(0)) }

func concatenate(c *call) Value {
	parts := c.Name("parts")
	c.Line("const Str %s[] = {%s};", parts, strings.Join(c.allArgs(), ", "))
	return c.result(c.invoke("string_build.cuh", "concatenate", allocates, parts))
}

func search(function string) form {
	return func(c *call) Value {
		return c.result(c.invoke("string_compare.cuh", function, costly, c.arg(0), c.needle(c.args[1])))
	}
}

func strpos(c *call) Value {
	return c.ranged(c.invoke("string_slice.cuh", "position_of", costly, c.arg(0), c.needle(c.args[1])), lengths)
}

func substring(c *call) Value {
	args := c.allArgs()
	if len(args) == 2 {
		args = append(args, "substring_limit")
	}
	v := c.scalar(c.e.Type, c.invoke("string_slice.cuh", "substring", costly, args...))
	for i, count := range c.args[1:] {
		if !between(-math.MaxUint32-1, math.MaxUint32).covers(count.bounds()) {
			c.failIf("beyond_substring_limit(" + args[i+1] + ")")
		}
	}
	return c.finish(v)
}

// caseTable lists each code point outside ASCII that changes, in order, followed by what it becomes.
func caseTable(change func(rune) rune) func() []int32 {
	return sync.OnceValue(func() (pairs []int32) {
		last := rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
		for point := rune(unicode.MaxASCII + 1); point <= last; point++ {
			if changed := change(point); changed != point {
				pairs = append(pairs, point, changed)
			}
		}
		return pairs
	})
}

var (
	lowerTable = caseTable(unicode.ToLower)
	upperTable = caseTable(func(point rune) rune {
		if point == 'ß' {
			return 'ẞ'
		}
		return unicode.ToUpper(point)
	})
)

func changeCase(function string, table func() []int32) form {
	return func(c *call) Value {
		pairs := table()
		passed := "CaseTable{" + c.pooled("i32", mem.Of(pairs).Bytes()) + ", " + c.Param("i32", uint64(len(pairs)/2)) + "}"
		return c.result(c.invoke("string_case.cuh", function, allocates, c.arg(0), passed))
	}
}

// maxLikePieces caps the searches that are unrolled for one pattern.
const maxLikePieces = 6

// like is LIKE, with or without an escape character.
func like(c *call) Value {
	if pieces, plain := likePieces(c.args[1:]); plain && len(pieces) <= maxLikePieces {
		return c.result(c.onlyIfNeeded(c.matchPieces(c.arg(0), pieces)))
	}
	if len(c.args) == 2 {
		return direct("like.cuh", "like", costly)(c)
	}
	return direct("like.cuh", "like_escaped", costly|fails)(c)
}

// likePieces splits a constant pattern at each %. It is not plain if it has a _, or is in error.
func likePieces(patternAndEscape []Value) (pieces []string, plain bool) {
	pattern, escape := patternAndEscape[0].constant, &value.Value{}
	if len(patternAndEscape) > 1 {
		escape = patternAndEscape[1].constant
	}
	if pattern == nil || escape == nil || len(escape.Str) > 1 {
		return nil, false
	}
	var piece []byte
	for i := 0; i < len(pattern.Str); i++ {
		switch next := pattern.Str[i : i+1]; next {
		case escape.Str:
			if i++; i == len(pattern.Str) {
				return nil, false
			}
			piece = append(piece, pattern.Str[i])
		case "_":
			return nil, false
		case "%":
			pieces, piece = append(pieces, string(piece)), piece[:0]
		default:
			piece = append(piece, next...)
		}
	}
	return append(pieces, string(piece)), true
}

// matchPieces is the condition that text starts with the first piece, ends with the last, and has
// the others in order between them.
func (k *Kernel) matchPieces(text string, pieces []string) string {
	needle := func(piece string) string { return k.needle(k.constant(value.Varchar(piece))) }
	if len(pieces) == 1 {
		return "equal_strings(" + text + ", " + needle(pieces[0]) + ")"
	}
	k.Include("like.cuh")
	if first := pieces[0]; first != "" {
		text = "after_prefix(" + text + ", " + needle(first) + ")"
	}
	if last := pieces[len(pieces)-1]; last != "" {
		text = "before_suffix(" + text + ", " + needle(last) + ")"
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if piece != "" {
			text = "after_first(" + text + ", " + needle(piece) + ")"
		}
	}
	return "matched(" + text + ")"
}

func similarity(c *call) Value {
	return c.result(c.invoke("similarity.cuh", c.e.Func.Name, allocates, c.arg(0), c.arg(1), c.cancellation()))
}
