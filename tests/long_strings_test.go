package tests

import (
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gsql/gsql"
)

// unevenTexts has a few long texts among short ones, then a warp's worth of long ones, and then a warp that is not full.
// Some are equal, and some differ only at their ends.
func unevenTexts() []string {
	random := rand.New(rand.NewPCG(3, 4))
	texts := make([]string, 75)
	for i := range texts {
		letters, length := []rune("abcXYZ /"), random.IntN(20)
		if i%2 == 0 {
			letters = []rune("abXЖжȺ€😀 /")
		}
		if i%9 == 4 || i/32 == 1 {
			length = []int{509, 512, 700, 1031}[random.IntN(4)] + 4096*(i%4/3)
		}
		var text strings.Builder
		for text.Len() < length {
			text.WriteRune(letters[random.IntN(len(letters))])
		}
		texts[i] = text.String() + []string{"", "needle in a haystack", "needle in a hayloft.."}[i%3]
	}
	texts[20], texts[21], texts[70] = texts[13]+"a", texts[13]+"b", texts[31]
	return texts
}

func TestFunctionsOfUnevenStrings(t *testing.T) {
	digest := func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
	onBothDevices(t, func(s *session) {
		texts := unevenTexts()
		s.storeTexts(texts)
		var searched, built, compared []string
		for _, text := range texts {
			characters, position := []rune(text), 0
			if before, _, found := strings.Cut(text, "needle in a haystack"); found {
				position = len([]rune(before)) + 1
			}
			searched = append(searched, fmt.Sprintf("%d\t%d\t[%s]", len(characters), position, string(characters[max(len(characters)-30, 0):])))
			built = append(built, digest(strings.ToLower(text)+"+"+text))
			equal, less := 0, 0
			for _, other := range texts {
				if other == text {
					equal++
				} else if other < text {
					less++
				}
			}
			compared = append(compared, fmt.Sprintf("%d\t%d", equal, less+1))
		}
		for _, tier := range []string{"ready", "fused"} {
			s.expect(`SELECT length(s), strpos(s, 'needle in a haystack'), '[' || right(s, 30) || ']' FROM texts WHERE s IS NOT NULL ORDER BY id`, searched, onTier(tier))
			s.expect(`SELECT md5(lower(s) || '+' || s) FROM texts WHERE s IS NOT NULL ORDER BY id`, built, onTier(tier))
			s.expect(`SELECT n, rank() OVER (ORDER BY s) FROM texts JOIN (SELECT s, count(*) AS n FROM texts GROUP BY s) USING (s) ORDER BY id`, compared, onTier(tier))
		}
	})
}

// With little memory, not every thread can have room for a long string.
func TestAFewLongStringsAreComputedInSpareRoom(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.do("CREATE TABLE counts AS SELECT i, CASE WHEN i %% 500 = 7 THEN 3000 ELSE 2 END AS few, 3000 AS many FROM range(2000) t(i)")
		s.do("SET gpu_memory_limit = '32MiB'")
		for column, want := range map[string]int{"few": 4*3000 + 1996*2, "many": 2000 * 3000} {
			s.expect(fmt.Sprintf("SELECT sum(length(upper(repeat(chr((97 + i %% 26)::INTEGER), %s)))) FROM counts", column), []string{fmt.Sprint(want)}, gsql.WithVerify())
		}
	})
}
