package generate

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// Null is the cell that stands for NULL. Every other cell is text that casts to its column's type.
const Null = "\x00"

// Kind is a SQL type, and the way to make up its values.
type Kind struct {
	Name     string
	Type     string
	Extremes []string

	// random makes a value of about that many bits, so that columns are stored at every width.
	random func(r *rand.Rand, bits int) string
	nested bool
}

var (
	// Values of the kind "small" are safe to compute with, so that most queries do not overflow.
	small = &Kind{Name: "small", Type: "INTEGER", Extremes: []string{"0", "1", "-1", "127", "128", "-129", "32768"},
		random: func(r *rand.Rand, bits int) string { return randomInteger(r, min(bits, 16)).String() }}
	boolean = &Kind{Name: "bool", Type: "BOOLEAN", Extremes: []string{"true", "false"},
		random: func(r *rand.Rand, _ int) string { return strconv.FormatBool(r.IntN(2) == 0) }}
	bigint = integerKind("i64", "BIGINT", 64)
	single = &Kind{Name: "f32", Type: "FLOAT", random: randomFloat(32),
		Extremes: []string{"nan", "-nan", "0.0", "-0.0", "inf", "-inf", "1e-45", "-1e-45", "1.1754942e-38", "3.4028235e+38", "-3.4028235e+38"}}
	double = &Kind{Name: "f64", Type: "DOUBLE", random: randomFloat(64),
		Extremes: []string{"nan", "-nan", "0.0", "-0.0", "inf", "-inf", "5e-324", "-5e-324", "2.225073858507201e-308", "1.7976931348623157e+308", "-1.7976931348623157e+308"}}
	text = &Kind{Name: "text", Type: "VARCHAR", random: randomText,
		Extremes: []string{"", " ", "a", "a ", "%", "_", "it's", "12", "-7", "1.5", "2024-02-29", "\U0010FFFF", "ÿÿÿÿÿÿÿÿ", "ÀΣǅȺⱥ𐐀", strings.Repeat("long", 90)}}
	interval = &Kind{Name: "span", Type: "INTERVAL", random: randomInterval,
		Extremes: []string{"0 days", "1 microsecond", "-1 microsecond", "2147483647 months", "-2147483647 months", "2147483647 days"}}
	list   = &Kind{Name: "list", Type: "INTEGER[]", Extremes: []string{"[]", "[NULL]"}, random: randomList, nested: true}
	record = &Kind{Name: "rec", Type: "STRUCT(n INTEGER, s VARCHAR, deep INTEGER[][])", random: randomRecord, nested: true,
		Extremes: []string{"{'n': NULL, 's': NULL, 'deep': NULL}", "{'n': 0, 's': x, 'deep': [NULL, []]}"}}
)

// Scalars lists a kind for most scalar types, and for each width of decimal.
var Scalars = []*Kind{
	small, boolean, integerKind("i8", "TINYINT", 8), integerKind("i16", "SMALLINT", 16), integerKind("i32", "INTEGER", 32), bigint,
	integerKind("i128", "HUGEINT", 128), single, double, decimalKind("d9", 9, 2), decimalKind("d18", 18, 4), decimalKind("d38", 38, 10), text,
	{Name: "bin", Type: "BLOB", Extremes: []string{"", `\x00`, `\x00\x00`, `\xFF`, strings.Repeat(`\xFF`, 17)}, random: randomBlob},
	{Name: "day", Type: "DATE", Extremes: []string{"0001-01-01", "9999-12-31", "1970-01-01", "1969-12-31", "2000-02-29"}, random: randomMoment(time.DateOnly, 20)},
	{Name: "clock", Type: "TIME", Extremes: []string{"00:00:00", "23:59:59.999999"}, random: randomMoment("15:04:05.999999", 0)},
	{Name: "ts", Type: "TIMESTAMP", Extremes: extremeMoments, random: randomMoment(momentLayout, 0)},
	{Name: "tz", Type: "TIMESTAMPTZ", Extremes: extremeMoments, random: randomMoment(momentLayout, 8)},
	{Name: "ns", Type: "TIMESTAMP_NS", random: randomNanos,
		Extremes: []string{"1677-09-22 00:00:00", "2262-04-10 23:59:59.999999999", "1970-01-01 00:00:00", "1969-12-31 23:59:59.999999999"}},
	interval, unsignedKind("u8", "UTINYINT", 8), unsignedKind("u64", "UBIGINT", 64),
	{Name: "uid", Type: "UUID", random: randomUUID, Extremes: []string{strings.Repeat("0", 32), strings.Repeat("f", 32), "8" + strings.Repeat("0", 31)}},
	{Name: "label", Type: enumType, Extremes: labels, random: func(r *rand.Rand, _ int) string { return oneOf(r, labels...) }},
}

// The labels are not in the order of their bytes.
var labels = []string{"low", "a", "high", "é"}

const enumType = "ENUM('low', 'a', 'high', 'é')"

var kinds = append(Scalars[:len(Scalars):len(Scalars)], list, record)

const momentLayout = "2006-01-02 15:04:05.999999"

var extremeMoments = []string{"0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "1970-01-01 00:00:00", "1969-12-31 23:59:59.999999"}

// Literal spells a cell in SQL.
func (k *Kind) Literal(cell string) string {
	switch {
	case cell == Null:
		return "NULL::" + k.Type
	case k == small:
		return "(" + cell + ")"
	case k.isFloat() && cell == "-nan":
		return "(-('nan'::" + k.Type + "))"
	}
	return "'" + strings.ReplaceAll(cell, "'", "''") + "'::" + k.Type
}

// Argument is a cell as an Appender takes it.
func (k *Kind) Argument(cell string) any {
	switch {
	case cell == Null:
		return nil
	case k == single && cell == "-nan":
		return math.Float32frombits(0xFFC00001)
	case k == double && cell == "-nan":
		return math.Float64frombits(0xFFF8000000000001)
	}
	return cell
}

func (k *Kind) isFloat() bool { return k == single || k == double }

func randomInteger(r *rand.Rand, bits int) *big.Int {
	number := new(big.Int).SetUint64(r.Uint64())
	number.Lsh(number, 64).Or(number, new(big.Int).SetUint64(r.Uint64())).Rsh(number, uint(128-bits))
	if r.IntN(4) == 0 {
		number.Neg(number)
	}
	return number
}

func integerKind(name, sqlType string, width int) *Kind {
	limit := new(big.Int).Lsh(big.NewInt(1), uint(width-1))
	return &Kind{
		Name: name, Type: sqlType,
		Extremes: []string{"-" + limit.String(), new(big.Int).Sub(limit, big.NewInt(1)).String(), "0", "-1"},
		random:   func(r *rand.Rand, bits int) string { return randomInteger(r, min(bits, width-1)).String() },
	}
}

func unsignedKind(name, sqlType string, width int) *Kind {
	greatest := uint64(math.MaxUint64) >> (64 - width)
	return &Kind{
		Name: name, Type: sqlType, Extremes: []string{"0", fmt.Sprint(greatest), fmt.Sprint(greatest/2 + 1)},
		random: func(r *rand.Rand, bits int) string { return fmt.Sprint(r.Uint64() >> (64 - min(bits, width))) },
	}
}

func randomUUID(r *rand.Rand, bits int) string {
	return fmt.Sprintf("%032x", new(big.Int).Abs(randomInteger(r, min(bits+1, 128))))
}

func decimalKind(name string, precision, scale int) *Kind {
	greatest := strings.Repeat("9", precision-scale) + "." + strings.Repeat("9", scale)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return &Kind{
		Name: name, Type: fmt.Sprintf("DECIMAL(%d,%d)", precision, scale), Extremes: []string{greatest, "-" + greatest, "0", "0.5", "-0.5"},
		random: func(r *rand.Rand, bits int) string {
			return new(big.Rat).SetFrac(randomInteger(r, min(bits, precision*33/10)), unit).FloatString(scale)
		},
	}
}

func randomFloat(width int) func(*rand.Rand, int) string {
	return func(r *rand.Rand, bits int) string {
		number := float64(r.IntN(400)-200) / 8
		if bits > 64 {
			number = math.Ldexp(2*r.Float64()-1, (r.IntN(251)-125)*map[int]int{32: 1, 64: 8}[width])
		} else if bits > 8 {
			number = math.Ldexp(2*r.Float64()-1, r.IntN(bits))
		}
		return strconv.FormatFloat(number, 'g', -1, width)
	}
}

// Long shared prefixes make a sort look past the first word of a key.
func randomText(r *rand.Rand, bits int) string {
	prefixes := []string{"", "", "", "a", "shared prefix ", "shared prefix of some length, "}
	letters := []rune("aabbcAB z0%éß日😀")
	word := []rune(prefixes[r.IntN(len(prefixes))])
	for range r.IntN(3 + bits/4) {
		word = append(word, letters[r.IntN(len(letters))])
	}
	return string(word)
}

func randomBlob(r *rand.Rand, bits int) string {
	var blob strings.Builder
	for range r.IntN(2 + bits/6) {
		blob.WriteString([]string{`\x00`, `\xFF`, `\x80`, "a", "b"}[r.IntN(5)])
	}
	return blob.String()
}

func randomMoment(layout string, coarseBits int) func(*rand.Rand, int) string {
	return func(r *rand.Rand, bits int) string {
		micros := randomInteger(r, min(bits+coarseBits+18, 55)).Int64()
		return time.UnixMicro(1_700_000_000_000_000 + micros).UTC().Format(layout)
	}
}

func randomNanos(r *rand.Rand, bits int) string {
	return time.Unix(1_700_000_000, randomInteger(r, min(bits, 61)).Int64()).UTC().Format(momentLayout + "999")
}

// No field reaches the next one's unit, so that two intervals that are equal also print alike.
func randomInterval(r *rand.Rand, bits int) string {
	return fmt.Sprintf("%d months %d days %d microseconds", r.IntN(bits), r.IntN(30), r.Int64N(1<<min(bits, 36)))
}

func randomList(r *rand.Rand, bits int) string {
	items := make([]string, r.IntN(5))
	for i := range items {
		if items[i] = "NULL"; r.IntN(5) > 0 {
			items[i] = randomInteger(r, min(bits, 16)).String()
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func randomRecord(r *rand.Rand, bits int) string {
	return fmt.Sprintf("{'n': %d, 's': v%d, 'deep': [%s, %s]}", r.IntN(100), r.IntN(1000), randomList(r, bits), randomList(r, bits))
}
