package catalog

import (
	"context"
	"encoding/binary"
	"fmt"
	"runtime"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/records"
	"github.com/gsql/gsql/catalog/internal/store"
	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// load opens a stored database, with as much of its contents as is intact. It reads no segment file. The caller retires the
// database, even if there are failures.
func (c *Catalog) load(ctx context.Context, files *access.System, wanted schema.Database) (loaded *database, failures []error) {
	loaded = newDatabase(wanted.Name)
	loaded.Database = wanted
	system, folder, err := files.Folder(wanted.Path)
	if err != nil {
		return loaded, []error{access.Failure("open the database", wanted.Path, err)}
	}
	opened, err := records.Open(records.Place{FS: system, Folder: folder, Path: wanted.Path}, wanted.ReadOnly)
	if err != nil {
		return loaded, []error{err}
	}
	loaded.disk = &disk{records: opened}
	loaded.disk.storage = table.Storage{Folder: store.NewFolder(opened.Files(), folder, c.cache.Kept()), Unused: loaded.disk.remove}
	loaded.disk.keepFiles.Store(true)

	all, complete, err := opened.Read()
	if err != nil {
		return loaded, []error{access.Failure("read the database", wanted.Path, err)}
	}
	l := loader{Catalog: c, ctx: ctx, into: loaded, types: map[string]types.Type{}}
	for len(all) > 0 {
		count := 1
		for count < len(all) && idOf(all[count]) == idOf(all[0]) {
			count++
		}
		if err := l.entry(idOf(all[0]), all[:count]); err != nil {
			failures = append(failures, err)
		}
		all = all[count:]
	}
	if !complete && len(failures) == 0 {
		failures = append(failures, opened.Damage("some records are missing"))
	}
	return loaded, failures
}

// idOf is 0, which no stored entry has, for a key that is too short.
func idOf(record records.Record) uint64 {
	if len(record.Key) <= idBytes {
		return 0
	}
	return binary.BigEndian.Uint64(record.Key)
}

type loader struct {
	*Catalog
	ctx   context.Context
	into  *database
	types map[string]types.Type // those that have been parsed
}

func (l loader) parseType(name string) (parsed types.Type, err error) {
	parsed, known := l.types[name]
	if !known {
		parsed, err = l.options.ParseType(name)
	}
	if err == nil {
		l.types[name] = parsed
	}
	return parsed, err
}

// entry adds what the records of one id describe.
func (l loader) entry(id uint64, own []records.Record) (err error) {
	defer sqlerr.Recover(&err)
	damage := l.into.disk.records.Damage
	loaded, subject := &entry{id: id, defined: id}, fmt.Sprintf("entry %d", id)
	defined := id > 0 && own[0].Intact && own[0].Key[idBytes] == definitionRecord
	if defined {
		if err := decodeDefinition(own[0].Value, loaded, l.into.Name, l.parseType); err != nil {
			return damage("the definition of %s cannot be read: %v", subject, err)
		}
		subject, own = loaded.String(), own[1:]
	}
	for _, each := range own {
		if id == 0 || !each.Intact {
			return damage("a record of %s fails its checksum", subject)
		}
	}
	for last := l.lastID.Load(); last < id && !l.lastID.CompareAndSwap(last, id); {
		last = l.lastID.Load()
	}
	switch {
	case !defined && len(own) == 1 && own[0].Key[idBytes] == positionRecord:
		l.into.disk.orphans = append(l.into.disk.orphans, id)
		return nil
	case !defined:
		return damage("the definition of %s is missing", subject)
	case loaded.kind() == schema.SequenceKind:
		sequence := newCounter(l.into, id, loaded.object)
		if loaded.object.Counter = sequence; len(own) > 0 {
			sequence.at.Last, _ = binary.Varint(own[0].Value)
			sequence.at.Started = true
		}
	case loaded.kind() == schema.TableKind:
		rows, err := l.table(&loaded.relation.Definition, own)
		if sqlerr.Is(err, sqlerr.File) { // its records do not fit together, as when one is missing
			return damage("%v", err)
		} else if err != nil {
			return err
		}
		defer rows.Release()
		loaded.relation.Table = rows
	}
	if twin := l.into.current.put(keyOf(loaded.kind(), loaded.name()), loaded); twin != nil {
		twin.release()
		return damage("%s is defined twice", subject)
	}
	return nil
}

func (l loader) table(definition *schema.Definition, own []records.Record) (*table.Table, error) {
	return table.Load(l.ctx, l.resources(runtime.GOMAXPROCS(0)), definition, l.into.storage(), func(yield func(key, value []byte) bool) {
		for _, each := range own {
			if !yield(each.Key[idBytes+1:], each.Value) {
				return
			}
		}
	})
}
