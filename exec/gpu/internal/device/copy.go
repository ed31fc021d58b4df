package device

import (
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/mem"
	"github.com/gsql/gsql/internal/sqlerr"
)

// Put uploads host bytes, which may be reused at once, to new memory of the scope.
func (q *Queue) Put(host []byte) mem.Span {
	span := q.Alloc(len(host))
	q.Write(span, host)
	return span
}

// Write uploads host bytes, which may be reused at once, to the start of dst.
func (q *Queue) Write(dst mem.Span, host []byte) {
	if q.fits(len(host), dst) {
		q.Produce(dst.Slice(0, len(host)), func(offset int, pinned []byte) { copy(pinned, host[offset:]) })
	}
}

// Produce uploads all of dst from bytes that fill writes straight into pinned memory. Fill is called
// from several goroutines, with offsets that are multiples of StageBytes, and must not use the queue.
func (q *Queue) Produce(dst mem.Span, fill func(offset int, pinned []byte)) {
	if dst.Len() == 0 || q.Err() != nil {
		return
	}
	q.profile.Uploaded.Add(int64(dst.Len()))
	d := q.device
	if dst.Len() <= smallUpload {
		q.Fail(d.staging.uploadSmall(dst.Address(), dst.Len(), fill))
		return
	}
	q.staged((dst.Len()+StageBytes-1)/StageBytes, func(load int, pinned []byte) (bool, error) {
		offset := load * StageBytes
		pinned = pinned[:min(StageBytes, dst.Len()-offset)]
		fill(offset, pinned)
		return true, d.driver.Upload(dst.Address()+uint64(offset), pinned)
	})
}

// staged runs a copy's loads side by side, each with a pinned buffer.
func (q *Queue) staged(loads int, move func(load int, pinned []byte) (reading bool, err error)) {
	var taken atomic.Int64
	work := func() (err error) {
		defer sqlerr.Recover(&err)
		for err == nil && q.Err() == nil {
			load := int(taken.Add(1)) - 1
			if load >= loads {
				break
			}
			err = q.device.staging.with(func(pinned []byte) (bool, error) { return move(load, pinned) })
		}
		return err
	}
	var helpers sync.WaitGroup
	for i := 1; i < min(loads, q.device.staging.copiers) && !q.serial; i++ {
		helpers.Go(func() { q.Fail(work()) })
	}
	q.Fail(work())
	helpers.Wait()
}

// Read waits for the work so far, and fills host from the start of src. After a failure it zeroes
// host instead, so that counts read from the device do no harm.
func (q *Queue) Read(host []byte, src mem.Span) error {
	var all reads
	if q.fits(len(host), src) {
		all.add(host, src.Address())
	}
	err := q.read(all)
	if err != nil {
		clear(host)
	}
	return err
}

// reads packs copies from the device into loads that each fit a pinned buffer and take one wait.
type reads struct {
	loads [][]piece
	room  int // in the last load
}

type piece struct {
	host   []byte
	from   uint64
	offset int // in the pinned buffer
}

func (r *reads) add(host []byte, from uint64) {
	for len(host) > 0 {
		if r.room == 0 {
			r.loads, r.room = append(r.loads, nil), StageBytes
		}
		size, last := min(len(host), r.room), &r.loads[len(r.loads)-1]
		*last = append(*last, piece{host[:size], from, StageBytes - r.room})
		r.room -= (size + 63) &^ 63
		host, from = host[size:], from+uint64(size)
	}
}

func (q *Queue) read(all reads) error {
	d := q.device.driver
	wait := d.Sync
	if len(all.loads) > 1 {
		wait = func() error { // for this load alone, not for those that other copiers queue behind it
			fence, err := d.Record()
			if err != nil {
				return err
			}
			return d.Await(fence)
		}
	}
	q.staged(len(all.loads), func(load int, pinned []byte) (bool, error) {
		for _, p := range all.loads[load] {
			if err := d.Download(pinned[p.offset:][:len(p.host)], p.from); err != nil {
				return false, err
			}
		}
		if err := wait(); err != nil {
			return false, err
		}
		for _, p := range all.loads[load] {
			q.profile.Downloaded.Add(int64(copy(p.host, pinned[p.offset:])))
		}
		return false, nil
	})
	return q.Err()
}
