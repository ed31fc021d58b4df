package aggregate

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/exactsum"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// measureFloats runs the input once to learn how wide each exact sum must be.
func (a *aggregation) measureFloats(q *device.Queue) error {
	var summed []int
	for _, each := range a.calls {
		isSum := each.Func == plan.Sum || each.Func == plan.SumError
		if isSum && a.args[each.arg].Type.IsFloat() && !slices.Contains(summed, each.arg) {
			summed = append(summed, each.arg)
		}
	}
	if len(summed) == 0 {
		return nil
	}
	sink := &rangeSink{found: q.Zeroed(16 * len(summed))}
	for _, arg := range summed {
		sink.args = append(sink.args, a.args[arg])
	}
	// A failing row is left for the real pass, which sees every argument and so finds the first.
	if _, err := earlier(nil, a.input.Run(q, sink, pipeline.Launch{Name: "measure_floats"})); err != nil {
		return err
	}
	words, err := device.Words(q, sink.found)
	if err != nil {
		return err
	}
	a.floatRanges = map[int]exactsum.Exponents{}
	for i, arg := range summed {
		a.floatRanges[arg] = exactsum.Exponents{Depth: words[2*i], Height: words[2*i+1]}
	}
	return nil
}

type rangeSink struct {
	pipeline.PlainSink
	args  []*expr.Expr
	found mem.Span
}

func (s *rangeSink) Exprs() []*expr.Expr { return s.args }
func (s *rangeSink) Cost() int           { return 10 * len(s.args) }

func (s *rangeSink) Begin(k *codegen.Kernel, _ pipeline.Loop) {
	k.Include("exact_sum.cuh")
	k.Line("ExponentRange exponents[%d];", len(s.args))
}

func (s *rangeSink) Consume(row *pipeline.Row) {
	for i, v := range row.Exprs(s.args) {
		row.Kernel.Line("if (!(%s)) exponents[%d].include(%s);", v.Null, i, v.Code)
	}
}

func (s *rangeSink) End(k *codegen.Kernel) {
	found := k.Pointer("u64", s.found)
	for i := range s.args {
		k.Line("exponents[%d].report(%s + %d);", i, found, 2*i)
	}
}

// floatSum takes a word for infinities and NaNs, and then the limbs.
func (s *state) floatSum(c call, out *output) {
	split := exactsum.OfFloats(s.floatRanges[c.arg], s.rowBits)
	limbs, limbBits := split.Count, split.Bits
	words := append([]operation{flag}, slices.Repeat([]operation{add}, limbs)...)
	layout := abi.GroupUpdate{Kind: abi.UpdateSumFloats, LimbBits: limbBits, Base: uint64(split.Base)}
	sum := s.overValues("sum", c.arg, layout, words, func(to *updater, v codegen.Value) {
		k := to.k
		k.Line("const FloatParts parts(%s);", v.Code)
		k.Line("if (parts.special != 0)")
		to.apply(0, "parts.special")
		k.Line("split_exactly(parts, %d, %s, [&](int limb, i64 piece) {", limbBits, k.Param("i32", uint64(split.Base)))
		to.applyAt(1, "limb", "piece")
		k.Line("});")
	})
	sum.indexed = true
	out.layout.Kind, out.layout.Word, out.storage = abi.OutputFloatSum, sum.first, types.Float64
	if c.Func == plan.SumError {
		out.layout.Term = 1
	}
	out.layout.Limbs, out.layout.LimbBits, out.base = limbs, limbBits, int128.From(int64(split.Base))
}
