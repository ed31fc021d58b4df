package decode

import (
	"slices"
	"unsafe"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/pages"
	"github.com/gsql/gsql/internal/sys/mem"
)

// wave is the kernels' work on pages that have arrived together.
type wave struct {
	*pass
	own *device.Queue // lasts until the wave's kernels are launched

	checked            []abi.CheckedPage
	blocks             []abi.CompressedBlock
	fragments          int
	dictionaries, data []abi.Page
}

// arena is a bump allocator over one device buffer. With a zero base it serves to add up the size that the
// buffer needs.
type arena struct {
	base uint64
	used int
}

func (a *arena) take(bytes int) uint64 {
	address := a.base + uint64(a.used)
	a.used += (bytes + 15) &^ 15
	return address
}

func (p *pass) decode(chunks []listedChunk) {
	w := &wave{pass: p, own: p.scope.Scope()}
	defer w.own.Close()
	// Plain strings point into their decompressed pages until the column is finished, so those pages must outlast
	// the wave.
	var brief, lasting arena
	arenaOf := func(chunk *listedChunk) *arena {
		if chunk.output.hasPlainStrings() {
			return &lasting
		}
		return &brief
	}
	for i := range chunks {
		for j := range chunks[i].listed {
			takeRoom(&chunks[i], &chunks[i].listed[j], arenaOf(&chunks[i]))
		}
	}
	brief, lasting = arena{base: w.own.Scratch(brief.used).Address()}, arena{base: p.scope.Scratch(lasting.used).Address()}
	for i := range chunks {
		w.list(&chunks[i], arenaOf(&chunks[i]))
	}
	w.launch()
}

func (c *listedChunk) decompresses(p *pages.Page) bool {
	return p.Compressed && c.Codec != pages.OnHost
}

// takeRoom finds a page the memory that decoding it needs.
func takeRoom(chunk *listedChunk, p *pages.Page, from *arena) (decompressed, scratch uint64) {
	if chunk.decompresses(p) {
		decompressed = from.take(p.Bytes - p.RawBytes + padding)
	}
	return decompressed, from.take(scratchBytes(p, chunk.Form, chunk.output.nullable))
}

func scratchBytes(p *pages.Page, stored pages.Form, nullable bool) int {
	switch {
	case p.Encoding == pages.Indexes && nullable:
		return 4 * p.Count
	case p.Encoding == pages.Indexes:
		return 0
	case stored.Boolean:
		return p.Count
	case p.Encoding == pages.ByteStreamSplit:
		return p.Bytes
	case p.Encoding == pages.DeltaByteArray:
		return 24 * p.Count
	case p.Encoding == pages.Plain && stored.Width > 0:
		return 0
	}
	return 8 * p.Count
}

func (w *wave) list(chunk *listedChunk, room *arena) {
	o, row := chunk.output, w.firstRows[chunk.segment]
	firstEntry, entries := o.entries, 0
	if chunk.Pages[0].IsDictionary {
		entries = chunk.Pages[0].Count
	}
	o.entries += entries
	for i := range chunk.listed {
		p, stored := &chunk.listed[i], w.stored.Address()+uint64(chunk.positions[i])
		described := abi.Page{
			Target: w.targetOf(chunk, p.IsDictionary), Findings: chunk.findings,
			Body: stored + uint64(p.RawBytes), BodyBytes: p.Bytes - p.RawBytes,
			Levels: stored + uint64(p.LevelsStart), LevelBytes: p.RawBytes - p.LevelsStart,
			Encoding: int(p.Encoding), LevelsKind: int(p.Levels), FirstRow: row, Count: p.Count,
			Dictionary: o.cells.Address() + uint64(cellBytes*firstEntry), Entries: entries,
		}
		var decompressed uint64
		decompressed, described.Scratch = takeRoom(chunk, p, room)
		if p.HasChecksum && chunk.Codec != pages.OnHost {
			w.checked = append(w.checked, abi.CheckedPage{Bytes: stored, Size: p.StoredBytes, Expected: uint64(p.Checksum), Failed: chunk.findings})
		}
		if chunk.decompresses(p) {
			isLZ4 := abi.Flag(chunk.Codec == pages.LZ4)
			w.blocks = append(w.blocks, abi.CompressedBlock{
				From: described.Body, To: decompressed, StoredBytes: p.StoredBytes - p.RawBytes, Bytes: described.BodyBytes,
				FirstFragment: w.fragments, IsLz4: isLZ4, Whole: isLZ4, Failed: chunk.findings,
			})
			if described.Body = decompressed; chunk.Codec == pages.Snappy {
				w.fragments += ceilDiv(described.BodyBytes, abi.FragmentBytes)
			}
		}
		if p.IsDictionary {
			described.FirstRow = firstEntry
			w.dictionaries = append(w.dictionaries, described)
		} else {
			w.data, row = append(w.data, described), row+p.Count
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func put[T any](q *device.Queue, table []T) mem.Span { return q.PutUnstaged(mem.Of(table).Bytes()) }

func perPage(pages int) device.Grid { return device.Grid{Blocks: pages, Threads: abi.PageThreads} }

func perWarp(items int) device.Grid {
	return device.Grid{Blocks: ceilDiv(items, abi.DecompressWarps), Threads: abi.DecompressThreads}
}

func (w *wave) launch() {
	q := w.own
	if len(w.checked) > 0 {
		abi.CheckPages.Launch(q, device.Grid{Blocks: len(w.checked), Threads: abi.ChecksumThreads}, abi.ChecksumParams{Pages: put(q, w.checked).Address()})
	}
	if len(w.blocks) > 0 {
		launchDecompression(q, put(q, w.blocks), len(w.blocks), w.fragments)
	}
	w.allocateExpandedStrings()
	for _, listed := range [][]abi.Page{w.dictionaries, w.data} {
		if len(listed) > 0 {
			abi.DecodePages.Launch(q, perPage(len(listed)), abi.DecodeParams{Pages: put(q, listed).Address()})
		}
	}
}

func launchDecompression(q *device.Queue, table mem.Span, blocks, fragments int) {
	ofBlocks := abi.DecompressParams{Blocks: table.Address(), Fragments: q.Alloc(int(unsafe.Sizeof(abi.Fragment{})) * fragments).Address(), Count: blocks}
	if fragments > 0 {
		abi.FindFragments.Launch(q, device.Grid{Blocks: blocks, Threads: abi.ChainThreads}, ofBlocks)
		abi.DecompressFragments.Launch(q, perWarp(fragments), abi.DecompressParams{Blocks: ofBlocks.Blocks, Fragments: ofBlocks.Fragments, Count: fragments})
	}
	abi.DecompressBlocks.Launch(q, perWarp(blocks), ofBlocks)
}

// allocateExpandedStrings finds room for the strings of DELTA_BYTE_ARRAY pages. Each is stored as a suffix to
// part of the one before, and the header does not give their full size. So the kernel is first run on those
// pages only to measure them, and this waits for it.
func (w *wave) allocateExpandedStrings() {
	isOther := func(p abi.Page) bool { return p.Encoding != abi.EncodingDeltaByteArray }
	measured := slices.DeleteFunc(slices.Clone(w.data), isOther)
	if len(measured) == 0 {
		return
	}
	table := put(w.own, measured)
	abi.DecodePages.Launch(w.own, perPage(len(measured)), abi.DecodeParams{Pages: table.Address()})
	if w.own.Read(mem.Of(measured).Bytes(), table) != nil {
		return
	}
	var room arena
	for _, each := range measured {
		room.take(each.ExpandedBytes + padding)
	}
	room = arena{base: w.scope.Scratch(room.used).Address()}
	for i := range w.data {
		if !isOther(w.data[i]) {
			w.data[i].Expanded, measured = room.take(measured[0].ExpandedBytes+padding), measured[1:]
		}
	}
}
