package durable

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"go.etcd.io/bbolt"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// loaded makes a closed database from the first steps of the nightly load.
func loaded(t *testing.T, steps int) (path, state string) {
	path = newPath(t)
	e := open(t, path)
	for _, step := range nightly[:steps] {
		run(t, e, step)
	}
	state = stateOf(t, e)
	check(t, e.Close())
	return path, state
}

func flip(t *testing.T, path string, bit int) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	one := []byte{0}
	_, readErr := file.ReadAt(one, int64(bit/8))
	one[0] ^= 1 << (bit % 8)
	_, writeErr := file.WriteAt(one, int64(bit/8))
	check(t, errors.Join(readErr, writeErr, file.Close()))
}

// Most of a catalog's bytes are unused, so this favours those that start a page, and those that are not zero.
func bitsToFlip(random *rand.Rand, name, data string) (bits []int) {
	for at := 0; at < len(data) && name == "catalog"; at += os.Getpagesize() {
		for bit := 0; bit < 8*96 && strings.Trim(data[at:at+96], "\x00") != ""; bit++ {
			if random.IntN(scaled(25, 1)) == 0 {
				bits = append(bits, 8*at+bit)
			}
		}
	}
	for wanted := len(bits) + scaled(60, 3000); len(bits) < wanted; {
		if bit := random.IntN(8 * len(data)); data[bit/8] != 0 || name != "catalog" {
			bits = append(bits, bit)
		}
	}
	return bits
}

func TestFlippedBitsAreErrors(t *testing.T) {
	t.Parallel()
	path, state := loaded(t, 5)
	files, random := readFolder(t, path), rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		bits, noticed := bitsToFlip(random, name, files[name]), 0
		for _, bit := range bits {
			flip(t, filepath.Join(path, name), bit)
			if isNoticed(t, path, name, bit, state) {
				noticed++
			}
			flip(t, filepath.Join(path, name), bit)
		}
		if t.Logf("%s: %d of %d bits were in use", name, noticed, len(bits)); noticed == 0 {
			t.Error("so none was tested")
		}
	}
	if !maps.Equal(readFolder(t, path), files) {
		t.Error("opening a damaged database changed it")
	}
}

// isNoticed accepts only an error that names the damaged file, or the right answers.
func isNoticed(t *testing.T, path, name string, bit int, state string) bool {
	e, err := tryOpen(path)
	got := ""
	if err == nil {
		got, err = tryState(e)
		check(t, e.Close())
	}
	damage := gsql.Check(t.Context(), path, gsql.WithDevice(gsql.CPU))
	if err == nil && got != state || err != nil && len(damage) == 0 {
		t.Fatalf("bit %d of %s: got\n%sand %v, but a check finds %v", bit, name, got, err, damage)
	}
	for _, each := range append(damage, err) {
		if each != nil && (!isKind(each, gsql.KindFile) || !strings.Contains(each.Error(), name) || !strings.Contains(each.Error(), "damaged")) {
			t.Fatalf("bit %d of %s: %v", bit, name, each)
		}
	}
	return len(damage) > 0
}

func TestCheckNamesEachDamagedColumn(t *testing.T) {
	path := newPath(t)
	e := open(t, path)
	run(t, e, "CREATE TABLE a AS SELECT i * i AS x, i * 7 % 1000 AS y FROM range(5000) r(i); CREATE TABLE b AS FROM a")
	check(t, e.Close())
	if damage := gsql.Check(t.Context(), path); len(damage) > 0 {
		t.Fatal(damage)
	}
	files, _ := filepath.Glob(filepath.Join(path, "*.seg"))
	check(t, os.Remove(files[0]))
	check(t, os.Truncate(files[1], 10))
	damage := gsql.Check(t.Context(), path)
	if len(damage) != 4 {
		t.Fatal(damage)
	}
	for i, each := range damage {
		wantError(t, each, gsql.KindFile, "table "+"aabb"[i:i+1], "column "+"xyxy"[i:i+1])
	}
}

func editCatalog(t *testing.T, path string, edit func(*bbolt.Tx) error) {
	db, err := bbolt.Open(filepath.Join(path, "catalog"), 0, &bbolt.Options{NoFreelistSync: true})
	check(t, err)
	check(t, errors.Join(db.Update(edit), db.Close()))
}

// refused checks that opening a folder fails, and changes nothing in it.
func refused(t *testing.T, path, message string, options ...gsql.Option) {
	t.Helper()
	before := readFolder(t, path)
	_, err := tryOpen(path, options...)
	if wantError(t, err, gsql.KindFile, path, message); !maps.Equal(readFolder(t, path), before) {
		t.Error("the folder was changed")
	}
}

func TestANewerVersionIsRefused(t *testing.T) {
	path, _ := loaded(t, 2)
	editCatalog(t, path, func(tx *bbolt.Tx) error {
		key, value := []byte("version"), binary.LittleEndian.AppendUint64(nil, 2)
		return tx.Bucket([]byte("gsql")).Put(key, binary.LittleEndian.AppendUint64(value, xxh3.HashSeed(value, xxh3.Hash(key))))
	})
	refused(t, path, "has format version 2")
}

func TestAMissingRecordIsNoticed(t *testing.T) {
	path, _ := loaded(t, 3)
	editCatalog(t, path, func(tx *bbolt.Tx) error {
		cursor := tx.Bucket([]byte("records")).Cursor()
		cursor.Last()
		return cursor.Delete()
	})
	refused(t, path, "records are missing")
	editCatalog(t, path, func(tx *bbolt.Tx) error { // one that the table's others depend on
		cursor := tx.Bucket([]byte("records")).Cursor()
		for key, _ := cursor.First(); key != nil; key, _ = cursor.Next() {
			if string(key[8:]) == "rn" {
				return cursor.Delete()
			}
		}
		return errors.New("no table has a record of its next row id")
	})
	refused(t, path, "in the file catalog")
}

func TestWhatIsNoDatabaseIsLeftAlone(t *testing.T) {
	whole, _ := loaded(t, 2)
	catalog, path := readFolder(t, whole)["catalog"], newPath(t)
	for message, folders := range map[string][]map[string]string{
		"is not a gsql database": {{"notes.txt": "hello"}, {"catalog": ""}, {"catalog": "a list"}, {"catalog": strings.Repeat("x", 20000)}},
		"is damaged":             {{"catalog": catalog[:3*os.Getpagesize()]}},
	} {
		for _, files := range folders {
			writeFolder(t, path, files)
			refused(t, path, message)
		}
	}
	writeFolder(t, path, map[string]string{"notes.txt": "hello"})
	_, err := tryOpen(filepath.Join(path, "notes.txt"))
	wantError(t, err, gsql.KindFile, "is not a gsql database")
	_, err = tryOpen(filepath.Join(path, "absent"), gsql.WithReadOnly())
	if wantError(t, err, gsql.KindFile, "there is no database"); !maps.Equal(readFolder(t, path), map[string]string{"notes.txt": "hello"}) {
		t.Error("the folder was changed")
	}
}

func TestOneWriterOrManyReaders(t *testing.T) {
	path, state := loaded(t, 3)
	writer := open(t, path)
	refused(t, path, "is locked")
	refused(t, path, "is locked", gsql.WithReadOnly())
	check(t, writer.Close())

	before := readFolder(t, path)
	readers := []*gsql.Engine{open(t, path, gsql.WithReadOnly()), open(t, path, gsql.WithReadOnly())}
	refused(t, path, "is locked")
	for _, reader := range readers {
		if stateOf(t, reader) != state {
			t.Error("a reader has the wrong state")
		}
		for _, sql := range []string{"DELETE FROM sales.stock", "CREATE TABLE t (i INTEGER)", "SELECT nextval('sales.tickets')"} {
			wantError(t, try(reader, sql), gsql.KindUsage, "read-only")
		}
		want(t, reader, "CHECKPOINT; CREATE TEMP TABLE t AS FROM sales.stock; SELECT count(*) FROM t", "2101")
		check(t, reader.Close())
	}
	if !maps.Equal(readFolder(t, path), before) {
		t.Error("readers changed the folder")
	}
}

func TestOpeningOutwaitsALockThatIsAboutToGo(t *testing.T) {
	path, state := loaded(t, 3)
	ending, closed := open(t, path), make(chan error)
	time.AfterFunc(200*time.Millisecond, func() { closed <- ending.Close() })
	if stateOf(t, open(t, path)) != state {
		t.Error("the second engine has the wrong state")
	}
	check(t, <-closed)
}

// readOnlyFolder stands in for permissions, which do not stop the root user.
type readOnlyFolder struct{ vfs.FS }

func (readOnlyFolder) Create(name string) (vfs.Writer, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EACCES}
}

func TestAReadOnlyFolder(t *testing.T) {
	path, state := loaded(t, 3)
	layer := through(func(inner vfs.FS) vfs.FS { return readOnlyFolder{inner} })
	refused(t, path, "for writing: permission denied", layer)
	if stateOf(t, open(t, path, layer, gsql.WithReadOnly())) != state {
		t.Error("a reader has the wrong state")
	}
}

func TestAConfinedEngineStaysInItsFolders(t *testing.T) {
	outside, _ := loaded(t, 1)
	allowed, before := t.TempDir(), readFolder(t, outside)
	check(t, os.Symlink(outside, filepath.Join(allowed, "link.gsql")))
	check(t, os.Mkdir(filepath.Join(allowed, "hollow.gsql"), 0o700))
	check(t, os.Symlink(filepath.Join(outside, "catalog"), filepath.Join(allowed, "hollow.gsql", "catalog")))
	e := open(t, newPath(t), gsql.WithFolders(allowed))
	for _, path := range []string{outside, outside + "2", allowed + "/link.gsql", allowed + "/hollow.gsql", allowed + "/../new.gsql"} {
		wantError(t, try(e, "ATTACH '"+path+"' AS other"), gsql.KindFile)
	}
	for _, path := range []string{outside + "2", allowed + "/link.gsql", allowed + "/../new"} {
		wantError(t, try(e, "EXPORT DATABASE '"+path+"'"), gsql.KindFile)
	}
	if beside, _ := os.ReadDir(filepath.Dir(outside)); len(beside) != 1 || !maps.Equal(readFolder(t, outside), before) {
		t.Error("something outside was changed")
	}
	want(t, e, "ATTACH '"+allowed+"/in.gsql' AS other; CREATE TABLE other.t AS FROM range(5000); SELECT count(*) FROM other.t", "5000")

	e = open(t, newPath(t), gsql.WithoutFiles())
	wantError(t, try(e, "ATTACH '"+outside+"' AS other"), gsql.KindFile, "turned off")
	want(t, e, "CREATE TABLE t AS FROM range(5000); SELECT count(*) FROM t", "5000")
}
