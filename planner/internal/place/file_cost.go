package place

import (
	"github.com/gsql/gsql/internal/ir/plan"
)

// What reading Parquet costs, in nanoseconds.
const (
	decodeByteCost  = 1.0      // one core decompressing and decoding a byte of a page
	decodeValueCost = 1.0      // and writing a value
	keptValueCost   = 0.5      // one core fetching a value that is decoded already
	coreByteCost    = 1.3      // one core decompressing a byte that the GPU cannot
	readByteCost    = 0.3      // one core reading a stored byte
	storedByteCost  = 1.0 / 40 // that byte's way across the bus
	pageByteCost    = 1.0 / 400
	loadCost        = 1.5e6 // listing pages, and decoding the last of them
)

// What reading a table in a database costs, beside readByteCost.
const (
	unpackByteCost  = 0.25 // one core decoding, for each byte that it writes
	unpackValueCost = 0.2  // and for each value
	unpackLoadCost  = 0.3e6
)

// fileScan is the node as a scan that either device can decode, or nil.
func fileScan(node plan.Node) *plan.Scan {
	if scan, ok := node.(*plan.Scan); ok && scan.Source.Segments() != nil && !plan.InMemory(scan.Source) {
		return scan
	}
	return nil
}

// decodeWork is the time that one core needs to read all of a scan's columns.
func decodeWork(scan *plan.Scan) (nanos float64) {
	if scan.Source.Segments().FindsByKey(scan.Hints) {
		return 0
	}
	for _, ordinal := range scan.Ordinals {
		stats := scan.Source.Stats(ordinal)
		decoding := readByteCost*float64(stats.FileBytes) + decodeByteCost*float64(stats.Bytes) + decodeValueCost*scan.Rows
		decoding += coreByteCost / 2 * float64(stats.CoreBytes)
		fetching := keptValueCost * scan.Rows
		if stats.Exact {
			fetching = unpackValueCost * scan.Rows
			decoding = readByteCost*float64(stats.FileBytes) + unpackByteCost*float64(stats.Bytes) + fetching
		}
		kept := decodedShare(scan.Source.Segments().Chunks(ordinal))
		nanos += (1-kept)*decoding + kept*fetching
	}
	return nanos
}

// decodedShare is the share of the chunks that the file cache holds in host memory.
func decodedShare(chunks []*plan.Chunk) (share float64) {
	for _, chunk := range chunks {
		if chunk.Decoded.Load() {
			share += 1 / float64(len(chunks))
		}
	}
	return share
}

// loadingCost is the time that a scan waits for its chunks to reach the GPU. With no accelerator, none is there yet.
func loadingCost(scan *plan.Scan, accelerator plan.Accelerator, threads int) float64 {
	segments := scan.Source.Segments()
	positions := plan.AllPositions(len(segments.List))
	if !segments.InMemory {
		positions = segments.Unskipped(scan.Hints)
	}
	var bytes, stored, onCores float64
	for _, ordinal := range scan.Ordinals {
		chunks := segments.ChunksAt(ordinal, positions)
		var absent []int32
		if accelerator != nil {
			absent = accelerator.Absent(chunks)
		} else {
			absent = plan.AllPositions(len(chunks))
		}
		for _, i := range absent {
			stats := chunks[i].Stats()
			bytes, stored, onCores = bytes+float64(stats.Bytes), stored+float64(stats.FileBytes), onCores+float64(stats.CoreBytes)
		}
	}
	if segments.InMemory || stored == 0 {
		return byteCost * bytes
	}
	cores := (readByteCost*stored + coreByteCost*onCores) / float64(max(min(threads, len(positions)*len(scan.Ordinals)), 1))
	if segments.Exact {
		return unpackLoadCost + max(cores, storedByteCost*stored)
	}
	return loadCost + max(cores, storedByteCost*(stored+onCores)) + pageByteCost*bytes
}

// limitedShare finds the file scan that streams into a LIMIT, with the nodes on the way, and the share of its rows
// that the CPU reads before the limit stops it.
func limitedShare(limit *plan.Limit) (nodes []plan.Node, share float64) {
	if limit.Count == plan.NoLimit {
		return nil, 1
	}
	for node := limit.Input; ; node = *node.Inputs()[0] {
		nodes = append(nodes, node)
		switch node.(type) {
		case *plan.Filter, *plan.Project, *plan.Join, *plan.Unnest:
			continue
		}
		if fileScan(node) == nil {
			return nil, 1
		}
		return nodes, min(1, (float64(limit.Offset)+float64(limit.Count))/max(limit.Input.About().Rows, 1))
	}
}
