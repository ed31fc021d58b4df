package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

var documents = []string{
	`{"a": [1, -2.50, 3e2, {"b": null}], "a b": "x\"\\\u00e9\ud83d\ude00", "": {}, "c": [[], true]}`,
	` [0, "a long string, which is read in words", false,] `, `"\t"`, `-Infinity`, `{"a":{"a":1},"a":2}`,
}

func always() bool { return true }

func TestValidateSaysWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		``:                         "byte 0: the text ends too soon",
		`[1 2]`:                    "byte 3: expected a comma or ]",
		`{"a" 1}`:                  "byte 5: expected a colon",
		`{a: 1}`:                   "byte 1: expected a key",
		`[,]`:                      "byte 1: expected a value",
		`01`:                       "leading zero",
		`[1.]`:                     "byte 3: expected a digit",
		`"\ud83d"`:                 "byte 1: a string has an invalid escape",
		"\"a\nb\"":                 "byte 2: a string has an unescaped control",
		`{} x`:                     "byte 3: text follows",
		`[tru]`:                    "byte 1: expected a value",
		strings.Repeat("[", 1<<20): "byte 1000: it nests more than 1000 levels",
	} {
		if err := Validate([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
	if err := Validate([]byte(strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth))); err != nil {
		t.Error(err)
	}
}

// differs matches what only one of this package and Go's accepts.
var differs = regexp.MustCompile(`(?i),\s*[\]}]|nan|inf|\\ud[89a-f]`)

func decoded(text []byte) (v any, err error) {
	err = json.Unmarshal(text, &v)
	return v, err
}

// FuzzDocument takes encoding/json as the model. Text that is not valid must not crash anything either.
func FuzzDocument(f *testing.F) {
	for _, document := range documents {
		f.Add(document, documents[0])
	}
	f.Add(`{"a":[1,"x`, `{"a":`)
	f.Add(`{"a": 01, "b": {"c": "x"}}`, `{"a": 1, "b": {"c": [2]}}`)
	f.Fuzz(func(t *testing.T, text, other string) {
		v, w, invalid := Root([]byte(text)), Root([]byte(other)), Validate([]byte(text))
		if len(text) > MaxDepth || !utf8.ValidString(text) {
			return
		}
		same := [][]byte{AppendCompact(nil, v), AppendSorted(nil, v), AppendPretty(nil, v, func(int) bool { return true })}
		changed := [][]byte{AppendStructure(nil, v), AppendWithoutNulls(nil, v), AppendMerged(nil, v, w, false), AppendMerged(nil, v, w, true), AppendDifference(nil, v, w)}
		var outlined Validator
		for _, document := range []string{other, other, text} {
			if err := outlined.Validate([]byte(document)); document == text && (err == nil) != (invalid == nil) {
				t.Fatalf("%q after %q: got %v, want %v", text, other, err, invalid)
			}
		}
		holdsItself := Contains(v, v, always)
		if !differs.MatchString(text) && (invalid == nil) != json.Valid([]byte(text)) {
			t.Fatalf("%q: got %v, unlike package json", text, invalid)
		}
		if invalid != nil || Validate([]byte(other)) != nil {
			return
		}
		for _, written := range append(changed, same...) {
			if err := Validate(written); err != nil || !holdsItself {
				t.Fatalf("%q with %q gave %q: %v, and holds itself: %v", text, other, written, err, holdsItself)
			}
		}
		want, wantErr := decoded(v)
		for _, written := range same {
			if got, err := decoded(written); wantErr == nil && (err != nil || !reflect.DeepEqual(got, want)) {
				t.Fatalf("%q became %q", text, written)
			}
		}
	})
}

// FuzzPath checks that what is set at a path is found there, and that Walk spells paths that lead to its values.
func FuzzPath(f *testing.F) {
	for _, path := range []string{"$.a[3].b", `$."a b"`, "/c/0/-", "$..a[*]", "$.**", "$.c[#-1]", "a", "$[", "$.x.y[0]", ""} {
		f.Add(path, documents[0])
	}
	f.Fuzz(func(t *testing.T, text, document string) {
		path, err := ParsePath(text)
		if err != nil || len(text)+len(document) > 300 || strings.Count(text, "..")+strings.Count(text, "**") > 3 || !utf8.ValidString(text) {
			return
		}
		v, valid := Root([]byte(document)), Validate([]byte(document)) == nil
		path.Each(v, func(found Value) bool {
			if valid && Validate(found) != nil {
				t.Fatalf("%q in %q gave %q", text, document, found)
			}
			return true
		}, always)
		if path.HasWildcard() {
			return
		}
		edited, removed := AppendEdited(nil, v, path, Insert|Replace, Value("7")), AppendEdited(nil, v, path, Remove, nil)
		Walk(v, path, true, func(n Node) bool {
			if spelled, err := ParsePath(string(n.Path)); valid && (err != nil || spelled.HasWildcard() || n.Parent < 0 && !bytes.Equal(spelled.Find(v), n.Value)) {
				t.Fatalf("%q in %q was spelled %q", text, document, n.Path)
			}
			return true
		})
		if !valid {
			return
		}
		if err := Validate(edited); err != nil || len(path) > 0 && Validate(removed) != nil {
			t.Fatalf("%q in %q gave %q and %q: %v", text, document, edited, removed, errors.Join(err, Validate(removed)))
		}
		if path.Find(v) != nil && string(path.Find(edited)) != "7" {
			t.Fatalf("setting %q in %q gave %q", text, document, edited)
		}
	})
}
