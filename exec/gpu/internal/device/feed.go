package device

import (
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Feed is a long upload, split into waves. Kernels can work on each wave as soon as it has arrived, while the
// CPU goes on reading and uploading the later ones.
type Feed struct {
	Waves   [][]Part
	Threads int
	Memory  *mem.Pool // for a part that is larger than a pinned buffer
}

// Part is one piece of a wave. Fill writes all the bytes that go to To, which no kernel may be using.
type Part struct {
	To   mem.Span
	Fill func(bytes []byte) error
}

// Feed calls arrived for each wave in turn, on the caller's goroutine, once all its parts are on the device.
func (q *Queue) Feed(f Feed, arrived func(wave int)) {
	type queued struct {
		Part
		wave *sync.WaitGroup
	}
	var parts []queued
	waves := make([]sync.WaitGroup, len(f.Waves))
	for i, wave := range f.Waves {
		waves[i].Add(len(wave))
		for _, part := range wave {
			parts = append(parts, queued{part, &waves[i]})
		}
	}
	on := q.streamFor(StageBytes+1, hal.Inbound)
	var taken atomic.Int64
	for range min(f.Threads, q.device.staging.copiers, len(parts)) {
		go func() {
			for next := taken.Add(1) - 1; next < int64(len(parts)); next = taken.Add(1) - 1 {
				if q.Err() == nil {
					q.Fail(q.sendPart(on, parts[next].Part, f.Memory))
				}
				parts[next].wave.Done()
			}
		}()
	}
	// Even a failed query waits, since the memory goes to others once it is freed.
	for i := range waves {
		waves[i].Wait()
		if q.Fail(q.awaitEnd(on)); q.Err() == nil {
			q.Fail(recovering(func() { arrived(i) }))
		}
	}
}

func recovering(call func()) (err error) {
	defer sqlerr.Recover(&err)
	call()
	return nil
}

func (q *Queue) sendPart(on hal.Stream, part Part, pool *mem.Pool) (err error) {
	defer sqlerr.Recover(&err)
	size := part.To.Len()
	q.profile.Uploaded.Add(int64(size))
	if size <= StageBytes {
		return q.sendStaged(on, part.To, part.Fill)
	}
	whole, err := pool.Alloc(size)
	if err != nil {
		return err
	}
	defer whole.Release()
	err = part.Fill(whole.Bytes())
	for offset := 0; offset < size && err == nil; offset += StageBytes {
		err = q.sendStaged(on, part.To.Slice(offset, min(offset+StageBytes, size)), func(pinned []byte) error {
			copy(pinned, whole.Bytes()[offset:])
			return nil
		})
	}
	return err
}

func (q *Queue) sendStaged(on hal.Stream, to mem.Span, fill func([]byte) error) error {
	return q.device.staging.with(on, func(pinned []byte) (bool, error) {
		if err := fill(pinned[:to.Len()]); err != nil {
			return false, err
		}
		return true, q.device.driver.Upload(on, to.Address(), pinned[:to.Len()])
	})
}
