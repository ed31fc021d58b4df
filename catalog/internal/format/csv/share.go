package csv

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Share merges the evidence of the files' columns that have the same name, and then decides their types.
func (f *file) Share(all []format.File) {
	positions := map[string]int{}
	var pooled []cells.Evidence
	position := func(name string) int {
		name = strings.ToLower(name)
		if _, known := positions[name]; !known {
			positions[name], pooled = len(pooled), append(pooled, cells.Evidence{})
		}
		return positions[name]
	}
	semicolons := false
	for _, each := range all {
		own := each.(*file)
		semicolons = semicolons || string(own.delimiter) == ";"
		for i, field := range own.fields {
			at := position(field.Name)
			pooled[at].Merge(own.found.evidence[i])
		}
	}
	custom := cells.CustomOf(f.spellings, pooled, semicolons)
	for _, each := range all {
		own := each.(*file)
		own.custom, own.mismatch = custom, f.swapsColumns(own)
		for i, field := range own.fields {
			evidence := pooled[position(field.Name)]
			evidence.AddName(field.Name)
			t, spelling := evidence.Resolve(f.spellings, custom)
			own.pooled, own.spelled = append(own.pooled, evidence), append(own.spelled, spelling)
			if field.Type.ID == types.NullID {
				own.fields[i].Type = t
			}
		}
	}
}

// swapsColumns returns an error if the options name the columns by position, and the two files have their columns in
// different orders.
func (f *file) swapsColumns(other *file) error {
	if f.columns == nil && f.names == nil || other.positions != nil || len(f.header) != len(other.header) {
		return nil
	}
	names := make([]string, len(f.header))
	for i, cell := range f.header {
		names[i] = strings.TrimSpace(string(cell))
	}
	if slices.IsSorted(positionsIn(names, other.header)) {
		return nil
	}
	return sqlerr.New(sqlerr.File, "%s and %s have the same columns in different orders; give the options the names in their headers", f.text.File.Path, other.text.File.Path)
}
