package statement

import (
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/ast"
)

// Session holds a connection's variables, prepared statements and random numbers, none of which a rollback restores.
// Names match in any case. It is safe for concurrent use, and the zero value is ready.
type Session struct {
	Variables Names[value.Value]
	Prepared  Names[ast.Statement]

	mutex  sync.Mutex
	random *rand.Rand // nil until seeded
}

// Names maps names, in any case, to what they stand for.
type Names[T any] struct{ entries sync.Map }

// Get finds a name.
func (n *Names[T]) Get(name string) (T, bool) {
	entry, _ := n.entries.Load(strings.ToLower(name))
	found, ok := entry.(T)
	return found, ok
}

// Set adds or replaces a name.
func (n *Names[T]) Set(name string, to T) { n.entries.Store(strings.ToLower(name), to) }

// Delete removes a name, if it is there.
func (n *Names[T]) Delete(name string) { n.entries.Delete(strings.ToLower(name)) }

// SetSeed makes the random numbers that follow repeatable.
func (s *Session) SetSeed(seed float64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.random = rand.New(rand.NewPCG(math.Float64bits(seed), 0))
}

// NextSeed gives a seed for one sample or one call of random, and says whether it follows from SetSeed.
func (s *Session) NextSeed() (seed int64, repeatable bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.random == nil {
		return rand.Int64(), false
	}
	return s.random.Int64(), true
}

// Remember is a statement that changes only the Session.
type Remember struct {
	planless
	Apply func()
}
