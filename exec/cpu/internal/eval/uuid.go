package eval

import (
	"crypto/rand"
	"encoding/binary"
	"time"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/sys/mem"
)

func castUUIDToBlob(c *call) {
	ids := c.wides(c.args[0])
	c.writeStrings(func(dst []byte, row int32) []byte {
		id := text.UUIDBytes(ids[row])
		return append(dst, id[:]...)
	})
}

func castBlobToUUID(c *call) {
	parseEach(c, c.outWides(), func(id []byte) (int128.Int, bool) {
		if len(id) != 16 {
			return int128.Int{}, false
		}
		return text.UUIDOf(id), true
	})
}

// newUUID makes UUIDs of version 4, or of version 7, which start with the time. They come from the system's secure
// generator, since programs use them as secrets.
func newUUID(version byte) kernel {
	return func(c *call) {
		ids, millis := temporary[[16]byte](c.workspace, c.rows), time.Now().UnixMilli()
		_, _ = rand.Read(mem.Of(ids).Bytes()) // it never fails
		each(c.outWides(), ids, func(id [16]byte) int128.Int {
			if version == 7 {
				binary.BigEndian.PutUint64(id[:], uint64(millis)<<16|uint64(binary.BigEndian.Uint16(id[6:])))
			}
			id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
			return text.UUIDOf(id[:])
		})
	}
}
