package device

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/internal/diskcache"
	"github.com/gsql/gsql/internal/driver"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/kernels"
)

// Past this many loaded modules, the half that has gone longest unused is unloaded.
const maxModules = 2048

// module is one translation unit, compiled or on its way.
type module struct {
	source string
	ready  chan struct{} // closed once handle or err is set
	handle driver.Module
	err    error

	functions sync.Map     // by name
	users     atomic.Int64 // who keep it from being unloaded
	lastUse   int64
}

type moduleCache struct {
	driver driver.Driver
	disk   diskcache.Cache
	patch  func(string) string
	limit  int

	ctx       context.Context // ends at close
	cancel    context.CancelFunc
	cores     chan struct{}
	compiling sync.WaitGroup

	mutex    sync.Mutex
	bySource map[string]*module
	clock    int64
}

func newModuleCache(d driver.Driver, patch func(string) string) *moduleCache {
	c := &moduleCache{
		driver: d, disk: diskcache.Default(), patch: patch, limit: maxModules,
		cores: make(chan struct{}, runtime.GOMAXPROCS(0)), bySource: map[string]*module{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// acquire returns the source's module, which it starts compiling if need be. The caller releases it.
func (c *moduleCache) acquire(source string) *module {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	m := c.bySource[source]
	if m == nil {
		if len(c.bySource) >= c.limit {
			c.unloadOldest()
		}
		m = &module{source: source, ready: make(chan struct{})}
		c.bySource[source] = m
		c.compiling.Go(func() { c.finish(m, c.load(m)) })
	}
	c.clock++
	m.lastUse = c.clock
	m.users.Add(1)
	return m
}

func (m *module) release() { m.users.Add(-1) }

func (m *module) isReady() bool {
	select {
	case <-m.ready:
		return true
	default:
		return false
	}
}

func (c *moduleCache) load(m *module) (err error) {
	defer sqlerr.Recover(&err)
	text, err := kernels.Expand(m.source)
	if err != nil {
		return err
	}
	if c.patch != nil {
		text = c.patch(text)
	}
	image, err := c.disk.Get(c.driver.Compiler(), text, func() ([]byte, error) {
		c.cores <- struct{}{}
		defer func() { <-c.cores }()
		if c.ctx.Err() != nil {
			return nil, sqlerr.New(sqlerr.Canceled, "the device was closed")
		}
		return c.driver.Compile(c.ctx, text)
	})
	if err == nil {
		m.handle, err = c.driver.Load(image)
	}
	return err
}

// finish forgets a module that failed, so that the next query tries again.
func (c *moduleCache) finish(m *module, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if m.err = err; err != nil {
		delete(c.bySource, m.source)
	}
	close(m.ready)
}

func (c *moduleCache) function(m *module, name string) (driver.Function, error) {
	if m.err != nil {
		return 0, m.err
	}
	if known, found := m.functions.Load(name); found {
		return known.(driver.Function), nil
	}
	function, err := c.driver.Function(m.handle, name)
	if err == nil {
		m.functions.Store(name, function)
	}
	return function, err
}

func (c *moduleCache) unloadOldest() {
	var unused []*module
	for _, m := range c.bySource {
		if m.isReady() && m.users.Load() == 0 {
			unused = append(unused, m)
		}
	}
	slices.SortFunc(unused, func(a, b *module) int { return cmp.Compare(a.lastUse, b.lastUse) })
	for _, m := range unused[:len(unused)/2] {
		c.driver.Unload(m.handle)
		delete(c.bySource, m.source)
	}
}

func (c *moduleCache) close() {
	c.cancel()
	c.compiling.Wait()
	for _, m := range c.bySource {
		c.driver.Unload(m.handle)
	}
	clear(c.bySource)
}
