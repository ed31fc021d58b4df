package tests

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/regex/regextest"
)

// storeTexts makes a table whose strings are all different, so that they get no dictionary for the host to map.
func (s *session) storeTexts(texts []string) {
	s.do("SET gpu_kernels = 'ready'")
	rows := make([]string, len(texts))
	for id, text := range texts {
		rows[id] = fmt.Sprintf("(%d, '%03d%s')", id, id, text)
	}
	s.do("CREATE TABLE numbered AS FROM (VALUES %s, (%d, NULL)) v(id, s)", strings.Join(rows, ", "), len(texts))
	s.do("CREATE VIEW texts AS SELECT id, substr(s, 4 + id // 1000) AS s FROM numbered")
}

// expectAsGo applies each function to the table of storeTexts.
func (s *session) expectAsGo(pattern string, texts []string) {
	s.Helper()
	re, whole := regexp.MustCompile(pattern), regexp.MustCompile(`^(?:`+pattern+`)$`)
	group := min(re.NumSubexp(), 2)
	template := fmt.Sprintf(`<${%d}\>`, group)
	show := strings.NewReplacer("\n", "/", " ", "_")
	var want []string
	for _, text := range texts {
		extracted, once := "", text
		if match := re.FindStringSubmatchIndex(text); match != nil {
			extracted = re.FindStringSubmatch(text)[group]
			once = text[:match[0]] + extracted + text[match[1]:]
		}
		want = append(want, show.Replace(fmt.Sprintf("%t|%t|%s|%s|%s|", re.MatchString(text), whole.MatchString(text), extracted, once, re.ReplaceAllString(text, template))))
	}
	query := strings.NewReplacer("$p", "'"+pattern+"'", "$g", fmt.Sprint(group)).Replace(`
		SELECT replace(replace(regexp_matches(s, $p) || '|' || regexp_full_match(s, $p) || '|' || regexp_extract(s, $p, $g) || '|' ||
			regexp_replace(s, $p, '\$g') || '|' || regexp_replace(s, $p, '<\$g\\>', 'g') || '|', chr(10), '/'), ' ', '_') FROM texts ORDER BY id`)
	s.expect(query, append(want, "NULL"))
}

func TestGeneratedRegularExpressions(t *testing.T) {
	onBothDevices(t, func(s *session) {
		random := rand.New(rand.NewPCG(1, 1))
		texts := make([]string, 63)
		for i := range texts {
			texts[i] = regextest.Text(random, i/2)
		}
		s.storeTexts(texts)
		patterns := 25
		if s.thorough() {
			patterns = 150
		}
		for i := range patterns {
			s.expectAsGo(regextest.Pattern(random, 1+i%4), texts)
		}
	})
}

// A warp reads its few long texts together, from guesses that some of these patterns defeat.
func TestRegularExpressionsOverUnevenTexts(t *testing.T) {
	onBothDevices(t, func(s *session) {
		random := rand.New(rand.NewPCG(1, 2))
		texts := make([]string, 63)
		for i := range texts {
			texts[i] = regextest.Text(random, 8)
			if i%11 == 3 {
				for range 3 {
					texts[i] += regextest.Text(random, 100*i) + []string{"x12y", "x", "фz"}[random.IntN(3)]
				}
			}
		}
		s.storeTexts(texts)
		for _, pattern := range []string{`x(\d+)y`, `(?s)x.*(фz)`, `(?s)^(..)*$`, `\bx|z$`, `(\pL)\pLz`, `absent`} {
			s.expectAsGo(pattern, texts)
		}
	})
}
