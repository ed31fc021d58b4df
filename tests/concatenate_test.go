package tests

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/internal/differ"
	"github.com/gsql/gsql/tests/internal/generate"
)

// A sort needs its input whole, so it makes the arms of a union be concatenated. The tables have
// every type, lists and structs among them, and differ in their widths, dictionaries and NULLs.
func TestConcatenation(t *testing.T) { onBothDevices(t, checkConcatenation) }

func checkConcatenation(s *session) {
	for seed := range uint64(scaled(2, 10)) {
		tables, stored := generate.NewDataset(seed, generate.Options{MaxRows: 300}).Tables, map[string][]string{}
		for _, table := range tables {
			if err := table.Load(s.Context(), s.Engine); err != nil {
				s.Fatal(err)
			}
			stored[table.Name] = differ.Ask(s.Context(), s.Engine, "SELECT * FROM "+table.Name).Rows
		}
		random := rand.New(rand.NewPCG(seed, 5))
		for _, armCount := range []int{2, 3, 5, 9, 40} {
			var arms, want []string
			for range armCount {
				name := tables[random.IntN(len(tables))].Name
				rows, count, offset := stored[name], []int{0, 1, 7, 8, 9, 31, 33, 70}[random.IntN(8)], random.IntN(1+len(stored[name])/2)
				arms = append(arms, fmt.Sprintf("(SELECT * FROM %s LIMIT %d OFFSET %d)", name, count, offset))
				want = append(want, rows[offset:min(offset+count, len(rows))]...)
			}
			union := "SELECT * FROM (" + strings.Join(arms, " UNION ALL ") + ")"
			s.expect(union, want)
			slices.SortStableFunc(want, func(a, b string) int { return leadingID(b) - leadingID(a) })
			s.expect(union+" ORDER BY id DESC", want)
			s.expect(union+" ORDER BY id DESC", want, gsql.WithBatchRows(13))
			if armCount == 2 {
				s.expect(union+" WHERE id % 3 <> 0 ORDER BY id DESC", slices.DeleteFunc(want, func(row string) bool { return leadingID(row)%3 == 0 }))
			}
		}
	}
}

func leadingID(row string) int {
	id, _ := strconv.Atoi(row[:strings.IndexByte(row, '\t')])
	return id
}

func TestConcatenationRefusesMismatchedTypes(t *testing.T) {
	onBothDevices(t, func(s *session) {
		for _, query := range []string{
			"SELECT [i] FROM range(3) r(i) UNION ALL SELECT i FROM range(3) r(i)",
			"SELECT [i] FROM range(3) r(i) UNION ALL SELECT {'a': i} FROM range(3) r(i)",
			"SELECT i, i FROM range(3) r(i) UNION ALL SELECT i FROM range(3) r(i)",
		} {
			_, err := s.Exec(s.Context(), query, s.onDevice()...)
			if refusal, ok := errors.AsType[*gsql.Error](err); !ok || refusal.Kind != gsql.KindType {
				s.Errorf("%s: error %v, want one of kind type", query, err)
			}
		}
	})
}
