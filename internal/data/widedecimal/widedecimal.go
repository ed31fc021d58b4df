// Package widedecimal reads the decimals of Parquet and Arrow, which may be declared with more digits than a DECIMAL has.
package widedecimal

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"strconv"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// MaxScale bounds the scale that a file may declare, and so the length of a value's text.
const MaxScale = 300

// keptScale leaves 18 digits before the point. It is as many places as PostgreSQL's division gives.
const keptScale = 20

// ReadsAs reports whether Convert can make values of that type.
func ReadsAs(t types.Type) bool {
	return t.ID == types.DecimalID || t.ID == types.DoubleID || t.ID == types.VarcharID
}

// Type is what a decimal of over 38 digits is read as: chosen, if ReadsAs allows that, and otherwise a DECIMAL.
func Type(scale int, chosen types.Type) types.Type {
	if ReadsAs(chosen) {
		return chosen
	}
	return types.Decimal(types.MaxPrecision, min(scale, keptScale))
}

// Convert gives values to a vector that has its Type, Len and NULLs. Stored gives a row's digits in big-endian two's
// complement. A value that a DECIMAL would not hold exactly is an error; only a DOUBLE rounds.
func Convert(to batch.Allocator, result *batch.Vector, scale int, stored func(row int) []byte) (err error) {
	n := &number{scale: scale}
	if result.Storage = result.Type.Physical(); result.Storage == types.Bytes {
		return n.toTexts(to, result, stored)
	}
	if result.Values, err = to.Alloc(result.Len * result.Storage.Width()); err != nil {
		return err
	}
	if clear(result.Values.Bytes()); result.Type.ID == types.DecimalID {
		return n.toDecimals(result, stored)
	}
	for row := range result.Len {
		if !result.IsNull(row) {
			n.set(stored(row))
			batch.Values[float64](result)[row], _ = strconv.ParseFloat(string(n.text()), 64) // infinite if out of range
		}
	}
	return nil
}

// number is one value at a time, so that its memory is used again.
type number struct {
	scale    int
	negative bool
	digits   big.Int // without the sign
	buffer   []byte
}

func (n *number) set(stored []byte) {
	if n.negative = len(stored) > 0 && stored[0] >= 0x80; !n.negative {
		n.digits.SetBytes(stored)
		return
	}
	n.buffer = n.buffer[:0]
	for _, each := range stored {
		n.buffer = append(n.buffer, ^each)
	}
	n.digits.Add(n.digits.SetBytes(n.buffer), big.NewInt(1))
}

// text has no zeros at the end of its fraction, and lasts until the next call.
func (n *number) text() []byte {
	digits, out := n.digits.Append(nil, 10), n.buffer[:0]
	if n.negative {
		out = append(out, '-')
	}
	if missing := n.scale + 1 - len(digits); missing > 0 {
		digits = append(bytes.Repeat([]byte("0"), missing), digits...)
	}
	point := len(digits) - n.scale
	out = append(out, digits[:point]...)
	if fraction := bytes.TrimRight(digits[point:], "0"); len(fraction) > 0 {
		out = append(append(out, '.'), fraction...)
	}
	n.buffer = out
	return out
}

func (n *number) toTexts(to batch.Allocator, result *batch.Vector, stored func(row int) []byte) (err error) {
	if result.Offsets, err = to.Alloc(8 * (result.Len + 1)); err != nil {
		return err
	}
	var all []byte
	offsets := result.Positions()
	offsets[0] = 0
	for row := range result.Len {
		if !result.IsNull(row) {
			n.set(stored(row))
			all = append(all, n.text()...)
		}
		offsets[row+1] = int64(len(all))
	}
	if result.Values, err = to.Alloc(len(all)); err == nil {
		copy(result.Values.Bytes(), all)
	}
	return err
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, 0))), nil)
}

func (n *number) toDecimals(result *batch.Vector, stored func(row int) []byte) error {
	t := result.Type
	added, dropped, limit := powerOfTen(int(t.Scale)-n.scale), powerOfTen(n.scale-int(t.Scale)), powerOfTen(int(t.Precision))
	var product, kept, lost big.Int
	var words [16]byte
	for row := range result.Len {
		if result.IsNull(row) {
			continue
		}
		n.set(stored(row))
		if kept.QuoRem(product.Mul(&n.digits, added), dropped, &lost); lost.Sign() != 0 || kept.Cmp(limit) >= 0 {
			return sqlerr.New(sqlerr.Data, "the decimal %.100s does not fit %s; to read a file that has it, "+
				"set the option wide_decimal_as to another DECIMAL, to 'VARCHAR', or to 'DOUBLE', which rounds", n.text(), t)
		}
		kept.FillBytes(words[:])
		digits := int128.Int{Hi: int64(binary.BigEndian.Uint64(words[:])), Lo: binary.BigEndian.Uint64(words[8:])}
		if n.negative {
			digits = digits.Neg()
		}
		if result.Storage == types.Int128 {
			batch.Values[int128.Int](result)[row] = digits
		} else {
			batch.Values[int64](result)[row] = digits.Int64()
		}
	}
	return nil
}
