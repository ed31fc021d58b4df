package generate

import (
	"regexp"
	"slices"
	"strings"
)

// A form is SQL with holes. $kind is an expression of that kind, #kind a literal, and @kind one expression
// for all such holes. The kind "same" is the one being made, and "any" is one scalar kind for the whole form.
// A form that starts with ! may fail, and one that starts with ~ is not portable.
var holes = regexp.MustCompile(`[$#@][a-z][a-z0-9]*`)

var buildsList = regexp.MustCompile(`string_split|regexp_extract_all|\)\[[^]]*:`)

var branchForms = []string{
	"CASE WHEN $bool THEN $same ELSE $same END", "CASE WHEN $bool THEN $same END", "coalesce($same, $same)", "first_of($same, b := $same)",
}

var scalarForms = []string{
	"nullif($same, $same)", "least($same, $same)", "greatest($same, #same, $same)",
	"CASE $any WHEN #any THEN $same WHEN #any THEN #same ELSE $same END",
}

var forms = map[string][]string{
	"bool": {
		"$any = #any", "$any <> #any", "$any < #any", "$any >= #any", "$any > #any", "$any <= #any", "$any = $any", "$any < $any",
		"$any IS NULL", "$any IS NOT NULL", "$any IS DISTINCT FROM $any", "$any BETWEEN #any AND #any",
		"$any IN (#any, #any, #any)", "$any NOT IN (#any, $any)", "$any IN (#any, #any, #any, #any, #any, #any, #any, #any, #any, NULL)",
		"$bool AND $bool", "$bool OR $bool", "$bool OR $bool", "NOT $bool", "$bool IS NOT TRUE", "$small % 3 = 0", "$small % 50 <> 1",
		"$small < $i64", "$u64 > $i64", "$label = 'a'", "$label < $text", "$i8 >= $i128", "$d9 > $small", "$f32 < $f64", "$day < $ts", "~$ns >= $ts", "isnan($f64)", "$list IS NULL",
		"$text LIKE 'a%'", "$text LIKE '%b_%a%'", "$text NOT LIKE '%日'", "$text LIKE $text", "$text ILIKE '%ab%'", "contains($text, $text)",
		`regexp_matches($text, '(?i)a.?b|\pL\d')`, `regexp_full_match($text, '[^b]*(b.*日)?')`, "$text NOT ILIKE '_É%'", "!regexp_matches($text, '(') AND $bool",
		"list_contains($list, $small)", "list_contains(string_split($text || $text, 'a'), $text)", "jaro_winkler_similarity($text, $text) > 0.6",
		"starts_with($text, #text)", "ends_with($text, $text)", "$text LIKE '%!%_%' ESCAPE '!'", "~TRY_CAST($text AS BOOLEAN)", "$bool::VARCHAR::BOOLEAN",
		"~($text) COLLATE nocase < $text", "($text) COLLATE nocase = #text", "~100 % $small = 0 AND $bool AND false",
	},
	"small": {
		"($small + $small) % 1000", "($small - $small) % 100000", "($small::BIGINT * $small % 997)::INTEGER", "$small % 7", "$small % 100", "$small // 10",
		"-$small", "abs($small)", "$small & 15", "$small >> 2", "($i64 % 4000)::INTEGER", "($i128 % 37)::INTEGER", "$i8::INTEGER", "$bool::INTEGER",
		"list_position($list, $small)::INTEGER", "levenshtein($text, $text)::INTEGER", "len(($list)[$small % 4:$small % 5])::INTEGER",
		"length($text)::INTEGER", "strpos($text, 'a')::INTEGER", "octet_length($bin)::INTEGER", "year($day)::INTEGER", "month($ts)::INTEGER",
		"dayofweek($day)::INTEGER", "hour($clock)::INTEGER", "sign($d18)::INTEGER", "len($list)::INTEGER", "$list[2]", "$list[$small % 4]", "$rec.n",
		"ascii($text)", "week($day)::INTEGER", "(dayofyear($ts) + isoyear($ts))::INTEGER", "len(string_split($text, ' '))::INTEGER",
		"json_array_length(('[' || repeat('{}, ', abs($small) % 5) || $small || ']')::JSON)::INTEGER",
		"$small % nullif($small, 0)", "(hash($i64, $text) % 1000)::INTEGER", "~(hash($any) % 7)::INTEGER", "!1000 // $small", "!$small % $small", "!$text::INTEGER % 1000",
	},
	"i8":   {"TRY_CAST($small AS TINYINT)", "$i8 & $i8", "!$i8 + $i8", "!abs($i8)", "!$small::TINYINT"},
	"i16":  {"$i8::SMALLINT * $i8", "TRY_CAST($i64 AS SMALLINT)", "xor($i16, $i16)", "!$i16 * $i16"},
	"i32":  {"$i16::INTEGER * $i16", "$i32 | $small", "TRY_CAST($text AS INTEGER)", "TRY_CAST($d18 AS INTEGER)", "$i32 // 3", "!$i32 - $i32", "!-$i32"},
	"i64":  {"$i32::BIGINT * $i32", "$i32::BIGINT - $small", "$i64 // 1000", "$day - $day", "~TRY_CAST($f64 AS BIGINT)", "!$i64 + $i64", "!$f64::BIGINT"},
	"i128": {"$i64::HUGEINT * $i64", "$i64::HUGEINT + $i32", "$i128 // 7", "$i128::VARCHAR::HUGEINT", "!$i128 + $i128", "!$i128 * $i64"},
	"f32":  {"$small::FLOAT", "abs($f32)", "~-$f32", "~$f32 + $f32", "~$f32 * $f32", "~TRY_CAST($f64 AS FLOAT)", "~TRY_CAST($f64::VARCHAR AS FLOAT)"},
	"f64": {
		"$small::DOUBLE / 8", "$f32::DOUBLE", "$i64::DOUBLE", "abs($f64)", "floor($f64)", "$f64 + $f64", "~$small / $small", "~$f64 * $f64 - $f64",
		"~$f64 / $f64", "~-$f64", "~sqrt(abs($f64))", "~round($f64, 2)", "~$d38::DOUBLE", "~TRY_CAST($text AS DOUBLE)", "~$f64 % 3", "~$f64::VARCHAR::DOUBLE",
	},
	"d9":  {"$small::DECIMAL(9,2)", "-$d9", "~TRY_CAST($f64::VARCHAR AS DECIMAL(9,2))", "TRY_CAST($d18 AS DECIMAL(9,2))", "!($d9 + $d9)::DECIMAL(9,2)"},
	"d18": {"$d9 * $d9", "($d9 - $d9)::DECIMAL(18,4)", "abs($d18)", "TRY_CAST($d38 AS DECIMAL(18,4))", "~TRY_CAST($f64 AS DECIMAL(18,4))"},
	"d38": {"$d18::DECIMAL(38,10)", "$i64::DECIMAL(38,10)", "~($d18 * $d9)::DECIMAL(38,10)", "round($d18, 1)::DECIMAL(38,10)", "$d38::VARCHAR::DECIMAL(38,10)", "!$d38 + $d38"},
	"text": {
		"$text || $text", "upper($text)", "lower($text)", "substring($text, 2, 5)", "left($text, $small % 9)", "right($text, 3)", "trim($text)",
		"replace($text, 'a', 'xy')", "concat($text, $small)", "lpad($text, 12, '*')", "repeat($text, 3)", "split_part($text, ' ', 2)", "~reverse($text)",
		"$i64::VARCHAR", "upper($label)", "lower(upper($text))", "rpad($text, 9, '日é')", "chr(200 + abs($small) % 9000)", "$d18::VARCHAR", "$day::VARCHAR", "~$any::VARCHAR", "$rec.s",
		`regexp_extract_all($text, '(a)|b*', 1)[2]`, `~string_split_regex($text, '\s+|b?')[-1]`,
		`regexp_extract($text, '(\w+?)(b|\b)', 1)`, `regexp_replace($text, '([ab])(.?)', '\2\1', 'g')`, `regexp_replace($text, '^.|\s+', '')`,
		"array_to_string(($list)[2:], $text)", "md5($text)", "sha1($bin)", "sha256($text)", "hex($text)", "hex($i64)", "string_split($text, $text)[2]", "string_split($text, 'a')[-1]",
		"url_encode($text)", "url_decode(url_encode($text))", "!url_decode($text || '%C3')", "base64(encode($text))", "hex(unhex(hex($i64)))", "bit_count($i64)::VARCHAR",
		"strftime($ts, '%c.%f %a %B %-d %j')", "strftime($tz, '%G-%V-%u %I%p %z %Z')", "strftime($ns, '%y %U %W %n')",
		`('{"a": [' || $small || ', ' || $d18 || ']}')->>'/a/1'`, `(TRY_CAST('[ "' || $text || '", 1e2]' AS JSON)->'')::VARCHAR`, "json_type(TRY_CAST($text AS JSON))",
	},
	"bin":   {"$bin || $bin"},
	"day":   {"~$ns::DATE", "$ts::DATE", "$day + abs($small % 400)", "date_trunc('month', $day)::DATE", "TRY_CAST($text AS DATE)", "!$text::DATE"},
	"clock": {"~$ns::TIME_NS::TIME", "$ts::TIME", "$clock::VARCHAR::TIME", "$clock + INTERVAL 90 MINUTE"},
	"ts":    {"try_strptime($ts::VARCHAR, '%c')", "!strptime($day::VARCHAR, '%Y-%d-%m')", "~try_strptime(strftime($ts, '%d %b %Y %I:%M %p'), '%d %b %Y %I:%M %p')", "~TRY_CAST($ts::VARCHAR AS TIMESTAMP)", "$day::TIMESTAMP", "$ts + INTERVAL 1 MONTH", "date_trunc('hour', $ts)", "$tz::TIMESTAMP", "~$tz AT TIME ZONE 'Australia/Lord_Howe'", "~$tz AT TIME ZONE if($bool, 'europe/oslo', 'UTC-3')", "~$ns::TIMESTAMP", "!$ts + $span"},
	"tz":    {"$ts::TIMESTAMPTZ", "~$ts AT TIME ZONE 'America/Nuuk'", "$tz + INTERVAL 1 DAY", "date_trunc('day', $tz)", "~TRY_CAST($ts || ' Asia/Gaza' AS TIMESTAMPTZ)", "!$tz - $span"},
	"ns":    {"TRY_CAST($ts AS TIMESTAMP_NS)", "make_timestamp_ns($i32)", "~$ns::TIMESTAMPTZ_NS::TIMESTAMP_NS", "!$ns + $span", "!$day::TIMESTAMP_NS"},
	"u8":    {"TRY_CAST($small AS UTINYINT)", "$u8 // 3", "xor($u8, $u8)", "!$u8 - $u8", "!$u8 << 1"},
	"u64":   {"TRY_CAST($i64 AS UBIGINT)", "$u8::UBIGINT * $u8", "$u64 >> 7", "$u64 % 1000", "(~$u64)", "!$u64 - $u8", "!$u64 + $u64"},
	"uid":   {"$uid::VARCHAR::UUID", "TRY_CAST($text AS UUID)"},
	"label": {"TRY_CAST($text AS " + enumType + ")", "!$text::" + enumType},
	"span":  {"to_months($small)", "!to_months($small) * 100000"},
	"list":  {"[$small, $small]", "[$small]", "$rec.deep[1]"},
	"rec":   {"{'n': $small, 's': $text, 'deep': [$list, $list]}"},
}

// term is an expression that is already spelled, such as a column.
type term struct {
	sql  string
	kind *Kind
}

type scope []term

func (s scope) flat() scope {
	return slices.DeleteFunc(slices.Clone(s), func(t term) bool { return t.kind.nested })
}

func (s scope) of(kind *Kind) scope {
	return slices.DeleteFunc(slices.Clone(s), func(t term) bool { return t.kind != kind })
}

func (s scope) String() string {
	parts := make([]string, len(s))
	for i, t := range s {
		parts[i] = t.sql
	}
	return strings.Join(parts, ", ")
}

// anyKind favours the kinds that the scope has.
func (g *generator) anyKind(s scope, flat bool) *Kind {
	if flat {
		s = s.flat()
	}
	if len(s) == 0 {
		return small
	}
	return pick(g, s...).kind
}

// value is an expression of any kind, most often a column.
func (g *generator) value(s scope, flat bool) term {
	defer g.part("value")()
	kind := g.anyKind(s, flat)
	return term{g.expression(s, kind, g.weighted(6, 3, 1)), kind}
}

func (g *generator) condition(s scope) string { return g.expression(s, boolean, 1+g.weighted(3, 1)) }

func (g *generator) expression(s scope, kind *Kind, depth int) string {
	defer g.part(kind.Name)()
	choices := slices.Concat(forms[kind.Name], forms[kind.Name], branchForms)
	if g.options.OnCPU {
		choices = append(choices, cpuForms[kind.Name]...)
	}
	if !kind.nested {
		choices = append(choices, scalarForms...)
	}
	if form := pick(g, append([]string{""}, g.allowed(choices)...)...); form != "" && depth > 0 && (!kind.nested || !g.inJoin) {
		return "(" + g.fill(form, s, kind, depth-1) + ")"
	}
	if columns := s.of(kind); len(columns) > 0 {
		return "(" + pick(g, columns...).sql + ")"
	}
	return g.literal(kind)
}

func (g *generator) allowed(forms []string) (kept []string) {
	for _, form := range forms {
		switch {
		case g.inJoin && buildsList.MatchString(form):
		case form[0] == '!' && g.mayFail:
			kept = append(kept, form, form, form, form)
		case form[0] != '!' && (form[0] != '~' || !g.options.Portable):
			kept = append(kept, strings.TrimPrefix(form, "~"))
		}
	}
	return kept
}

func (g *generator) fill(form string, s scope, same *Kind, depth int) string {
	form, fails := strings.CutPrefix(form, "!")
	if fails {
		g.failingForms++
	}
	chosen, repeated := g.anyKind(s, true), ""
	return holes.ReplaceAllStringFunc(form, func(hole string) string {
		kind := chosen
		if hole[1:] == "same" {
			kind = same
		} else if hole[1:] != "any" {
			kind = kindNamed(hole[1:])
		}
		switch hole[0] {
		case '#':
			return g.literal(kind)
		case '@':
			if repeated == "" {
				repeated = g.expression(s, kind, depth)
			}
			return repeated
		}
		return g.expression(s, kind, depth)
	})
}

func kindNamed(name string) *Kind {
	return kinds[slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == name })]
}

// literal draws on the start of the pool, which most columns hold.
func (g *generator) literal(kind *Kind) string {
	return "(" + kind.Literal(g.pools[kind][g.below(24)]) + ")"
}
