package device

import (
	"context"
	"slices"
)

// While queries are running, Prepare takes only one core in this many.
const coresPerBusyCompilation = 8

// Prefetch starts loading translation units, and compiling on idle cores those that the disk does not have.
func (d *Device) Prefetch(sources []string) {
	for _, source := range sources {
		d.modules.acquire(source, whenIdle).release()
	}
}

// Prepare is Prefetch that waits, and reports how many are done. It takes few cores while busy, which may be nil, is true.
func (d *Device) Prepare(ctx context.Context, sources []string, busy func() bool, progress func(done int)) error {
	ended := make(chan error, len(sources))
	// The last are the quickest, so that a short-lived process has something to keep.
	waiting, running := slices.Clone(sources), 0
	for done := 0; done < len(sources); done++ {
		most := cap(busyCores)
		if busy != nil && busy() {
			most = max(most/coresPerBusyCompilation, 1)
		}
		for ; running < most && len(waiting) > 0; running++ {
			m := d.modules.acquire(waiting[len(waiting)-1], whenIdle)
			waiting = waiting[:len(waiting)-1]
			go func() {
				defer m.release()
				<-m.ready
				ended <- m.err
			}()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-ended:
			if running--; err != nil {
				return err
			}
		}
		progress(done + 1)
	}
	return nil
}
