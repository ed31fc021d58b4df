package decode

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Unpacking outruns the bus several times over, so a wave need only be long enough to be worth a launch.
const packedWaveBytes = 64 << 20

// unpacking sends a load's stored chunks across the bus as they are, end to end, and has a kernel decode them.
type unpacking struct {
	q      *device.Queue
	packed []*pages.Packed
	chunks []abi.PackedChunk
	starts []int             // of each chunk in the stored bytes, and then their end
	codes  map[*int32]uint64 // where each translation of codes has been put
}

func newUnpacking(q *device.Queue) *unpacking {
	return &unpacking{q: q, starts: []int{0}, codes: map[*int32]uint64{}}
}

func (u *unpacking) add(g *group, chunk abi.PackedChunk) {
	for i, packed := range g.packed {
		rows := g.segments[i].Rows()
		chunk.Tiles, chunk.Entries, chunk.Codes = ceilDiv(rows, abi.UnpackTileRows), packed.Entries, 0
		if packed.Codes != nil {
			if u.codes[&packed.Codes[0]] == 0 {
				u.codes[&packed.Codes[0]] = u.q.Put(mem.Of(packed.Codes).Bytes()).Address()
			}
			chunk.Codes = u.codes[&packed.Codes[0]]
		}
		u.packed, u.chunks, u.starts = append(u.packed, packed), append(u.chunks, chunk), append(u.starts, u.starts[len(u.chunks)]+packed.Bytes)
		chunk.FirstRow, chunk.FirstByte = chunk.FirstRow+rows, chunk.FirstByte+int(packed.TextBytes)
	}
}

// cut divides the chunks from first up to end into runs of at most that many bytes, or else of one chunk. It returns
// where each run starts, and then end.
func (u *unpacking) cut(first, end, bytes int) (bounds []int) {
	for i := first; i < end; i++ {
		if len(bounds) == 0 || u.starts[i+1]-u.starts[bounds[len(bounds)-1]] > bytes {
			bounds = append(bounds, i)
		}
	}
	return append(bounds, end)
}

func (u *unpacking) run(loader *Loader) {
	if len(u.chunks) == 0 || u.q.Err() != nil {
		return
	}
	stored, failed := u.q.Scratch(u.starts[len(u.chunks)]), u.q.Zeroed(8*len(u.chunks))
	if u.q.Err() != nil {
		return
	}
	for i := range u.chunks {
		u.chunks[i].Stored, u.chunks[i].Failed = stored.Address()+uint64(u.starts[i]), failed.Address()+uint64(8*i)
	}
	waves := u.cut(0, len(u.chunks), packedWaveBytes)
	feed := device.Feed{Waves: make([][]device.Part, len(waves)-1), Threads: loader.Threads, Memory: loader.Memory}
	for wave := range feed.Waves {
		parts := u.cut(waves[wave], waves[wave+1], device.StageBytes)
		for i, first := range parts[:len(parts)-1] {
			feed.Waves[wave] = append(feed.Waves[wave], u.part(stored, first, parts[i+1]))
		}
	}
	u.q.Feed(feed, func(wave int) { u.launch(waves[wave], waves[wave+1]) })
	flags := make([]uint64, len(u.chunks))
	if u.q.Read(mem.Of(flags).Bytes(), failed) == nil && slices.Contains(flags, 1) {
		u.q.Fail(u.packed[slices.Index(flags, 1)].Source.Malformed())
	}
	loader.Chunks.Add(int64(len(u.chunks)))
}

// part checks each chunk in the pinned buffer, while it is still in the core's cache. So no kernel sees a damaged byte.
func (u *unpacking) part(stored mem.Span, first, end int) device.Part {
	return device.Part{To: stored.Slice(u.starts[first], u.starts[end]), Fill: func(into []byte) error {
		for _, each := range u.packed[first:end] {
			if err := each.Source.Read(into[:each.Bytes]); err != nil {
				return err
			}
			into = into[each.Bytes:]
		}
		return nil
	}}
}

func (u *unpacking) launch(first, end int) {
	tasks := 0
	for i := first; i < end; i++ {
		u.chunks[i].FirstTask = tasks
		tasks += u.chunks[i].Tiles + ceilDiv(int(u.packed[i].TextBytes), abi.UnpackPieceBytes)
	}
	grid := device.Grid{Blocks: ceilDiv(tasks, abi.UnpackWarps), Threads: abi.UnpackThreads}
	abi.UnpackChunks.Launch(u.q, grid, abi.UnpackParams{Chunks: put(u.q, u.chunks[first:end]).Address(), Count: end - first, Tasks: tasks})
}
