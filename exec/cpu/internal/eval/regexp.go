package eval

import (
	"slices"

	"github.com/gsql/gsql/internal/data/regex"
	patterns "github.com/gsql/gsql/internal/ir/pattern"
)

// matchers holds the patterns that one call of a function has met.
type matchers struct {
	constant *regex.Matcher
	varying  map[string]*regex.Matcher
	key      []byte
}

const maxCachedRegexps = 256

// fixed gives the matcher of a call in which only the text varies, or else nil.
func (m *matchers) fixed(c *call) *regex.Matcher {
	if m.constant == nil {
		if program := patterns.Compile(c.source); program != nil {
			m.constant = program.Matcher()
		}
	}
	return m.constant
}

// lookup gives a function that finds the matcher of a row, or fails the row and gives nil.
// The pattern is the second argument and any options are the last. It also gives nil once the
// evaluation has stopped.
func (m *matchers) lookup(c *call) func(row int32) *regex.Matcher {
	found := m.fixed(c)
	if found != nil && found.HasTables() {
		return func(int32) *regex.Matcher { return found }
	}
	kind := patterns.Kind(c.source.Func)
	spelled, optionsAt := c.textArg(1), func(int32) []byte { return nil }
	if kind != regex.ILike {
		optionsAt = c.textArg(len(c.args) - 1).at
	}
	constant := c.args[1].constant && c.args[len(c.args)-1].constant
	return func(row int32) *regex.Matcher {
		if c.stopped() {
			return nil
		}
		if found == nil || !constant {
			m.key = append(append(append(m.key[:0], optionsAt(row)...), anyChar), spelled.at(row)...)
			if found = m.varying[string(m.key)]; found == nil {
				if m.varying == nil || len(m.varying) == maxCachedRegexps {
					m.varying = map[string]*regex.Matcher{}
				}
				found = regex.NewMatcher(regex.Parse(kind, string(spelled.at(row)), string(optionsAt(row))))
				m.varying[string(m.key)] = found
			}
		}
		if found.Problem != "" {
			c.fail(int(row), found.Problem)
			return nil
		}
		return found
	}
}

// prefilter gives a flag for each row, which is clear where there is surely no match, or else nil.
func (m *matchers) prefilter(c *call, operand *texts) []byte {
	if matcher := m.fixed(c); matcher != nil && operand.codes == nil {
		if flags := temporary[byte](c.workspace, c.rows); matcher.Prefilter(flags, operand.data, operand.offsets) {
			return flags
		}
	}
	return nil
}

// regexpMatches serves each function that only tests a text.
func regexpMatches() kernel {
	var known matchers
	return func(c *call) {
		operand, out := c.textArg(0), c.outBools()
		if matcher := known.fixed(c); matcher != nil && matcher.HasTables() {
			const betweenPolls = 256
			rest := c.live()
			if passed := known.prefilter(c, operand); passed != nil {
				clear(out)
				rest = slices.DeleteFunc(append(temporary[int32](c.workspace, len(rest))[:0], rest...), func(row int32) bool { return passed[row] == 0 })
			}
			for ; len(rest) > 0 && !c.stopped(); rest = rest[min(betweenPolls, len(rest)):] {
				matcher.MatchRows(out, rest[:min(betweenPolls, len(rest))], operand.at)
			}
			return
		}
		matcherAt := known.lookup(c)
		for _, row := range c.live() {
			if matcher := matcherAt(row); matcher != nil {
				out[row] = flag(matcher.Matches(operand.at(row)))
			}
		}
	}
}

// accepts fails a row that has a problem.
func (c *call) accepts(row int32, problem string) bool {
	if problem != "" {
		c.fail(int(row), problem)
	}
	return problem == ""
}

// regexpExtract gives an empty string where there is no match or no such group.
func regexpExtract() kernel {
	var known matchers
	return func(c *call) {
		operand, matcherAt, groups := c.textArg(0), known.lookup(c), c.intArg(2)
		passed := known.prefilter(c, operand)
		c.writeStrings(func(dst []byte, row int32) []byte {
			matcher, s, group := matcherAt(row), operand.at(row), int(groups[row])
			if matcher == nil || !c.accepts(row, matcher.GroupProblem(group)) {
				return dst
			}
			var match []int
			if passed == nil || passed[row] != 0 {
				match = matcher.First(s)
			}
			if match == nil && matcher.KeepUnmatched {
				return c.appendText(dst, s)
			}
			return c.appendText(dst, groupOf(s, match, group))
		})
	}
}

func groupOf(s []byte, match []int, group int) []byte {
	if group == regex.NoGroup || 2*group >= len(match) || match[2*group] < 0 {
		return nil
	}
	return s[match[2*group]:match[2*group+1]]
}

// regexpExtractAll gives NULL for a group that took no part in a match.
func regexpExtractAll() kernel {
	var known matchers
	return func(c *call) {
		operand, matcherAt, groups := c.textArg(0), known.lookup(c), c.intArg(2)
		var chosen []int32
		c.writeStringLists(func(add func([]byte), row int32) {
			matcher, s, group := matcherAt(row), operand.at(row), int(groups[row])
			if matcher == nil || !c.accepts(row, matcher.GroupProblem(group)) {
				return
			}
			matcher.Each(s, func(match []int) bool {
				item := int32(len(chosen))
				if match[2*group] < 0 {
					item = -1
				}
				add(groupOf(s, match, group))
				chosen = append(chosen, item)
				return !c.stopsAt(len(chosen))
			})
		})
		if c.err == nil {
			c.out.Children[0] = c.take(&c.scratch, c.out.Children[0], chosen)
		}
	}
}

func regexpSplit() kernel {
	var known matchers
	return func(c *call) {
		operand, matcherAt := c.textArg(0), known.lookup(c)
		c.writeStringLists(func(add func([]byte), row int32) {
			if matcher := matcherAt(row); matcher != nil {
				matcher.EachPart(operand.at(row), add)
			}
		})
	}
}

func regexpReplace() kernel {
	var known matchers
	var pieces []regex.Piece
	return func(c *call) {
		operand, matcherAt, replacements := c.textArg(0), known.lookup(c), c.textArg(2)
		passed := known.prefilter(c, operand)
		c.writeStrings(func(dst []byte, row int32) []byte {
			matcher, s := matcherAt(row), operand.at(row)
			if matcher == nil {
				return dst
			}
			if passed != nil && passed[row] == 0 {
				return c.appendText(dst, s)
			}
			var problem string
			if pieces, problem = matcher.AppendPieces(pieces[:0], replacements.at(row)); !c.accepts(row, problem) {
				return dst
			}
			done := 0
			matcher.Each(s, func(match []int) bool {
				dst, done = c.appendText(dst, s[done:match[0]]), match[1]
				for _, piece := range pieces {
					dst = c.appendText(c.appendText(dst, piece.Text), groupOf(s, match, piece.Group))
				}
				return c.err == nil
			})
			return c.appendText(dst, s[done:])
		})
	}
}
