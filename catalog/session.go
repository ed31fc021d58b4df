package catalog

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/ir/schema"
)

// Session is what the catalog keeps for one connection. It is safe for concurrent use.
type Session struct {
	catalog *Catalog
	temp    *database
	scans   atomic.Int64 // the latest scan_id in a table of bad rows

	// The catalog's mutex guards these.
	path         []schema.Name // never changed in place
	transactions map[*Transaction]bool
}

// Connect starts a session, in the first database.
func (c *Catalog) Connect() (*Session, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.sessions == nil {
		return nil, errClosed()
	}
	s := &Session{catalog: c, temp: newDatabase(schema.TempDatabase), transactions: map[*Transaction]bool{}}
	first := append(slices.Clip(c.attached), s.temp)[0]
	c.sessions[s], s.path = true, []schema.Name{{Database: first.Name, Schema: schema.MainSchema}}
	return s, nil
}

// Close rolls back the session's transactions and drops its temporary things. Closing twice does no harm.
func (s *Session) Close() {
	s.catalog.mutex.Lock()
	open := s.transactions
	s.transactions = nil
	delete(s.catalog.sessions, s)
	s.catalog.mutex.Unlock()
	for transaction := range open {
		transaction.Rollback()
	}
	_ = s.catalog.retire(s.temp) // only a stored database can fail
}

// Target is what a statement may change. The zero value is nothing.
type Target struct {
	Path      []string // of the one thing that it creates, changes or drops
	Index     string   // the name of an index that it gives to that table
	Creates   bool
	Temporary bool // it creates a temporary thing
	any       bool
}

// Everything is the target of a statement that may change several things, or one that it does not name.
var Everything = Target{any: true}

// Writes reports whether there is a target.
func (t Target) Writes() bool { return t.any || len(t.Path) > 0 }

// claimFor leaves a temporary table's name free for other sessions.
func (s *Session) claimFor(target Target) *claim {
	if target.any {
		return &claim{everything: true}
	}
	name := fold(target.Path[len(target.Path)-1])
	s.catalog.mutex.Lock()
	defer s.catalog.mutex.Unlock()
	wanted := &claim{names: map[claimed]bool{{s, name}: true}}
	temporary := s.temp.current != nil && s.temp.current.entries[key{schema.TableKind, schema.MainSchema, name}] != nil
	if !target.Temporary && (target.Creates || len(target.Path) > 1 || !temporary) {
		wanted.names[claimed{nil, name}] = true
	}
	if target.Index != "" {
		wanted.names[claimed{s, fold(target.Index)}], wanted.names[claimed{nil, fold(target.Index)}] = true, true
	}
	return wanted
}

// A thread that parses or formats keeps its scratch space on the Go heap, which the pool does not count. So a statement
// gets one such thread for each threadBytes of the memory limit.
const threadBytes = 32 << 20

func (c *Catalog) resources(threads int) parallel.Resources {
	return parallel.Resources{Pool: c.pool, Threads: c.pool.Workers(threads, threadBytes)}
}

// Snapshot starts a statement that is its own transaction, and may use up to threads threads. It waits until nobody
// else is writing the target.
func (s *Session) Snapshot(ctx context.Context, threads int, target Target) (_ *Snapshot, err error) {
	snapshot := s.newSnapshot(ctx, threads, target)
	if target.Writes() {
		snapshot.claim = s.claimFor(target)
		if err := s.catalog.claims.acquire(ctx, snapshot.claim); err != nil {
			return nil, err
		}
	}
	if snapshot.branches, snapshot.path, err = s.branch(nil); err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

func (s *Session) newSnapshot(ctx context.Context, threads int, target Target) *Snapshot {
	snapshot := &Snapshot{catalog: s.catalog, session: s, ctx: ctx, resources: s.catalog.resources(threads), target: target}
	snapshot.names = names{Snapshot: snapshot}
	return snapshot
}

// branch starts a branch of each database, the temporary one last, and gives the search path. A branch starts from
// its like among those within, or else from the newest contents.
func (s *Session) branch(within []branch) (branches []branch, path []schema.Name, err error) {
	s.catalog.mutex.Lock()
	defer s.catalog.mutex.Unlock()
	if !s.catalog.sessions[s] {
		return nil, nil, errClosed()
	}
	for _, each := range append(slices.Clip(s.catalog.attached), s.temp) {
		base := each.current
		if outer := branchOf(within, each); outer != nil {
			base = outer.contents()
		}
		branches = append(branches, branch{database: each, base: base.retain()})
	}
	return branches, s.path, nil
}

func branchOf(branches []branch, wanted *database) *branch {
	for i := range branches {
		if branches[i].database == wanted {
			return &branches[i]
		}
	}
	return nil
}
