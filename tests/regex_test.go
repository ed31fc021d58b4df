package tests

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/data/regex/regextest"
	"github.com/gsql/gsql/tests/internal/differ"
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
	var want, wantParts []string
	for id, text := range texts {
		extracted, once := "", text
		if match := re.FindStringSubmatchIndex(text); match != nil {
			extracted = re.FindStringSubmatch(text)[group]
			once = text[:match[0]] + extracted + text[match[1]:]
		}
		want = append(want, show.Replace(fmt.Sprintf("%t|%t|%s|%s|%s|", re.MatchString(text), whole.MatchString(text), extracted, once, re.ReplaceAllString(text, template))))
		parts := []string{""}
		if text != "" {
			parts = re.Split(text, -1)
		}
		for _, part := range parts {
			wantParts = append(wantParts, show.Replace(fmt.Sprintf("%d|%s|", id, part)))
		}
	}
	query := strings.NewReplacer("$p", "'"+pattern+"'", "$g", fmt.Sprint(group)).Replace(`
		SELECT replace(replace(regexp_matches(s, $p) || '|' || regexp_full_match(s, $p) || '|' || regexp_extract(s, $p, $g) || '|' ||
			regexp_replace(s, $p, '\$g') || '|' || regexp_replace(s, $p, '<\$g\\>', 'g') || '|', chr(10), '/'), ' ', '_') FROM texts ORDER BY id`)
	s.expect(query, append(want, "NULL"))
	s.expect(`SELECT replace(replace(id || '|' || part || '|', chr(10), '/'), ' ', '_')
		FROM (SELECT id, unnest(string_split_regex(s, '`+pattern+`')) AS part FROM texts)`, wantParts)

	// Go's package leaves out some empty matches. A pattern that is not constant adds them to what that finds, on the CPU.
	const everyMatch = "SELECT regexp_extract_all(s, %s, %d) FROM texts ORDER BY id"
	interpreted := differ.Ask(s.Context(), s.Engine, fmt.Sprintf(everyMatch, "'"+pattern+"' || left(s, 0)", group))
	s.expect(fmt.Sprintf(everyMatch, "'"+pattern+"'", group), interpreted.Rows)
}

func TestGeneratedRegularExpressions(t *testing.T) {
	onBothDevices(t, func(s *session) {
		random := rand.New(rand.NewPCG(1, 1))
		texts := make([]string, 63)
		for i := range texts {
			texts[i] = regextest.Text(random, i/2)
		}
		s.storeTexts(texts)
		patterns := 20
		if s.thorough() {
			patterns = 100
		}
		for i := range patterns {
			s.expectAsGo(regextest.Pattern(random, 1+i%4), texts)
		}
	})
}

// The answers are DuckDB's.
func TestPatternOptionsAndErrors(t *testing.T) {
	onBothDevices(t, func(s *session) {
		s.storeTexts([]string{"ΣΟΦΌΣ İs", "a.\nB", "Фото\u212a"})
		for call, want := range map[string]string{
			`s ILIKE '%όσ i_'`: "true false false", `s ILIKE '%ς%'`: "false false false", `s NOT ILIKE 'фОТ_k'`: "true true false",
			`lower(s) LIKE 'a._b'`: "false true false", `lower(s) LIKE '%B'`: "false false false", `regexp_matches(s, 'ς', 'i')`: "true false false",
			`regexp_matches(s, '..b', 'is')`: "false true false", `regexp_matches(s, '.', 'l')`: "false true false",
			`length(regexp_extract(s, '\.', 0, 'k'))`: "8 1 5", `length(regexp_extract(s, '.', 3))`: "0 0 0",
			`CASE WHEN id < 3 THEN 0 ELSE len(string_split_regex(s, '(')) END`: "0 0 0", `len(regexp_extract_all(s, 'absent'))`: "0 0 0",
			`CASE WHEN id = 3 THEN regexp_matches(s, '(') ELSE true END`: "true true true",
		} {
			s.expect("SELECT "+call+" FROM texts ORDER BY id", strings.Fields(want+" NULL"))
		}
		for call, want := range map[string]string{
			`regexp_matches(s, '(')`: "missing closing )", `regexp_full_match(s, 'a', 'g')`: "unknown option",
			`regexp_extract_all(s, 'a', 1)`: "the pattern has no such group", `len(string_split_regex(s, '['))`: "missing closing ]",
			`regexp_extract(s, 'a', 10)`: "group is not from 0 to 9", `regexp_replace(s, '(a)', '\2')`: "invalid replacement in regexp_replace('ΣΟΦΌΣ İs', '(a)'",
		} {
			if err := differ.Ask(s.Context(), s.Engine, "SELECT "+call+" FROM texts", s.onDevice()...).DataError; !strings.Contains(fmt.Sprint(err), want) {
				s.Errorf("%s gives the error %v, want %q", call, err, want)
			}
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
