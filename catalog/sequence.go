package catalog

import (
	"encoding/binary"
	"sync"

	"github.com/gsql/gsql/catalog/internal/records"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// position is how far a sequence has come.
type position struct {
	Last    int64
	Started bool
}

// counter implements schema.Counter.
type counter struct {
	schema.Sequence
	name     string
	id       uint64
	database *database

	mutex sync.Mutex
	at    position

	// A stored sequence records a position some way ahead, so that no value is handed out twice and few need a sync. A crash
	// skips what is left of those.
	reserved, ahead int
	settled         bool
}

func newCounter(in *database, id uint64, sequence *schema.Object) *counter {
	return &counter{Sequence: sequence.Sequence, name: sequence.Name.Name, id: id, database: in}
}

// after is the value that follows a position, unless the sequence is used up.
func (c *counter) after(at position) (value int64, found bool) {
	if !at.Started {
		return c.Start, true
	}
	next := at.Last + c.Increment
	overflowed := next > at.Last != (c.Increment > 0)
	switch {
	case !overflowed && c.Min <= next && next <= c.Max:
		return next, true
	case c.Increment > 0:
		return c.Min, c.Cycle
	}
	return c.Max, c.Cycle
}

func (c *counter) Next(values []int64) error {
	if c.database.ReadOnly {
		return c.database.errReadOnly()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.settled {
		return errNoDatabase(c.database.Name)
	}
	at := c.at
	for i := range values {
		next, found := c.after(at)
		if !found {
			return c.errUsedUp()
		}
		values[i], at = next, position{Last: next, Started: true}
	}
	if c.reserved < len(values) && c.database.disk != nil {
		if err := c.reserve(at); err != nil {
			return err
		}
	} else {
		c.reserved -= len(values)
	}
	c.at = at
	return nil
}

// reserve records a position past the given one, further each time.
func (c *counter) reserve(at position) error {
	const least, most = 32, 1 << 20
	c.ahead = min(max(2*c.ahead, least), most)
	for range c.ahead {
		if next, found := c.after(at); found {
			at.Last = next
		}
	}
	var batch records.Batch
	batch.Put(recordKey(c.id, positionRecord), binary.AppendVarint(nil, at.Last))
	err := c.database.disk.records.Commit(&batch)
	if err == nil {
		c.reserved = c.ahead
	}
	return err
}

// settle records the true position, so that a database that is closed skips no values.
func (c *counter) settle(batch *records.Batch) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.reserved > 0 {
		batch.Put(recordKey(c.id, positionRecord), binary.AppendVarint(nil, c.at.Last))
	}
	c.reserved, c.settled = 0, true
}

func (c *counter) errUsedUp() error {
	end, limit := "maximum", c.Max
	if c.Increment < 0 {
		end, limit = "minimum", c.Min
	}
	return sqlerr.New(sqlerr.Data, "nextval: reached %s value of sequence %q (%d)", end, c.name, limit)
}

func (c *counter) Last() (int64, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.at.Last, c.at.Started
}

func (c *counter) Upcoming() (int64, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.after(c.at)
}
