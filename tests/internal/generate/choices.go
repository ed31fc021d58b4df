package generate

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
)

// Query is a generated query.
type Query struct {
	SQL     string
	Ordered bool // whether the order of its rows is part of the answer

	// FailingKey says that a join has an equality that can fail, beside other terms. Where the optimiser moves those
	// away, it becomes a key, which every row needs even if the other side is empty. Unoptimised, it waits for a pair.
	FailingKey bool

	dataset *Dataset
	choices *choices
}

// choices records the decisions behind one part of a query. A decision that is missing is 0, which
// always picks the simplest form, so any pruning of the tree still spells a valid query.
type choices struct {
	role  string
	draws []int
	parts []*choices
}

// generator spells a query, from fresh decisions or recorded ones.
type generator struct {
	*Dataset
	random       *rand.Rand // nil when replaying
	given, taken *choices
	names        int
	mayFail      bool
	failingForms int // so far
	failingKey   bool
	inJoin       bool // a condition that builds a list or a struct would keep its join on the CPU
}

// NewQuery makes up a query over the tables.
func (d *Dataset) NewQuery(seed uint64) *Query {
	return d.spell(rand.New(rand.NewPCG(seed, 2)), &choices{})
}

func (d *Dataset) spell(random *rand.Rand, given *choices) *Query {
	g := &generator{Dataset: d, random: random, given: given, taken: &choices{}}
	g.mayFail = g.oneIn(6) && !d.options.Portable
	result := g.query(g.weighted(10, 4, 1), true)
	return &Query{SQL: result.sql, Ordered: result.ordered, FailingKey: g.failingKey, dataset: d, choices: g.taken}
}

// Simpler yields shorter queries that are much like this one, the boldest cuts first.
func (q *Query) Simpler() iter.Seq[*Query] {
	return func(yield func(*Query) bool) {
		seen := map[string]bool{}
		try := func() bool {
			simpler := q.dataset.spell(nil, q.choices)
			if len(simpler.SQL) >= len(q.SQL) || seen[simpler.SQL] {
				return true
			}
			seen[simpler.SQL] = true
			return yield(simpler)
		}
		for queue := []*choices{q.choices}; len(queue) > 0; queue = queue[1:] {
			node, original := queue[0], *queue[0]
			for _, cut := range original.cuts() {
				*node = cut
				more := try()
				if *node = original; !more {
					return
				}
			}
			queue = append(queue, node.parts...)
		}
	}
}

func (c choices) cuts() []choices {
	cuts := []choices{{}}
	for _, inner := range c.nearest(c.role) {
		cuts = append(cuts, *inner)
	}
	for i, draw := range c.draws {
		if draw > 0 {
			cut := choices{draws: slices.Clone(c.draws), parts: c.parts}
			cut.draws[i] = 0
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

func (c choices) nearest(role string) (found []*choices) {
	for _, part := range c.parts {
		if part.role == role {
			found = append(found, part)
		} else {
			found = append(found, part.nearest(role)...)
		}
	}
	return found
}

// part keeps the decisions made until its result is called apart, so that cutting them moves no others.
func (g *generator) part(role string) (end func()) {
	given, taken := g.given, g.taken
	g.given, g.taken = &choices{}, &choices{role: role}
	if len(taken.parts) < len(given.parts) {
		g.given = given.parts[len(taken.parts)]
	}
	taken.parts = append(taken.parts, g.taken)
	return func() { g.given, g.taken = given, taken }
}

// below draws a number from 0 up to n.
func (g *generator) below(n int) (draw int) {
	if g.random != nil {
		draw = g.random.IntN(n)
	} else if at := len(g.taken.draws); at < len(g.given.draws) {
		draw = g.given.draws[at] % n
	}
	g.taken.draws = append(g.taken.draws, draw)
	return draw
}

func (g *generator) oneIn(n int) bool { return g.below(n) == n-1 }

// weighted draws an index.
func (g *generator) weighted(weights ...int) (index int) {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	for draw := g.below(total); draw >= weights[index]; index++ {
		draw -= weights[index]
	}
	return index
}

func pick[T any](g *generator, items ...T) T { return items[g.below(len(items))] }

// sometimes calls write one time in n.
func (g *generator) sometimes(n int, write func()) {
	defer g.part("option")()
	if g.oneIn(n) {
		write()
	}
}

// several calls write at least least times, and at most most.
func (g *generator) several(least, most int, write func()) {
	defer g.part("list")()
	for i := range most {
		end := g.part("item")
		if g.oneIn(2) || i < least {
			write()
		}
		end()
	}
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}
