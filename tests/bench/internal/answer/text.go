package answer

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Text spells a Go value so that different values, NULL included, never look alike.
func Text(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		return strconv.Quote(v)
	case float32:
		return Text(float64(v))
	case time.Time:
		return strings.TrimSuffix(v.UTC().Format("2006-01-02 15:04:05.999999"), " 00:00:00")
	default:
		return fmt.Sprint(v)
	}
}

// Decimal spells unscaled / 10^scale with all its digits.
func Decimal(unscaled *big.Int, scale int) string {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, power).FloatString(scale)
}

// FromArrow gives the rows of the records.
func FromArrow(records []arrow.RecordBatch) (rows []Row) {
	for _, record := range records {
		for i := range int(record.NumRows()) {
			row := make(Row, record.NumCols())
			for c, column := range record.Columns() {
				row[c] = arrowText(column, i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func arrowText(column arrow.Array, i int) string {
	if column.IsNull(i) {
		return Text(nil)
	}
	switch c := column.(type) {
	case *array.Dictionary:
		return arrowText(c.Dictionary(), c.GetValueIndex(i))
	case *array.Decimal128:
		return Decimal(c.Value(i).BigInt(), int(c.DataType().(*arrow.Decimal128Type).Scale))
	case *array.Float64:
		return Text(c.Value(i))
	case *array.Float32:
		return Text(c.Value(i))
	case *array.Date32:
		return Text(c.Value(i).ToTime())
	case *array.Timestamp:
		return Text(c.Value(i).ToTime(c.DataType().(*arrow.TimestampType).Unit))
	case *array.String, *array.LargeString, *array.StringView:
		return Text(c.ValueStr(i))
	default:
		return c.ValueStr(i)
	}
}
