package aggregate

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Take describes the pass to group_rows, which does what the fused kernel does, but holds no words in registers.
func (s *sink) Take(frame *pipeline.Frame) error {
	q := frame.Queue
	values, err := frame.Needed(s.exprs)
	if err != nil {
		return err
	}
	keys := make([]abi.GroupKey, len(s.keys))
	for i := range keys {
		q.Fail(values[i].Agrees(s.keyValues[i].Dict))
		if keys[i].Values = values[i].View(); s.grouping.parts != nil {
			keys[i].Origin, keys[i].Weight = s.grouping.parts[i].origin().Lo, s.grouping.parts[i].weight
		}
	}
	var updates []abi.GroupUpdate
	var sharedWords []abi.SharedWord
	for _, each := range s.accumulators {
		update := each.layout
		update.Operation, update.Word, update.Plane = int(each.words[0]), each.first, s.planeOf[each.first]
		if each.arg != noArg {
			argument := values[len(keys)+slices.Index(s.usedArgs, each.arg)]
			q.Fail(argument.Agrees(s.argValues[each.arg].Dict))
			update.Argument = argument.View()
		}
		updates = append(updates, update)
		for i, op := range each.words {
			if op != bestRow && s.planes > 0 {
				sharedWords = append(sharedWords, abi.SharedWord{Operation: int32(op), Plane: int32(s.planeOf[each.first+i]), Word: int32(each.first + i)})
			}
		}
	}
	params := abi.GroupRowsParams{
		Rows: frame.Rows, Source: frame.Source(), Grouping: int(s.grouping.kind),
		Keys: put(q, keys), KeyCount: len(keys), Updates: put(q, updates), UpdateCount: len(updates),
		Words: s.words.Address(), Stride: s.state.stride(), Slots: s.grouping.slots, Full: s.full.Address(),
		Planes: s.planes, PlaneLength: s.planeLength(), Copies: s.copies, FirstShared: s.first, SharedSlots: s.slots,
		SharedWords: put(q, sharedWords), SharedWordCount: len(sharedWords),
	}
	if s.hot {
		params.Hot, params.PlaneLength, params.Copies = 1, abi.HotEntries, 1
	}
	if abi.GroupRows.Launch(q, s.launch.Grid(q, frame.Rows, 1), params); !s.grouping.hashed() {
		return nil
	}
	full, err := device.Words(q, s.full)
	if full[0] != 0 {
		return pipeline.ErrEnough
	}
	return err
}

func put[T any](q *device.Queue, items []T) uint64 { return q.Put(mem.Of(items).Bytes()).Address() }

func (s *rangeSink) Take(frame *pipeline.Frame) error {
	for i, arg := range s.args {
		abi.MeasureSum.LaunchOver(frame.Queue, frame.Rows,
			abi.MeasureSumParams{Rows: frame.Rows, Values: frame.Expr(arg).View(), Found: s.found.Slice(16*i, 16*i+16).Address()})
	}
	return nil
}
