package eval

import (
	"encoding/binary"
	"hash"
)

func digest(newHash func() hash.Hash) kernel {
	return func(c *call) {
		operand, state := c.textArg(0), newHash()
		var sum []byte
		c.writeStrings(func(dst []byte, row int32) []byte {
			state.Reset()
			state.Write(operand.at(row))
			sum = state.Sum(sum[:0])
			return appendHex(dst, sum)
		})
	}
}

// appendHex spells four bytes at a time, in lower case. No digest has a remainder.
func appendHex(dst, sum []byte) []byte {
	for ; len(sum) >= 4; sum = sum[4:] {
		digits := uint64(binary.BigEndian.Uint32(sum))
		digits = (digits | digits<<16) & 0x0000ffff0000ffff
		digits = (digits | digits<<8) & 0x00ff00ff00ff00ff
		digits = (digits | digits<<4) & (0x0f * eachByte)
		letters := (digits + 6*eachByte) >> 4 & eachByte
		dst = binary.BigEndian.AppendUint64(dst, digits+'0'*eachByte+letters*('a'-'9'-1))
	}
	return dst
}
