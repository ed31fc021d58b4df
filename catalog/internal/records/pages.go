package records

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"os"
)

// bbolt trusts its pages: a damaged one can make it loop, or fault on a goroutine of its own. And where the newer meta
// page is damaged it silently uses the older, which loses a commit. So the file's structure is checked before bbolt follows it.

// The layout of bbolt's files, version 2, in the byte order of the machines that gsql runs on.
type (
	pageHeader struct {
		ID          uint64
		Kind, Count uint16
		MorePages   uint32
	}
	metaPage struct {
		Header                                   pageHeader
		Magic, Version, PageSize, Flags          uint32
		Root, Sequence, Freelist, Pages, Counter uint64
		Checksum                                 uint64
	}
)

const (
	branchPage, leafPage = 1, 2
	bucketValue          = 1 // the flag of a leaf's element

	headerBytes, elementBytes, bucketBytes, metaBytes = 16, 16, 16, 80
	deepest                                           = 64
)

var order = binary.LittleEndian

// pageChecker keeps the first thing that it finds wrong.
type pageChecker struct {
	Place
	file     *os.File
	pageSize uint64
	used     []bool // by page
	err      error
}

func (p Place) checkPages(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	c := &pageChecker{Place: p, file: file}
	newest := c.meta(0)
	if other := c.meta(1); other.Counter > newest.Counter {
		newest = other
	}
	if c.err == nil && newest.Pages > uint64(info.Size())/c.pageSize {
		return p.Damage("the end is missing")
	}
	if c.err == nil {
		c.used = make([]bool, newest.Pages)
		c.tree(newest.Root, nil, nil, 0)
	}
	return c.err
}

func (c *pageChecker) require(sound bool, page uint64) bool {
	if !sound && c.err == nil {
		c.err = c.Damage("page %d is malformed", page)
	}
	return c.err == nil
}

func (c *pageChecker) read(page, size uint64) []byte {
	data := make([]byte, size)
	if c.err == nil {
		_, c.err = c.file.ReadAt(data, int64(page*c.pageSize))
	}
	return data
}

func (c *pageChecker) meta(page uint64) (meta metaPage) {
	data, sum := c.read(page, metaBytes), fnv.New64a()
	sum.Write(data[headerBytes : metaBytes-8])
	_, _ = binary.Decode(data, order, &meta) // the size is right
	const metaKind, noFreelist = 4, ^uint64(0)
	sound := meta.Checksum == sum.Sum64() && meta.Header == pageHeader{ID: page, Kind: metaKind} && meta.PageSize >= metaBytes
	// Only the meta page of a new file, which no commit has replaced yet, has a list of free pages.
	if c.require(sound && (meta.Freelist == noFreelist || meta.Counter < 2), page) {
		c.pageSize = uint64(meta.PageSize)
	}
	return meta
}

// tree checks a page and those below it, whose keys must be from low up to high. Either may be nil, for no bound.
func (c *pageChecker) tree(page uint64, low, high []byte, depth int) {
	if !c.require(page >= 2 && page < uint64(len(c.used)) && depth < deepest, page) {
		return
	}
	data := c.read(page, c.pageSize)
	count := uint64(order.Uint32(data[12:])) + 1
	if !c.require(order.Uint64(data) == page && page+count <= uint64(len(c.used)), page) {
		return
	}
	for each := page; each < page+count; each++ {
		c.require(!c.used[each], page)
		c.used[each] = true
	}
	if count > 1 && c.err == nil {
		data = c.read(page, count*c.pageSize)
	}
	c.node(page, data, low, high, depth)
}

// element is a key, and either a branch's child or a leaf's value.
type element struct {
	key, value []byte
	child      uint64
	flags      uint32
}

func (c *pageChecker) elements(page uint64, data []byte) (elements []element, kind uint16) {
	kind, count := order.Uint16(data[8:]), int(order.Uint16(data[10:]))
	next := uint64(headerBytes + count*elementBytes) // keys and values follow the elements, with no gaps
	c.require((kind == leafPage || kind == branchPage && count > 0) && next <= uint64(len(data)), page)
	for i := 0; i < count && c.err == nil; i++ {
		at := headerBytes + i*elementBytes
		word := func(n int) uint64 { return uint64(order.Uint32(data[at+4*n:])) }
		e, offset, keySize, valueSize := element{child: order.Uint64(data[at+8:])}, word(0), word(1), uint64(0)
		if kind == leafPage {
			e, offset, keySize, valueSize = element{flags: uint32(word(0))}, word(1), word(2), word(3)
		}
		if c.require(uint64(at)+offset == next && keySize > 0 && next+keySize+valueSize <= uint64(len(data)) && e.flags <= bucketValue, page) {
			e.key, e.value = data[next:][:keySize], data[next+keySize:][:valueSize]
			elements, next = append(elements, e), next+keySize+valueSize
		}
	}
	return elements, kind
}

func (c *pageChecker) node(page uint64, data, low, high []byte, depth int) {
	elements, kind := c.elements(page, data)
	for i, each := range elements {
		above := high
		if i+1 < len(elements) {
			above = elements[i+1].key
		}
		// A branch has its child's first key, by which bbolt finds the element to update.
		if !c.require((i > 0 || low == nil || bytes.Equal(each.key, low)) && (above == nil || bytes.Compare(each.key, above) < 0), page) {
			return
		}
		if kind == branchPage {
			c.tree(each.child, each.key, above, depth+1)
		} else if each.flags == bucketValue {
			c.bucket(page, each.value, depth+1)
		}
	}
}

// bucket checks the value that stands for one. A small bucket has its only page within that value.
func (c *pageChecker) bucket(page uint64, value []byte, depth int) {
	if !c.require(len(value) >= bucketBytes && depth < deepest, page) {
		return
	}
	if root, inline := order.Uint64(value), value[bucketBytes:]; root != 0 {
		c.tree(root, nil, nil, depth)
	} else if c.require(len(inline) >= headerBytes && order.Uint64(inline) == 0 && order.Uint16(inline[8:]) == leafPage, page) {
		c.node(page, inline, nil, nil, depth)
	}
}
