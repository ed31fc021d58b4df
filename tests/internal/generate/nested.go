package generate

// cpuForms are those of lambdas, maps and JSON. Each turns such values back into a kind that tables have. The
// parameters' names are those of no column.
var cpuForms = map[string][]string{
	"bool": {
		"json_valid($text)", "json_exists(to_json($rec), '/deep/1/0')", "json_contains(to_json($list), to_json($small))",
		"map_contains(MAP {'a': 1, 'b': 2}, $text)", "list_bool_or([el > $small FOR el IN $list])",
	},
	"small": {
		"list_reduce($list, lambda acc, el: (acc + el) % 1000, $small)", "list_max($list)", "list_count($list)::INTEGER", "list_bit_xor($list)",
		"(json_object('k', $small, 's', $text)->>'k')::INTEGER", "json_array_length(to_json($rec), '/deep')::INTEGER",
		"(MAP {0: $small, 1: $small})[$small % 3]", "list_histogram($list)[$small]::INTEGER", "!list_reduce($list, lambda acc, el: acc // el)",
	},
	"text": {
		"to_json($rec)->>'s'", "json_array($small, $text, $bool, $day)::VARCHAR", "json_set(to_json($rec), '$.n', to_json($text))::VARCHAR",
		"list_reduce($list, lambda acc, el: acc || coalesce(el, 0), $text)", "(MAP {'k': $text})::VARCHAR", "!$text->>'$'",
	},
	"list": {
		"list_transform($list, lambda el: (el + $small) % 1000)", "list_filter($list, lambda el, nth: el > $small OR nth = 2)",
		"[CASE WHEN el > 0 THEN $list[el % 3] ELSE $small END FOR el IN $list IF $bool]", "flatten([[el, len($text)::INTEGER] FOR el IN $list])",
		"to_json($list)::INTEGER[]", "map_values(MAP {'a': $small, 'b': $small})", "$list[::-1]", "list_resize($list, 3, $small)",
		"![1000 // el + 10 // $small FOR el IN $list]",
	},
	"rec": {"struct_update($rec, n := $small)", `json_transform(to_json($rec), '{"n": "INTEGER", "s": "VARCHAR", "deep": [["INTEGER"]]}')`},
}
