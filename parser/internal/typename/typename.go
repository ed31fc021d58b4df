// Package typename reads the names of SQL types.
package typename

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/parser/internal/tokens"
)

// Read consumes a type.
func Read(c *tokens.Cursor) types.Type {
	t, levels := Collate(c, readBase(c)), 0
	for ; c.IsAny("[", "array") && c.Descend(c.Peek().Pos); levels++ {
		if t = types.List(t); c.Accept("array") && !c.Is("[") {
			continue
		}
		if c.Next(); !c.Is("]") {
			t.Length = readLength(c)
		}
		c.Expect("]")
	}
	for range levels {
		c.Ascend()
	}
	return t
}

func readLength(c *tokens.Cursor) int32 {
	const longest = 100_000
	length, err := strconv.Atoi(c.Peek().Text)
	if c.Peek().Kind != lexer.Number || err != nil || length < 1 || length > longest {
		c.Fail(c.Peek().Pos, sqlerr.Type, "the length of an array must be from 1 to %d", longest)
	}
	c.Next()
	return int32(length)
}

// StartsLiteral reports a type followed by a string, as in DATE '2020-01-01'.
func StartsLiteral(c *tokens.Cursor) bool {
	if c.Ahead(1).Kind == lexer.String {
		return true
	}
	return c.Is("double", "precision") && c.Ahead(2).Kind == lexer.String ||
		c.IsAny("timestamp", "time") && c.Ahead(2).Key == "time" && c.Ahead(3).Key == "zone" && c.Ahead(1).Key != "at"
}

// leftOut lists the types of DuckDB that gsql lacks. Any other unknown name may be that of a user's type.
var leftOut = strings.Fields("bit bitstring union variant geometry bignum varint uhugeint uint128 timetz")

func readEnum(c *tokens.Cursor) types.Type {
	pos := c.Next().Pos
	var labels []string
	if !c.Accept("(", ")") {
		c.Parenthesized(func() { labels = append(labels, c.String("a label")) })
	}
	t, err := types.Enum(labels)
	if err != nil {
		c.Fail(pos, sqlerr.Type, "%v", err)
	}
	return t
}

func readBase(c *tokens.Cursor) types.Type {
	if c.Is("struct", "(") || c.Is("row", "(") {
		return readStruct(c)
	}
	if c.Is("tuple", "(") {
		return readTuple(c)
	}
	if c.Is("map", "(") {
		return readMap(c)
	}
	if c.Is("enum", "(") {
		return readEnum(c)
	}
	name := strings.ToLower(c.Peek().Text)
	if slices.Contains(leftOut, name) && c.Peek().Kind == lexer.Word {
		c.Unsupported("the type " + strings.ToUpper(name))
	}
	if !c.Peek().IsName() {
		c.Unexpected("a type")
	}
	t, known := types.Named(name)
	if !known {
		return types.Reference(c.Name().Path())
	}
	pos := c.Next().Pos
	switch t.ID {
	case types.DoubleID:
		c.Accept("precision")
	case types.VarcharID:
		c.Accept("varying")
		readModifiers(c, 1) // As in DuckDB, a length is not enforced.
	case types.FloatID:
		if bits := readModifiers(c, 1); len(bits) == 1 && bits[0] > 24 {
			return types.Double
		}
	case types.DecimalID:
		if modifiers := readModifiers(c, 2); len(modifiers) > 0 {
			return decimal(c, pos, append(modifiers, 0))
		}
	case types.TimeID, types.TimestampID, types.TimestampTZID:
		return readTimeOptions(c, pos, t)
	}
	return t
}

func decimal(c *tokens.Cursor, pos sqlerr.Pos, modifiers []int) types.Type {
	precision, scale := modifiers[0], modifiers[1]
	if precision < 1 || precision > types.MaxPrecision || scale > precision {
		c.Fail(pos, sqlerr.Type, "a DECIMAL needs a precision from 1 to %d, and a scale no greater", types.MaxPrecision)
	}
	return types.Decimal(precision, scale)
}

func readTimeOptions(c *tokens.Cursor, pos sqlerr.Pos, t types.Type) types.Type {
	digits := append(readModifiers(c, 1), 6)[0]
	if !c.Accept("without", "time", "zone") && c.Accept("with", "time", "zone") {
		if t.IsTime() {
			c.Fail(pos, sqlerr.Unsupported, "the type TIME WITH TIME ZONE is not supported")
		}
		t = types.TimestampTZ
	}
	switch {
	case digits > 9 || digits < 4 && t.ID != types.TimestampID:
		c.Fail(pos, sqlerr.Unsupported, "%s(%d) is not supported: it is held in microseconds or nanoseconds", t, digits)
	case digits > 6:
		return t.InNanos()
	case digits == 0:
		return types.TimestampS
	case digits < 4:
		return types.TimestampMS
	}
	return t
}

func readModifiers(c *tokens.Cursor, most int) (modifiers []int) {
	if !c.Is("(") {
		return nil
	}
	c.Parenthesized(func() {
		number, err := strconv.Atoi(c.Peek().Text)
		if len(modifiers) == most {
			c.Unexpected(`")"`)
		} else if c.Peek().Kind != lexer.Number || err != nil {
			c.Unexpected("a whole number")
		}
		c.Next()
		modifiers = append(modifiers, number)
	})
	return modifiers
}

// readTuple consumes a word, and types in parentheses.
func readTuple(c *tokens.Cursor) types.Type {
	var fields []types.Field
	c.Next()
	c.Parenthesized(func() { fields = append(fields, types.Field{Type: Read(c)}) })
	return types.Struct(fields...)
}

func readMap(c *tokens.Cursor) types.Type {
	pos := c.Peek().Pos
	parts := readTuple(c).Fields
	if len(parts) != 2 {
		c.Fail(pos, sqlerr.Type, "a MAP needs the types of its keys and values, as in MAP(VARCHAR, INTEGER)")
		return types.Null
	}
	return types.Map(parts[0].Type, parts[1].Type)
}

func readStruct(c *tokens.Cursor) types.Type {
	var fields []types.Field
	c.Next()
	c.Parenthesized(func() {
		name := c.Label()
		if slices.ContainsFunc(fields, func(f types.Field) bool { return strings.EqualFold(f.Name, name.Name) }) {
			c.Fail(name.Pos, sqlerr.Name, "the STRUCT has two fields named %q", name.Name)
		}
		fields = append(fields, types.Field{Name: name.Name, Type: Read(c)})
	})
	return types.Struct(fields...)
}
