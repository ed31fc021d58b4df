package regex_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/gsql/gsql/internal/data/regex"
	"github.com/gsql/gsql/internal/data/regex/regextest"
)

var patternCount = flag.Int("patterns", 600, "how many patterns to generate")

func compiled(t *testing.T, call regex.Call) *regex.Matcher {
	t.Helper()
	m := regex.Compile(call).Matcher()
	if !m.HasTables() {
		t.Fatalf("%+v has no tables: %s", call, m.Problem)
	}
	return m
}

// ends lists one group of each match.
func ends(m *regex.Matcher, text []byte, group int) (found []int) {
	m.Each(text, func(match []int) bool {
		found = append(found, match[2*group:][:2]...)
		return true
	})
	return found
}

func checkTests(t *testing.T, call regex.Call, texts [][]byte, want func([]byte) bool) {
	t.Helper()
	m := compiled(t, call)
	rows, offsets := []int32{}, []int64{0}
	for row, text := range texts {
		rows, offsets = append(rows, int32(row)), append(offsets, offsets[row]+int64(len(text)))
	}
	together, passed := make([]byte, len(texts)), make([]byte, len(texts))
	m.MatchRows(together, rows, func(row int32) []byte { return texts[row] })
	filtered := m.Prefilter(passed, slices.Concat(texts...), offsets)
	for row, text := range texts {
		if want := want(text); m.Matches(text) != want || (together[row] == 1) != want || want && filtered && passed[row] == 0 {
			t.Fatalf("%+v on %q: want %v, got %v alone and %d among others; prefilter %d", call, text, want, m.Matches(text), together[row], passed[row])
		}
	}
}

func TestGeneratedPatternsMatchAsGoDoes(t *testing.T) {
	tooLarge := 0
	for seed := range *patternCount {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		pattern := regextest.Pattern(random, 1+seed%6)
		oracle := regexp.MustCompile(pattern)
		groups := min(oracle.NumSubexp(), 9)
		group := random.IntN(groups + 1)
		everyGroup := regex.Call{Kind: regex.Replace, Pattern: pattern, Options: "g", Replacement: `\1\2\3\4\5\6\7\8\9`[:2*groups]}
		whole := regex.Call{Kind: regex.FullMatch, Pattern: pattern, Options: "i"}
		if regex.Compile(everyGroup).TooLarge() || regex.Compile(whole).TooLarge() {
			tooLarge++
			continue
		}
		texts := make([][]byte, 30)
		for i := range texts {
			texts[i] = []byte(regextest.Text(random, 2*i))
		}
		checkTests(t, regex.Call{Pattern: pattern}, texts, oracle.Match)
		checkTests(t, whole, texts, regexp.MustCompile(`(?i)^(?:`+pattern+`)$`).Match)

		replace, split := compiled(t, everyGroup), compiled(t, regex.Call{Kind: regex.Split, Pattern: pattern})
		extract := compiled(t, regex.Call{Kind: regex.Extract, Pattern: pattern, Group: group})
		extractAll := compiled(t, regex.Call{Kind: regex.ExtractAll, Pattern: pattern, Group: group})
		interpreted := regex.NewMatcher(extractAll.Pattern)
		for _, text := range texts {
			same := func(what string, got, want []int) {
				if !slices.Equal(got, want) {
					t.Fatalf("%s of %q, group %d, on %q: got %v, want %v", what, pattern, group, text, got, want)
				}
			}
			var got, want, first []int
			replace.Each(text, func(match []int) bool { got = append(got, match...); return true })
			for _, match := range oracle.FindAllSubmatchIndex(text, -1) {
				if want = append(want, match[:2*groups+2]...); first == nil {
					first = match[2*group:][:2]
				}
			}
			same("all groups", got, want)
			same("extract", ends(extract, text, group), first)
			same("extract all", ends(extractAll, text, group), ends(interpreted, text, group))
			var parts []string
			split.EachPart(text, func(part []byte) { parts = append(parts, string(part)) })
			if want := oracle.Split(string(text), -1); len(text) > 0 && !slices.Equal(parts, want) {
				t.Fatalf("%q splits %q into %q, want %q", pattern, text, parts, want)
			}
		}
	}
	if tooLarge > *patternCount/100 {
		t.Errorf("%d patterns were too large", tooLarge)
	}
}

// Words are rare enough to get a prefilter, and many of them must share its buckets.
func TestAlternativesOfWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for i := range 100 {
		words, texts := make([]string, 1+i%20), make([][]byte, 40)
		for j := range words {
			words[j] = []string{"x", "Y", "я"}[j%3] + regextest.Text(random, 5) + "z"
		}
		for j := range texts {
			word := words[random.IntN(len(words))]
			texts[j] = []byte(regextest.Text(random, 40) + []string{word, strings.ToUpper(word), ""}[j%3] + regextest.Text(random, j%4))
		}
		pattern := []string{"", "(?i)"}[i%2] + strings.Join(words, "|")
		checkTests(t, regex.Call{Pattern: pattern}, texts, regexp.MustCompile(pattern).Match)
	}
}

func TestILikeIsLikeInLowerCase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := [][]byte{[]byte("İiıIσςΣſSßẞ")}
	for i := range 200 {
		texts = append(texts, []byte(regextest.Text(random, i/8)))
	}
	patterns := []string{"", "%", "%%", "_", "iiıiσςσſsßß", "iiii%", "%σσ%", "%ss%", "%.%", `%\%`, "%abba%", "%фab%"}
	for range 300 {
		var pattern string
		for range 1 + random.IntN(4) {
			pattern += []string{"%", "%", "_", ""}[random.IntN(4)] + regextest.Text(random, 2)
		}
		patterns = append(patterns, pattern)
	}
	for _, pattern := range patterns {
		oracle := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToLower(pattern))) + "$")
		checkTests(t, regex.Call{Kind: regex.ILike, Pattern: pattern}, texts, func(s []byte) bool { return oracle.MatchString(strings.ToLower(string(s))) })
	}
}

// In RE2's syntax, \Q quotes up to \E or else to the end of the pattern.
func TestAQuotationMayEndWithThePattern(t *testing.T) {
	texts := [][]byte{[]byte("xa.b"), []byte("xacb"), []byte("xa.bc")}
	for _, pattern := range []string{`x\Qa.b`, `x\Qa.\Eb`, `\Qx\Ea\Q.b`} {
		checkTests(t, regex.Call{Kind: regex.FullMatch, Pattern: pattern}, texts, func(s []byte) bool { return string(s) == "xa.b" })
	}
	m := regex.NewMatcher(regex.Parse(regex.ExtractAll, `a*|\Q.`, ""))
	if m.Problem != "" {
		t.Fatal(m.Problem)
	}
	if got, want := ends(m, []byte("aa"), 0), []int{0, 2, 2, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryCharacterGetsItsClass(t *testing.T) {
	m := compiled(t, regex.Call{Pattern: `^[\pL\x{10FFFF}]$`})
	for char := range rune(unicode.MaxRune + 1) {
		if want := unicode.IsLetter(char) || char == unicode.MaxRune; m.Matches([]byte(string(char))) != want {
			t.Fatalf("%U: want %v", char, want)
		}
	}
}

func TestEverydayPatternsHaveTables(t *testing.T) {
	for _, pattern := range []string{
		`^https?://(?:www\.)?([^/]+)/.*$`, `([\w.+-]+)@([\w-]+\.[\w.-]+)`, `(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})`, `([0-9a-f]{64})`,
		`(?i)([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})`, `[?&]utm_source=([^&#]*)`, `(\p{Lu}\p{Ll}+) (\p{Lu}\p{Ll}+)`,
		`^(\S+) (\S+) (\S+) \[([^\]]+)\] "(\S+) (.*?) (\S+)" (\d{3}) (\d+|-)`, `(?i)\b(bot|crawl|spider|slurp|headless)\b`, `<(.*?)>`, `(.*)/(.*)\.(.*)`,
	} {
		groups := regexp.MustCompile(pattern).NumSubexp()
		for _, call := range []regex.Call{{}, {Kind: regex.Extract, Group: groups}, {Kind: regex.Replace, Options: "g", Replacement: `\1\2\3\4\5\6\7\8\9`[:2*groups]}} {
			if call.Pattern = pattern; regex.Compile(call).Packed() == nil {
				t.Errorf("%+v has no tables", call)
			}
		}
	}
}

// Each search rules out a better match that could run to the end of the text. Doing so afresh would take hours.
func TestFindingEveryMatchIsLinear(t *testing.T) {
	text := []byte(strings.Repeat("a", 1<<20))
	for pattern, want := range map[string]int{`a*b|a`: len(text), `(aaa)*b|a`: len(text), `(?:.*b)?`: len(text) + 1, `aa(\w*\d)?`: len(text) / 2} {
		if found := ends(compiled(t, regex.Call{Kind: regex.Split, Pattern: pattern}), text, 0); len(found) != 2*want {
			t.Errorf("%s has %d matches, want %d", pattern, len(found)/2, want)
		}
	}
}

func TestRegistersRunOutCleanly(t *testing.T) {
	text := []byte(strings.Repeat("a", 300) + "b")
	for count := 122; count < 130; count++ {
		program := regex.Compile(regex.Call{Kind: regex.Extract, Pattern: fmt.Sprintf("a{%d}b", count)})
		if match := program.Matcher().First(text); !slices.Equal(match, []int{300 - count, 301}) || program.TooLarge() != (count > 126) {
			t.Errorf("%d: got %v; too large: %v", count, match, program.TooLarge())
		}
	}
}

func TestAPatternTooLargeIsInterpreted(t *testing.T) {
	program := regex.Compile(regex.Call{Pattern: `a[ab]{30}c`})
	if m := program.Matcher(); !program.TooLarge() || program.Fails() || m.Matches([]byte("abc")) || !m.Matches([]byte(strings.Repeat("a", 40)+"c")) {
		t.Errorf("too large: %v; fails: %v", program.TooLarge(), program.Fails())
	}
}

func TestMalformedTextStaysInBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	m := compiled(t, regex.Call{Kind: regex.ExtractAll, Pattern: `\pL*(\p{So}?)`, Group: 1})
	for range 2000 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = byte(0x70 + random.IntN(0x90))
		}
		if found := ends(m, text, 1); !slices.IsSorted(found) || found[0] < 0 || found[len(found)-1] > len(text) {
			t.Fatalf("%q: %v", text, found)
		}
	}
}
