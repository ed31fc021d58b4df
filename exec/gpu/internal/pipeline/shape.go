package pipeline

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/batch"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/types"
)

const (
	// Below this share of survivors, it pays to queue them and run the rest on full warps.
	queueBelow = 0.3

	// From this share of survivors on, the rows that are dropped add little to the cost of the rest.
	plainKeeps = 0.7

	// A column is loaded for all rows once this share of its memory sectors would be touched anyway.
	worthLoadingAll = 0.6
	sectorBytes     = 32

	// Unrolled code is capped at about this many expression nodes, to bound the compile time.
	unrollBudget = 320
	stageCost    = 12

	// With this many side rows to try, a row is work enough for a thread.
	manyTries = 64

	maxRowsPerThread = 8
	wideLoadBytes    = 16
)

// shape is how a kernel spreads its work.
type shape struct {
	rowsPerThread int
	wide          []expr.ColumnID // loaded for all of a thread's rows at once
	screens       []*Screen       // tested before any stage, in this order

	// queued is how many of the screens run over the wide loads, before survivors are queued.
	// At 0 there is no queue, and the whole pipeline is unrolled.
	queued int
}

func (p *Pipeline) shapeFor(sink Sink, mayQueue bool) shape {
	screens := p.earlyScreens()
	if p.tries >= manyTries {
		return shape{rowsPerThread: 1, screens: screens}
	}
	if queued, pays := p.queuedShape(screens, sink); pays && mayQueue {
		return queued
	}
	return p.unrolledShape(screens, sink)
}

// earlyScreens lists the screens that need only the source, most selective first. It stops at the
// first stage that can fail, since dropping a row before that stage would hide its error.
func (p *Pipeline) earlyScreens() []*Screen {
	var cheap, costly []*Screen
	for _, stage := range p.stages {
		for _, screen := range stage.Screens() {
			switch usage := p.usageOf(screen.Exprs, map[expr.ColumnID]bool{}); {
			case usage.readsSide:
			case usage.readsText:
				costly = append(costly, screen)
			default:
				cheap = append(cheap, screen)
			}
		}
		if canFail(stage) {
			break
		}
	}
	slices.SortStableFunc(cheap, func(a, b *Screen) int { return cmp.Compare(a.Keeps, b.Keeps) })
	return append(cheap, costly...)
}

func (p *Pipeline) queuedShape(screens []*Screen, sink Sink) (result shape, pays bool) {
	result = shape{rowsPerThread: maxRowsPerThread, screens: screens}
	seen := map[expr.ColumnID]bool{}
	keeps, nodes := 1.0, 0
	for _, screen := range screens {
		usage := p.usageOf(screen.Exprs, seen)
		nodes += usage.nodes
		if usage.readsText || nodes*maxRowsPerThread > 2*unrollBudget || len(p.worthWide(usage.columns, keeps)) < len(usage.columns) {
			break
		}
		result.wide = append(result.wide, usage.columns...)
		result.queued++
		keeps *= screen.Keeps
	}
	onlyScreens := len(sink.Exprs()) == 0 && result.queued == p.screenCount() &&
		!slices.ContainsFunc(p.stages, func(stage Stage) bool { return len(stage.Exprs()) > 0 })
	return result, keeps < queueBelow && !onlyScreens
}

func (p *Pipeline) screenCount() (count int) {
	for _, stage := range p.stages {
		count += len(stage.Screens())
	}
	return count
}

func (p *Pipeline) unrolledShape(screens []*Screen, sink Sink) shape {
	result := shape{screens: screens}
	seen := map[expr.ColumnID]bool{}
	keeps, nodes, readsText := 1.0, 0, false
	use := func(exprs []*expr.Expr, thenKeeps float64) {
		usage := p.usageOf(exprs, seen)
		result.wide = append(result.wide, p.worthWide(usage.columns, keeps)...)
		nodes, readsText = nodes+usage.nodes, readsText || usage.readsText
		keeps *= thenKeeps
	}
	for _, screen := range screens {
		use(screen.Exprs, screen.Keeps)
	}
	for _, stage := range p.stages {
		for _, screen := range stage.Screens() {
			if !slices.Contains(screens, screen) {
				use(screen.Exprs, screen.Keeps)
			}
		}
		if use(stage.Exprs(), stage.Keeps()); len(stage.Exprs()) > 0 {
			nodes += stageCost
		}
	}
	use(sink.Exprs(), 1)
	nodes += sink.Cost()

	rowBytes := 0
	for _, id := range result.wide {
		rowBytes += p.origins[id].vector.Storage.Width()
	}
	result.rowsPerThread = maxRowsPerThread
	// A thread's loads wait in registers, of which these would take half.
	for result.rowsPerThread > 1 && (nodes*result.rowsPerThread > unrollBudget || rowBytes*result.rowsPerThread > 128) {
		result.rowsPerThread /= 2
	}
	// Neighbouring strings lie side by side, so neighbouring threads should read them.
	if readsText || result.rowsPerThread == 1 {
		result.rowsPerThread, result.wide = 1, nil
	}
	return result
}

func (p *Pipeline) worthWide(columns []expr.ColumnID, keeps float64) []expr.ColumnID {
	return slices.DeleteFunc(slices.Clone(columns), func(id expr.ColumnID) bool {
		vector := p.origins[id].vector
		return !loadsWide(vector) || keeps*sectorBytes/float64(vector.Storage.Width()) < worthLoadingAll
	})
}

func loadsWide(v *batch.Vector) bool {
	width := v.Storage.Width()
	return width > 0 && width <= 8 && v.Values.Address()%wideLoadBytes == 0 && v.ValidityOffset == 0
}

// usage is what evaluating some expressions takes, beyond the columns already seen.
type usage struct {
	columns   []expr.ColumnID // of the source
	nodes     int
	readsSide bool
	readsText bool // of the source, other than through a dictionary
}

func (p *Pipeline) usageOf(exprs []*expr.Expr, seen map[expr.ColumnID]bool) usage {
	result := usage{nodes: countNodes(exprs...)}
	p.trace(exprs, seen, func(id expr.ColumnID, from origin) {
		switch {
		case from.definition != nil:
			result.nodes += countNodes(from.definition)
		case from.side != nil:
			result.readsSide = true
		case from.vector.Storage == types.Bytes:
			result.readsText = true
		default:
			result.columns = append(result.columns, id)
		}
	})
	return result
}

// countNodes weighs code that loops over bytes as many nodes.
func countNodes(exprs ...*expr.Expr) (nodes int) {
	for _, e := range exprs {
		e.Any(func(node *expr.Expr) bool {
			nodes++
			if node.Op != expr.Column && node.Op != expr.Constant && node.Type.Physical() == types.Bytes {
				nodes += unrollBudget / 2
			}
			return false
		})
	}
	return nodes
}
