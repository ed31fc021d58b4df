package text

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
)

// parseMap reads {key=value, ...}. Even under TRY_CAST, a key that is NULL or repeated spoils the whole.
func parseMap(s []byte, t types.Type, try bool) (entries []value.Value, ok bool) {
	var keys []value.Value
	ok = eachItem(s, "{}", func(item []byte) bool {
		name, rest, found, _ := cutItem(item, '=')
		key, isKey := parseItem(name, t.Key(), false)
		held, isValue := parseItem(trimSpace(rest), t.Value(), try)
		keys, entries = append(keys, key), append(entries, value.Value{Type: t.Element(), Children: []value.Value{key, held}})
		return found && isKey && !key.Null && isValue
	})
	slices.SortFunc(keys, value.Compare)
	return entries, ok && len(slices.CompactFunc(keys, func(a, b value.Value) bool { return value.Compare(a, b) == 0 })) == len(entries)
}
