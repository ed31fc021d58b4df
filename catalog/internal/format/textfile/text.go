// Package textfile is what CSV and JSON share: decompressing and decoding a file, cutting it into
// blocks of whole records that threads parse side by side, and writing formatted rows in order.
package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/catalog/internal/parallel"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const maxZstdWindow = 128 << 20

// compression is the value of that option.
type compression string

func readCompression(options *format.Options) compression {
	return compression(options.Choice("compression", "auto", "none", "uncompressed", "gzip", "zstd"))
}

func (c compression) of(path string) compression {
	if c != "auto" {
		return c
	}
	return map[string]compression{".gz": "gzip", ".zst": "zstd"}[strings.ToLower(filepath.Ext(path))]
}

// Decoding says how a file's bytes become UTF-8.
type Decoding struct {
	compression compression
	encoding    encoding.Encoding
}

// ReadDecoding reads the options compression and encoding.
func ReadDecoding(options *format.Options) Decoding {
	name := options.String("utf-8", "encoding")
	named, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1))
	if err != nil {
		options.Fail(sqlerr.Usage, "the encoding %q is not known: try utf-8, utf-16, windows-1252, shift_jis or the like", name)
	}
	if named == unicode.UTF8 {
		named = encoding.Nop // the UTF-8 decoder would replace bad bytes, which should be errors
	}
	return Decoding{compression: readCompression(options), encoding: named}
}

// Text is a file of records.
type Text struct {
	Format   string // as errors name it
	File     *access.File
	Decoding Decoding

	// The records start after that many bytes, which hold that many lines.
	SkipBytes, SkipLines int

	// Cut returns the length of the whole records at the start of data, which begins at a record. If last is set, data
	// is all that is left of the file, and Cut returns how much of it to parse.
	Cut func(data []byte, last bool) int

	// ByLines says that every line end is the end of a record, so that a block can be found without reading those before it.
	ByLines bool

	direct bool    // the sample showed that the file needs no decompressing or decoding
	places []place // of every block, once a survey has read the file as it is stored

	screened *screening // nil unless bad records are left out
}

// stream is a file's text.
type stream struct {
	io.Reader
	file    access.Reader
	decoder *zstd.Decoder
	direct  bool // the text is the file's own bytes
}

func (s *stream) close() {
	if s.decoder != nil {
		s.decoder.Close()
	}
	s.file.Close()
}

func (t *Text) open() (_ *stream, err error) {
	s := &stream{}
	if s.file, err = t.File.Open(); err != nil {
		return nil, err
	}
	var plain io.Reader = s.file
	switch t.Decoding.compression.of(t.File.Path) {
	case "gzip":
		plain, err = gzip.NewReader(bufio.NewReaderSize(s.file, 64<<10))
	case "zstd":
		s.decoder, err = zstd.NewReader(s.file, zstd.WithDecoderMaxWindow(maxZstdWindow))
		plain = s.decoder
	}
	if err != nil {
		s.close()
		return nil, err
	}
	buffered := bufio.NewReaderSize(plain, 64<<10)
	s.Reader, s.direct = buffered, plain == io.Reader(s.file)
	// Plain UTF-8 with no byte-order mark needs no decoder, which would copy it twice.
	if first, _ := buffered.Peek(1); t.Decoding.encoding != encoding.Nop || len(first) > 0 && first[0] >= 0xef {
		s.Reader = transform.NewReader(buffered, unicode.BOMOverride(t.Decoding.encoding.NewDecoder()))
		s.direct = false
	} else if len(first) == 0 {
		s.Reader = plain // Peek has swallowed any error, which the source gives again
	}
	if t.screened != nil && len(t.screened.gaps) > 0 {
		s.Reader = &gapReader{from: s.Reader, gaps: t.screened.gaps}
	}
	return s, nil
}

// fill reads until the buffer is full or the text ends. Unlike io.ReadFull, it tells the end from a
// decompressor's report that its input was cut short.
func (s *stream) fill(ctx context.Context, buffer []byte) (count int, ended bool, err error) {
	for count < len(buffer) && err == nil {
		if err := parallel.Canceled(ctx); err != nil {
			return count, false, err
		}
		var more int
		more, err = s.Read(buffer[count:min(count+blockBytes, len(buffer))])
		count += more
	}
	if err == io.EOF {
		return count, true, nil
	}
	return count, false, err
}

// Sample is the start of a text.
type Sample struct {
	Data  []byte
	Whole bool
	Share float64 // roughly how much of the file it is
}

// longLine tells two reasons for a large sample apart. Past this average length the lines are too long; below it there
// are just many lines to skip.
const longLine = 64 << 10

// Sample reads the first 256 KiB, or more until it has that many lines. The sample lies on the Go heap, so if the lines
// are long it stops at half of the pool's limit; a longer record would not fit beside its values anyway.
func (t *Text) Sample(ctx context.Context, pool *mem.Pool, lines int) (Sample, error) {
	sample, err := t.readSample(ctx, pool, lines)
	if errors.Is(err, io.EOF) {
		return sample, sqlerr.New(sqlerr.File, "cannot read %s: it is empty, without even the start of gzip data", t.File.Path)
	}
	reason := whyNotText(sample.Data)
	if t.File.IsRemote() && isWebPage(sample.Data) {
		reason = "it is a web page, such as a login or a preview; give the URL of the file itself"
	}
	if err == nil && reason != "" {
		return sample, sqlerr.New(sqlerr.File, "cannot read %s as %s: %s", t.File.Path, t.Format, reason)
	}
	return sample, err
}

func (t *Text) readSample(ctx context.Context, pool *mem.Pool, lines int) (Sample, error) {
	s, err := t.open()
	if err != nil {
		return Sample{}, err
	}
	defer s.close()
	t.direct = s.direct
	sample := Sample{Share: 1}
	most := int(min(max(pool.Limit()/2, blockBytes), MaxRecordBytes))
	for size := int(min(s.file.Size()+1, 256<<10)); ; {
		data := make([]byte, size)
		known := copy(data, sample.Data)
		count, ended, err := s.fill(ctx, data[known:])
		sample.Data, sample.Whole = data[:known+count], ended
		if err != nil || ended {
			return sample, err
		}
		found := CountLines(sample.Data)
		if size >= MaxRecordBytes || size >= most && found < size/longLine || size >= 256<<10 && found >= lines {
			position, err := s.file.Seek(0, io.SeekCurrent)
			sample.Share = float64(position) / float64(s.file.Size())
			return sample, err
		}
		size = nextSampleSize(size, most)
	}
}

// nextSampleSize grows the sample by a large factor, so that the earlier, smaller buffers leave little garbage.
func nextSampleSize(size, most int) int {
	switch {
	case size >= most:
		return min(2*size, MaxRecordBytes)
	case 16*size > most:
		return most
	}
	return 4 * size
}

// CountLines counts line ends: LF and CRLF, or else CR.
func CountLines(data []byte) int {
	if count := bytes.Count(data, []byte{'\n'}); count > 0 {
		return count
	}
	return bytes.Count(data, []byte{'\r'})
}
