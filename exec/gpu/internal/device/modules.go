package device

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/exec/gpu/internal/diskcache"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/kernels"
)

const (
	// Past this many loaded modules, the half that has gone longest unused is unloaded.
	maxModules = 4096

	// NVRTC cannot be interrupted. Closing waits this long for it, and then leaves it to finish alone.
	closingWait = 5 * time.Millisecond
)

// busyCores is a semaphore that limits the process's background compilations to one for each core.
var busyCores = make(chan struct{}, runtime.GOMAXPROCS(0))

var errUnwanted = errors.New("nobody needs the kernel")

// urgency says what to do about a module that the disk does not have.
type urgency uint8

const (
	ifCached urgency = iota // nothing
	whenIdle                // compile it on a core that has nothing else to do
	atOnce
)

// module is one translation unit, compiled or on its way.
type module struct {
	source   string
	urgency  urgency       // only rises; guarded by the cache's mutex
	needed   chan struct{} // closed once that is atOnce
	uncached chan struct{} // closed if the disk does not have it
	ready    chan struct{} // closed once handle or err is set
	handle   hal.Module
	err      error

	functions sync.Map     // by name
	users     atomic.Int64 // launches in progress, which keep it from being unloaded
	lastUse   int64
}

type moduleCache struct {
	driver hal.Driver
	disk   diskcache.Cache
	patch  func(string) string
	limit  int

	ctx       context.Context // ends at close
	cancel    context.CancelFunc
	compiling sync.WaitGroup
	loading   sync.RWMutex // read-locked from the start of a load until its module is ready, which close waits for

	mutex    sync.Mutex
	bySource map[string]*module
	clock    int64
}

func newModuleCache(d hal.Driver, patch func(string) string) *moduleCache {
	c := &moduleCache{
		driver: d, disk: diskcache.Default(), patch: patch, limit: maxModules,
		bySource: map[string]*module{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// acquire returns the source's module, which it starts fetching if need be. The caller releases it.
func (c *moduleCache) acquire(source string, wanted urgency) *module {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	m := c.bySource[source]
	if m == nil {
		if len(c.bySource) >= c.limit {
			c.unloadOldest()
		}
		m = &module{source: source, needed: make(chan struct{}), uncached: make(chan struct{}), ready: make(chan struct{})}
		c.bySource[source] = m
		c.compiling.Go(func() { c.fetch(m) })
	}
	if wanted == atOnce && m.urgency != atOnce {
		close(m.needed)
	}
	c.clock++
	m.urgency, m.lastUse = max(m.urgency, wanted), c.clock
	m.users.Add(1)
	return m
}

func (m *module) release() { m.users.Add(-1) }

func (m *module) isReady() bool { return isClosed(m.ready) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func errDeviceClosed() error { return sqlerr.New(sqlerr.Canceled, "the device was closed") }

// fetch forgets a module that failed, so that the next query tries again.
func (c *moduleCache) fetch(m *module) {
	image, err := c.image(m)
	c.loading.RLock()
	defer c.loading.RUnlock()
	if err == nil {
		err = c.load(m, image)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if m.err = err; err != nil && c.bySource[m.source] == m {
		delete(c.bySource, m.source)
	}
	close(m.ready)
}

func (c *moduleCache) load(m *module, image []byte) (err error) {
	defer sqlerr.Recover(&err)
	if c.ctx.Err() != nil {
		return errDeviceClosed()
	}
	m.handle, err = c.driver.Load(image)
	return err
}

func (c *moduleCache) image(m *module) (_ []byte, err error) {
	defer sqlerr.Recover(&err)
	text, err := kernels.Expand(m.source)
	if err != nil {
		return nil, err
	}
	if c.patch != nil {
		text = c.patch(text)
	}
	if c.ctx.Err() != nil {
		return nil, errDeviceClosed()
	}
	return c.disk.Get(c.driver.Compiler(), text, func() ([]byte, error) {
		unwanted := c.dropUnwanted(m)
		if close(m.uncached); unwanted {
			return nil, errUnwanted
		}
		return c.compile(m, text)
	})
}

func (c *moduleCache) dropUnwanted(m *module) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if m.urgency == ifCached {
		delete(c.bySource, m.source)
	}
	return m.urgency == ifCached
}

// compile waits for an idle core, but starts at once when a query needs the module.
func (c *moduleCache) compile(m *module, text string) (image []byte, err error) {
	select {
	case busyCores <- struct{}{}:
		defer func() { <-busyCores }()
	case <-m.needed:
	case <-c.ctx.Done():
	}
	if c.ctx.Err() != nil {
		return nil, errDeviceClosed()
	}
	compile := func() {
		defer sqlerr.Recover(&err)
		image, err = c.driver.Compile(c.ctx, text)
	}
	if isClosed(m.needed) {
		compile()
	} else {
		atLowPriority(compile)
	}
	return image, err
}

func (c *moduleCache) function(m *module, name string) (hal.Function, error) {
	if m.err != nil {
		return 0, m.err
	}
	if known, found := m.functions.Load(name); found {
		return known.(hal.Function), nil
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
	ended := make(chan struct{})
	go func() {
		c.compiling.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(closingWait):
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, m := range c.bySource {
		if m.isReady() {
			c.driver.Unload(m.handle)
		}
	}
	clear(c.bySource)
}
