package window

import (
	"math"
	"slices"
	"sync"

	"github.com/gsql/gsql/exec/cpu/internal/column"
	"github.com/gsql/gsql/exec/cpu/internal/flow"
	"github.com/gsql/gsql/exec/cpu/internal/keys"
	"github.com/gsql/gsql/exec/cpu/internal/operator"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
)

const (
	mostLeading      = 1 << 10
	mostLeadingBytes = 8 << 20 // for each worker
)

// RanksRead is the greatest rank that passes a filter straight above the node, as in QUALIFY row_number() OVER … <= 3. It
// is 0 if there is no small one, or if later rows matter to some call.
func RanksRead(node *plan.Window, predicate *expr.Expr) int {
	var ranks []expr.ColumnID
	for _, c := range node.Calls {
		if c.Quantiles != nil || c.Func != plan.RowNumber && c.Func != plan.Rank && c.Func != plan.DenseRank {
			return 0
		}
		if c.Func != plan.DenseRank {
			ranks = append(ranks, c.Result.ID)
		}
	}
	for _, term := range expr.Conjuncts(predicate) {
		if !term.Is(function.Less) && !term.Is(function.LessEqual) && !term.Is(function.Equal) {
			continue
		}
		rank, bound := term.Args[0], term.Args[1]
		if rank.Op != expr.Column || !slices.Contains(ranks, rank.Column) || bound.Op != expr.Constant || !bound.Value.Int.IsInt64() {
			continue
		}
		if most := bound.Value.Int.Int64(); most > 0 && most <= mostLeading {
			return int(most)
		}
	}
	return 0
}

// Leading drops rows of a node's input that cannot be among that many first ones of their partition. Each worker judges
// by the first order key of the rows that it has seen, and gives up if the partitions are too many.
func Leading(env *flow.Env, node *plan.Window, input *flow.Flow, count int) *flow.Flow {
	if count == 0 || len(node.Order) == 0 {
		return input
	}
	position := plan.Position(input.Columns, node.Order[0].Column)
	if t := input.Columns[position].Type; !t.IsFloat() && t.Physical() > types.Int64 {
		return input
	}
	var positions []int
	var described []keys.Column
	for _, id := range node.Partition {
		at, facts := plan.Position(input.Columns, id), node.Input.About().Facts[id]
		// Even a stage that has given up has a cost: the window copies rows that it could otherwise have shared.
		if facts.Distinct*float64(8*count) > mostLeadingBytes {
			return input
		}
		positions, described = append(positions, at), append(described, keys.Described(input.Columns[at].Type, facts))
	}
	var all []*leaders
	var mutex sync.Mutex
	return input.Then(flow.Stage{Node: node, Start: func(worker *flow.Worker, next flow.Push) (flow.Push, error) {
		l := &leaders{env: env, order: node.Order[0], orderAt: position, keysAt: positions, count: count, codec: keys.NewCodec(worker.Context, described)}
		l.partitions = keys.NewTable(env.Memory, l.codec)
		mutex.Lock()
		defer mutex.Unlock()
		all = append(all, l)
		return func(in *batch.Batch, sel []int32) error {
			if l.partitions == nil {
				return next(in, sel)
			}
			kept, err := l.keep(in, sel)
			if err != nil {
				return err
			}
			return operator.Pass(next, in, kept)
		}, nil
	}}, input.Columns).OnClose(func() {
		for _, l := range all {
			l.release()
		}
	})
}

// leaders is one worker's best scores of each partition.
type leaders struct {
	env     *flow.Env
	order   plan.SortKey
	orderAt int
	keysAt  []int
	count   int

	codec      *keys.Codec
	partitions *keys.Table          // nil once it has given up
	heaps      column.Array[uint64] // count for each partition, with the lowest first
	scratch    batch.Scratch
}

func (l *leaders) keep(in *batch.Batch, sel []int32) ([]int32, error) {
	l.scratch.Reset()
	read, err := flow.Dense(&l.scratch, in.Select(append(slices.Clip(l.keysAt), l.orderAt)), sel)
	if err != nil {
		return nil, err
	}
	packed, err := l.codec.Pack(&l.scratch, read.Rows, read.Columns)
	if err != nil {
		return nil, err
	}
	numbers := batch.Temporary[int32](&l.scratch, read.Rows)
	if err := l.partitions.Insert(&l.scratch, packed, numbers); err != nil {
		return nil, err
	}
	if sel == nil {
		sel = column.All(in.Rows)
	}
	size := (l.partitions.Len() + 1) * l.count
	if int64(8*size+l.partitions.Bytes()) > min(mostLeadingBytes, l.env.Memory.Limit()/int64(32*l.env.Threads)) {
		l.release()
		return sel, nil
	}
	if err := l.heaps.Extend(l.env.Memory, size); err != nil {
		return nil, err
	}
	scores, heaps := scoresOf(&l.scratch, read.Columns[len(l.keysAt)], l.order, false), l.heaps.Values
	for i, number := range numbers {
		if at := int(number) * l.count; scores[i] > heaps[at] {
			replaceLowest(heaps[at:at+l.count], scores[i])
		}
	}
	kept, size := batch.Temporary[int32](&l.scratch, len(sel)), 0
	for i, number := range numbers {
		kept[size] = sel[i]
		size += column.Bool(scores[i] >= heaps[int(number)*l.count])
	}
	return kept[:size], nil
}

func replaceLowest(heap []uint64, score uint64) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= score {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = score
}

func (l *leaders) release() {
	if l.partitions != nil {
		l.partitions.Release()
		l.partitions = nil
		l.heaps.Release()
	}
}

// scoresOf is higher for the rows that a key puts nearer the start, or else the end. Equal scores prove nothing.
func scoresOf(scratch *batch.Scratch, v *batch.Vector, key plan.SortKey, last bool) []uint64 {
	scores, flip := batch.Temporary[uint64](scratch, v.Len), uint64(1<<63)
	if key.Descending == last {
		flip = math.MaxInt64
	}
	for i, ordinal := range column.Ordinals(scratch, v) {
		scores[i] = uint64(ordinal) ^ flip
	}
	column.EachNull(v, func(i int) { scores[i] = -uint64(column.Bool(key.NullsFirst != last)) })
	return scores
}
