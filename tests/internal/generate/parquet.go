package generate

import (
	"fmt"
	"strings"
)

// AsParquet gives a statement that copies the table to a file, and one that makes a view of that file with the
// table's name and content. The two types that Parquet cannot hold whole are taken apart.
func (t Table) AsParquet(path, options string) (write, view string) {
	var stored, restored []string
	for _, column := range t.Columns {
		to, from := "@", "@"
		switch column.Kind.Type {
		case "HUGEINT":
			to, from = "@::VARCHAR AS @", "@::HUGEINT AS @"
		case enumType:
			from = "@::" + enumType + " AS @"
		case "INTERVAL":
			to = "12 * year(@) + month(@) AS @_months, day(@) AS @_days, (60 * hour(@) + minute(@)) * 60000000 + microsecond(@) AS @_micros"
			from = "to_months(@_months) + to_days(@_days) + to_microseconds(@_micros) AS @"
		}
		stored, restored = append(stored, strings.ReplaceAll(to, "@", column.Name)), append(restored, strings.ReplaceAll(from, "@", column.Name))
	}
	path = "'" + strings.ReplaceAll(path, "'", "''") + "'"
	return fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (%s)", strings.Join(stored, ", "), t.Name, path, options),
		fmt.Sprintf("CREATE OR REPLACE VIEW %s AS SELECT %s FROM %s", t.Name, strings.Join(restored, ", "), path)
}
