package kernels

import (
	"strings"
	"testing"
)

func TestExpandIncludesEachFileOnce(t *testing.T) {
	text, err := Expand("#include \"collective.cuh\"\n  #include \"base.cuh\" // again\nlast")
	if err != nil || strings.Count(text, "typedef signed char i8;") != 1 || strings.Contains(text, "#include") ||
		!strings.HasSuffix(text, "#line 3 \"kernel.cu\"\nlast\n") {
		t.Errorf("got %v and:\n%s", err, text)
	}
	if _, err := Expand(`#include "absent.cuh"`); err == nil {
		t.Error("an absent file was included")
	}
}

func TestEveryFileIsSelfContained(t *testing.T) {
	entries, err := files.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if text, err := Expand(`#include "` + entry.Name() + `"`); err != nil || strings.Contains(text, "#include <") {
			t.Errorf("%s includes a file that is not embedded: %v", entry.Name(), err)
		}
	}
}
