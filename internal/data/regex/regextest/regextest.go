// Package regextest makes up patterns, and texts that they often match.
package regextest

import (
	"math/rand/v2"
	"strings"
)

var (
	characters = []string{"a", "a", "a", "b", "b", "b", "c", "A", "k", "K", "\u212a", "é", "É", "ф", "Ф", "日", "😀", "1", " ", "\n", "-"}
	atoms      = []string{
		".", "(?s:.)", "[ab]", "[^a]", "[a-cé]", `[^\n日]`, `\w`, `\W`, `\d`, `\s`, `\pL`, `\p{Lu}`, `\P{Cyrillic}`, `[^\x00-\x{10FFFF}]`,
		"^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", `\A`, `\z`, "", "abb", "aфb",
	}
	repeats  = []string{"*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?", "{2,}"}
	brackets = []string{"(", "(", "(", "(?:", "(?i:", "(?U:"}
)

func pick(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

// Pattern gives a valid regular expression, nested up to that depth.
func Pattern(random *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(random, [][]string{characters, atoms}[random.IntN(2)])
	}
	part := func() string { return Pattern(random, max(depth-1-random.IntN(2), 0)) }
	switch random.IntN(7) {
	case 0:
		return pick(random, brackets) + part() + "|" + part() + ")"
	case 1:
		return pick(random, brackets) + part() + ")"
	case 2, 3:
		return pick(random, brackets) + part() + ")" + pick(random, repeats)
	}
	return part() + part()
}

// Text gives up to that many characters.
func Text(random *rand.Rand, longest int) string {
	var text strings.Builder
	used := characters[:5+random.IntN(len(characters)-4)]
	for range random.IntN(longest + 1) {
		text.WriteString(pick(random, used))
	}
	return text.String()
}
