package files

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/gsql/gsql/catalog/internal/access"
	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

// The options that say what becomes of a folder's old files. With none, it must have no files.
const (
	overwrite         = "overwrite"
	overwriteOrIgnore = "overwrite_or_ignore"
	appendFiles       = "append"
)

var uuidLabel = regexp.MustCompile(`\{uuid(v4|v7)?\}`)

// layout is how PARTITION_BY deals rows into folders and files.
type layout struct {
	fields       []types.Field
	keys, stored []int // the columns that name the folders, and those that the files hold
	mode         string
	pattern      string // of a file's name
	extension    string
}

func readLayout(options *format.Options, chosen fileFormat, fields []types.Field) *layout {
	l := &layout{fields: fields}
	for _, name := range options.Strings("partition_by") {
		switch key := indexOf(fields, name); {
		case key < 0:
			options.Fail(sqlerr.Name, "the option partition_by names %q, which is not a column", name)
		case slices.Contains(l.keys, key):
			options.Fail(sqlerr.Usage, "the option partition_by names %q twice", name)
		default:
			l.keys = append(l.keys, key)
		}
	}
	storesKeys := options.Bool(false, "write_partition_columns")
	for i := range fields {
		if storesKeys || !slices.Contains(l.keys, i) {
			l.stored = append(l.stored, i)
		}
	}
	if len(l.keys) == 0 {
		options.Fail(sqlerr.Usage, "the option partition_by needs a column")
	} else if len(l.stored) == 0 {
		options.Fail(sqlerr.Usage, "partition_by leaves no column for the files; add WRITE_PARTITION_COLUMNS")
	}
	for _, mode := range []string{overwrite, overwriteOrIgnore, appendFiles} {
		if !options.Bool(false, mode) {
			continue
		}
		if l.mode != "" {
			options.Fail(sqlerr.Usage, "only one of OVERWRITE, OVERWRITE_OR_IGNORE and APPEND can be given")
		}
		l.mode = mode
	}
	l.readNames(options, chosen)
	return l
}

func (l *layout) readNames(options *format.Options, chosen fileFormat) {
	if l.pattern, l.extension = "data_{i}", chosen.names[0]; l.mode == appendFiles {
		l.pattern = "{uuid}"
	}
	if chosen.text { // a reader goes by the extension
		l.extension += map[string]string{"gzip": ".gz", "zstd": ".zst"}[strings.ToLower(options.String("", "compression"))]
	}
	l.pattern, l.extension = options.String(l.pattern, "filename_pattern"), "."+strings.TrimPrefix(options.String(l.extension, "file_extension"), ".")
	if unique := uuidLabel.MatchString(l.pattern); !unique && l.mode == appendFiles {
		options.Fail(sqlerr.Usage, "with APPEND, filename_pattern needs {uuid}, so that no file is replaced")
	} else if !unique && !strings.Contains(l.pattern, "{i}") {
		l.pattern += "{i}"
	}
	if name := l.fileName(0); strings.ContainsAny(name, "/\\\x00") || name[0] == '.' || name[0] == '_' {
		options.Fail(sqlerr.Usage, "filename_pattern and file_extension must give a name with no folder, and no . or _ at its start, which would hide it; they give %q", name)
	}
}

// fileName names a folder's file with that number.
func (l *layout) fileName(number int) string {
	return uuidLabel.ReplaceAllStringFunc(strings.ReplaceAll(l.pattern, "{i}", strconv.Itoa(number)), func(label string) string {
		if label == "{uuidv7}" {
			return uuid.Must(uuid.NewV7()).String() // crypto/rand never fails
		}
		return uuid.NewString()
	}) + l.extension
}

// folder is the path of a row's partition, with a final slash.
func (l *layout) folder(rows *batch.Batch, row int) (path string) {
	for _, key := range l.keys {
		name, spelled := escape(l.fields[key].Name), hiveNull
		if name[0] == '.' || name[0] == '_' { // readers skip such folders
			name = escapeByte(name, 0)
		}
		if v := rows.Columns[key].Value(row); !v.Null {
			spelled = escapeValue(text.Format(v))
		}
		path += name + "=" + spelled + "/"
	}
	return path
}

// escape keeps letters, digits and -_.~, and writes other bytes as %XX.
func escape(plain string) string { return strings.ReplaceAll(url.QueryEscape(plain), "+", "%20") }

func escapeByte(spelled string, at int) string {
	return fmt.Sprintf("%s%%%02X%s", spelled[:at], spelled[at], spelled[at+1:])
}

func escapeValue(plain string) string {
	switch spelled := escape(plain); {
	case strings.EqualFold(spelled, "NULL") || spelled == hiveNull:
		return escapeByte(spelled, 0)
	case strings.HasSuffix(spelled, ".") || strings.HasSuffix(spelled, "._COPYING_"): // Windows drops the one, and readers skip the other
		return escapeByte(spelled, len(spelled)-1)
	default:
		return spelled
	}
}

// obsolete lists the files that the mode removes, and fails if the folder holds what it may not.
func (l *layout) obsolete(ctx context.Context, tree *access.Tree, path string) (names []string, _ error) {
	if l.mode == appendFiles || l.mode == overwriteOrIgnore {
		return nil, nil
	}
	entries, err := tree.List(".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		isPartition := strings.Contains(entry.Name, "=") && entry.Kind != vfs.File
		switch {
		case entry.Name[0] == '.':
		case l.mode != overwrite:
			return nil, sqlerr.New(sqlerr.File, "cannot write %s: the folder is not empty; add OVERWRITE, OVERWRITE_OR_IGNORE or APPEND", path)
		case isPartition && entry.Kind == vfs.Folder:
			inner, err := tree.Files(ctx, entry.Name)
			if err != nil {
				return nil, err
			}
			names = append(names, inner...)
		case isPartition:
			names = append(names, entry.Name)
		case strings.HasSuffix(entry.Name, l.extension):
			return nil, sqlerr.New(sqlerr.File, "cannot write %s: OVERWRITE removes only key=value folders, and %s would be read with the new ones; remove it, or choose another folder", path, entry.Name)
		}
	}
	return names, nil
}
