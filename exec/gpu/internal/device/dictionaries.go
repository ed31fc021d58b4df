package device

import (
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/data/batch"
)

// A file may bring a new dictionary with every batch, so a query remembers only the latest.
const maxDictionaries = 128

// dictionaries remembers the copies that a query has made on the other side of the bus, so that a
// dictionary crosses once and equal pointers stay equal.
type dictionaries struct {
	mutex  sync.Mutex
	copies []dictionaryCopy // least recently used first
}

type dictionaryCopy struct{ original, copied *batch.Vector }

// Dictionary gives the scope a host dictionary's copy on the device, which upload makes once a query.
func (q *Queue) Dictionary(host *batch.Vector, upload func(*Queue, *batch.Vector) *batch.Vector) *batch.Vector {
	return q.Adopt(q.uploaded.get(host, func() *batch.Vector {
		scope := q.Scope()
		defer scope.Close()
		return upload(scope, host).Retain()
	}))
}

// get returns a reference to the copy, which move makes and hands over if there is none.
func (d *dictionaries) get(original *batch.Vector, move func() *batch.Vector) *batch.Vector {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	entry := dictionaryCopy{original: original}
	if at := slices.IndexFunc(d.copies, func(c dictionaryCopy) bool { return c.original == original }); at >= 0 {
		entry = d.copies[at]
		d.copies = slices.Delete(d.copies, at, at+1)
	} else {
		entry.copied = move()
	}
	if len(d.copies) == maxDictionaries {
		d.copies[0].copied.Release()
		d.copies = slices.Delete(d.copies, 0, 1)
	}
	d.copies = append(d.copies, entry)
	return entry.copied.Retain()
}

func (d *dictionaries) clear() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, entry := range d.copies {
		entry.copied.Release()
	}
	d.copies = nil
}
