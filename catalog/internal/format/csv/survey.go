package csv

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/format/cells"
	"github.com/gsql/gsql/catalog/internal/format/textfile"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/data/types"
)

// longBlock is a size that a block reaches only to hold a long row.
const longBlock = 4 << 20

// findings is what type inference has learned from some rows. It implements format.Findings.
type findings struct {
	rows     int64
	evidence []cells.Evidence // by column
	longRows bool             // some row takes several lines, or megabytes

	hasSuspects bool // screening met a value that may be bad, depending on how its column is spelled
}

func (found *findings) Size() int64 {
	return int64(len(found.evidence)) * int64(unsafe.Sizeof(cells.Evidence{}))
}

func (found *findings) merge(other *findings) {
	found.rows, found.longRows = found.rows+other.rows, found.longRows || other.longRows
	found.hasSuspects = found.hasSuspects || other.hasSuspects
	for i := range found.evidence {
		found.evidence[i].Merge(other.evidence[i])
	}
}

// guess is the state of a file whose types are so far guessed from its sample.
type guess struct {
	mutex    sync.Mutex
	checked  *findings      // of all the rows, once a scan or a survey has seen them
	surveyed *textfile.Text // set if a survey did the check; it then knows where the blocks lie
	refuted  bool           // a scan met a row that needs another type, and stopped
}

func (g *guess) isOpen() bool {
	if g == nil {
		return false
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.checked == nil
}

// newFindings starts from the evidence already known, since the fast paths skip cells that add nothing to it.
func (f *file) newFindings() *findings {
	return &findings{evidence: slices.Clone(f.found.evidence)}
}

func (f *file) examine(g *group, found *findings) {
	found.rows += int64(len(g.starts) - len(g.rejected))
	found.longRows = found.longRows || g.joinsLines || len(g.data) > longBlock
	for ordinal, field := range f.declared {
		if evidence := &found.evidence[ordinal]; field.Type.ID != types.VarcharID && !evidence.IsText() {
			evidence.Add(f.spellings, g.column(f.position(ordinal)))
		}
	}
}

func (f *file) examineBlock(ctx context.Context, block *textfile.Block) (*findings, error) {
	found := f.newFindings()
	return found, f.split(ctx, block, func(g *group) error {
		f.examine(g, found)
		return nil
	})
}

// IsGuess implements format.Guessed.
func (f *file) IsGuess() bool { return f.guess != nil }

// Survey implements format.Guessed. It also finds any row that is malformed.
func (f *file) Survey(ctx context.Context, resources parallel.Resources) (format.Findings, error) {
	if !f.guess.isOpen() {
		return f.guess.checked, nil
	}
	all, text := f.newFindings(), f.text
	err := textfile.Survey(ctx, resources, &text,
		func(block *textfile.Block) (*findings, error) { return f.examineBlock(ctx, block) },
		func(found *findings) error { all.merge(found); return nil })
	if err != nil {
		return nil, err
	}
	f.guess.mutex.Lock()
	defer f.guess.mutex.Unlock()
	if f.guess.checked == nil {
		f.guess.checked, f.guess.surveyed = all, &text
	}
	return all, nil
}

// With implements format.Guessed.
func (f *file) With(found format.Findings) format.File {
	known := &file{table: f.table, text: f.text, exactRows: f.exactRows || found != nil}
	if found == nil {
		known.adopt(f.found)
		known.text = f.text
		return known
	}
	if f.guess.surveyed != nil {
		known.text = *f.guess.surveyed
	}
	known.adopt(found.(*findings))
	return known
}

// Held implements format.Guessed.
func (f *file) Held(known format.File) bool {
	other := known.(*file)
	if g := f.guess; g != nil {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		// Blocks that were cut at line ends may have split a row of several lines. A scan that ran to the end has shown
		// that they did not; if a survey was needed, nothing has.
		if g.refuted || g.surveyed != nil && f.text.ByLines && other.found.longRows {
			return false
		}
	}
	for i, field := range f.fields {
		t := format.Settled(field.Type)
		if i == len(other.fields) || !t.Equal(format.Settled(other.fields[i].Type)) || t.ID != types.VarcharID && f.spelled[i] != other.spelled[i] {
			return false
		}
	}
	return len(f.fields) == len(other.fields)
}

// check gathers the findings of one scan, whose blocks may finish in any order.
type check struct {
	*file
	ordinals     []int // that the scan reads
	all          *findings
	done, blocks int // blocks is 0 until the file's last block has finished
}

// refutes reports whether the findings give a column that the scan reads another type than was guessed. The scan should
// then stop, since its rows would be thrown away.
func (c *check) refutes(found *findings) bool {
	changed := slices.ContainsFunc(c.ordinals, func(ordinal int) bool {
		evidence := c.pooled[ordinal]
		evidence.Merge(found.evidence[ordinal])
		t, _ := evidence.Resolve(c.spellings, c.custom)
		return c.declared[ordinal].Type.ID == types.NullID && format.Settled(t).ID != format.Settled(c.fields[ordinal].Type).ID
	})
	if !changed {
		return false
	}
	c.guess.mutex.Lock()
	defer c.guess.mutex.Unlock()
	c.guess.refuted = c.guess.refuted || c.guess.checked == nil
	return c.guess.refuted
}

// add takes the findings of a whole block.
func (c *check) add(block *textfile.Block, found *findings) {
	c.guess.mutex.Lock()
	defer c.guess.mutex.Unlock()
	c.all.merge(found)
	if c.done++; block.Last {
		c.blocks = block.Index + 1
	}
	if c.done == c.blocks && c.guess.checked == nil {
		c.guess.checked = c.all
	}
}
