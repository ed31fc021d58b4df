package scalar

import (
	"strings"

	"github.com/gsql/gsql/planner/internal/build"
)

// Entry names and documents one SQL function: a scalar one, an aggregate, a window or a table function.
type Entry struct {
	Category   string
	Names      []string // the usual name, then its aliases
	Signatures []Signature
	Doc        string
	CPUOnly    bool // each of its forms needs a core function that has no CUDA form
}

// Describe makes an entry of names that are separated by spaces, and signatures that are separated by "|".
func Describe(category, names, signatures, doc string) Entry {
	return Entry{Category: category, Names: strings.Fields(names), Signatures: splitSignatures(signatures), Doc: doc}
}

// OnCPU marks an entry as CPUOnly.
func (e Entry) OnCPU() Entry {
	e.CPUOnly = true
	return e
}

func splitSignatures(signatures string) []Signature {
	return build.Each(strings.Split(signatures, "|"), func(one string) Signature { return Signature(strings.TrimSpace(one)) })
}

func (e Entry) allNames() []string { return e.Names }

// Index finds definitions, each of which embeds an Entry, by any of their names.
func Index[D interface{ allNames() []string }](definitions []D) map[string]D {
	index := map[string]D{}
	for _, d := range definitions {
		for _, name := range d.allNames() {
			index[name] = d
		}
	}
	return index
}
