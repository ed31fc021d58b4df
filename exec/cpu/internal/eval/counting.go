package eval

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
)

func bitCount(c *call) {
	each(c.outInts(), c.intArg(0), func(v int64) int64 { return int64(bits.OnesCount64(uint64(v))) })
}

func nextAfter(c *call) {
	if c.out.Type.ID == types.FloatID {
		eachPair(output[float32](c, types.Float32), values[float32](c.args[0]), values[float32](c.args[1]), math.Nextafter32)
	} else {
		binaryMath(math.Nextafter)(c)
	}
}

func binomial(c *call) {
	const mostChosen = 128 // more of them, and as many left out, always overflow
	totals, chosen, out := c.intArg(0), c.intArg(1), c.outWides()
	var ways big.Int
	for _, row := range c.live() {
		n, k, fits := totals[row], chosen[row], false
		if min(n, k) >= 0 && min(k, n-k) <= mostChosen {
			out[row], fits = int128.FromBig(ways.Binomial(n, k))
		}
		if !fits {
			c.fail(int(row), "argument out of range")
		}
	}
}
