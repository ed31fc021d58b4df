package device

import (
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Put uploads host bytes, which may be reused at once, to new memory of the scope.
func (q *Queue) Put(host []byte) mem.Span {
	span := q.Alloc(len(host))
	q.Write(span, host)
	return span
}

// PutUnstaged is Put for use during a Feed. Put would take one of the large pinned buffers, and hold it until
// the kernels launched so far have ended, which starves the Feed. This goes through the ring for small uploads
// instead.
func (q *Queue) PutUnstaged(host []byte) mem.Span {
	span := q.Alloc(len(host))
	for start := 0; start < len(host); start += smallUpload {
		q.Write(span.Slice(start, len(host)), host[start:min(start+smallUpload, len(host))])
	}
	return span
}

// Write uploads host bytes, which may be reused at once, to the start of dst.
func (q *Queue) Write(dst mem.Span, host []byte) {
	if q.fits(len(host), dst) {
		q.Produce(dst.Slice(0, len(host)), func(offset int, pinned []byte) { copy(pinned, host[offset:]) })
	}
}

// Filler writes the bytes of an upload, from an offset on, straight into pinned memory. It is called
// from several goroutines, with offsets that are multiples of StageBytes, and must not use the queue.
type Filler func(offset int, pinned []byte)

// Produce uploads all of dst.
func (q *Queue) Produce(dst mem.Span, fill Filler) {
	var one Uploads
	one.Add(q, dst, fill)
	one.Send(q)
}

// Uploads collects copies to the device and sends them together, so that the goroutines that fill pinned buffers
// never idle between one copy and the next.
type Uploads struct {
	loads []load
	bytes int
}

// load is as much of an upload as fits a pinned buffer.
type load struct {
	to     mem.Span
	offset int
	fill   Filler
}

// Add promises to upload all of dst, which must stay allocated and unused until Send.
func (s *Uploads) Add(q *Queue, dst mem.Span, fill Filler) {
	if dst.Len() == 0 || q.Err() != nil {
		return
	}
	q.profile.Uploaded.Add(int64(dst.Len()))
	if dst.Len() <= smallUpload {
		q.Fail(q.device.staging.uploadSmall(dst.Address(), dst.Len(), fill))
		return
	}
	for offset := 0; offset < dst.Len(); offset += StageBytes {
		s.loads = append(s.loads, load{dst.Slice(offset, min(offset+StageBytes, dst.Len())), offset, fill})
	}
	s.bytes += dst.Len()
}

// Send uploads what was added since the last time.
func (s *Uploads) Send(q *Queue) {
	loads, on := s.loads, q.streamFor(s.bytes, hal.Inbound)
	*s = Uploads{}
	d := q.device.driver
	q.staged(on, len(loads), func(i int, pinned []byte) (bool, error) {
		pinned = pinned[:loads[i].to.Len()]
		loads[i].fill(loads[i].offset, pinned)
		return true, d.Upload(on, loads[i].to.Address(), pinned)
	})
	// Even a failed query waits, since the memory goes to others once it is freed.
	if on != hal.Compute {
		q.Fail(q.awaitEnd(on))
	}
}

// streamFor chooses the stream for a copy, and orders it after the launches so far, which may still
// be using the memory. A small copy is over too soon to repay a second stream's wait.
func (q *Queue) streamFor(bytes int, large hal.Stream) hal.Stream {
	if bytes <= StageBytes || q.Err() != nil {
		return hal.Compute
	}
	launched, err := q.device.driver.Record(hal.Compute)
	if err == nil {
		err = q.device.driver.Follow(large, launched)
	}
	q.Fail(err)
	return large
}

// awaitEnd waits for a stream's work so far, but not for what other goroutines add meanwhile.
func (q *Queue) awaitEnd(on hal.Stream) error {
	end, err := q.device.driver.Record(on)
	if err != nil {
		_ = q.device.driver.Sync(on) // err already tells of the failure
		return err
	}
	return q.device.driver.Await(end)
}

// staged runs a copy's loads in parallel, each with a pinned buffer.
func (q *Queue) staged(on hal.Stream, loads int, move func(load int, pinned []byte) (reading bool, err error)) {
	var taken atomic.Int64
	work := func() (err error) {
		defer sqlerr.Recover(&err)
		for err == nil && q.Err() == nil {
			load := int(taken.Add(1)) - 1
			if load >= loads {
				break
			}
			err = q.device.staging.with(on, func(pinned []byte) (bool, error) { return move(load, pinned) })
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

	direct []piece // to locked memory, which needs no pinned buffer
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
	d, on := q.device.driver, q.streamFor(len(all.loads)*StageBytes, hal.Outbound)
	wait := q.awaitEnd
	if on == hal.Compute {
		wait = d.Sync // one call less, on every query's path
	}
	q.staged(on, len(all.loads), func(load int, pinned []byte) (bool, error) {
		for _, p := range all.loads[load] {
			if err := d.Download(on, pinned[p.offset:][:len(p.host)], p.from); err != nil {
				return false, err
			}
		}
		if err := wait(on); err != nil {
			return false, err
		}
		for _, p := range all.loads[load] {
			q.profile.Downloaded.Add(int64(copy(p.host, pinned[p.offset:])))
		}
		return false, nil
	})
	if len(all.direct) > 0 {
		q.readDirect(all.direct)
	}
	return q.Err()
}

func (q *Queue) readDirect(pieces []piece) {
	on := q.streamFor(len(pieces[0].host), hal.Outbound)
	for _, p := range pieces {
		if q.Err() == nil {
			q.Fail(q.device.driver.Download(on, p.host, p.from))
			q.profile.Downloaded.Add(int64(len(p.host)))
		}
	}
	// Even a failed query waits, since the memory goes to others once it is freed.
	q.Fail(q.awaitEnd(on))
}
