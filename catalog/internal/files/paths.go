package files

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// pathOptions says which columns come from the files' paths.
type pathOptions struct {
	filename           string // the column's name, if it is wanted
	hive, hiveRequired bool
	hiveTypes          []types.Field

	// sparse is set for JSON, where any row may lack a column. A partition folder's value then also fills the NULLs of
	// a column that the file stores.
	sparse bool
}

func readPathOptions(options *format.Options, sparse bool) pathOptions {
	read := pathOptions{sparse: sparse}
	if given, _ := options.Value("filename"); given.Type.ID == types.VarcharID {
		read.filename = given.Str
	} else if options.Bool(false, "filename") {
		read.filename = "filename"
	}
	read.hiveTypes = options.Columns("hive_types")
	read.hiveRequired = options.Bool(read.hiveTypes != nil, "hive_partitioning")
	read.hive = read.hiveRequired || options.Bool(options.Into() == nil, "hive_partitioning")
	return read
}

func indexOf(fields []types.Field, name string) int {
	return slices.IndexFunc(fields, func(field types.Field) bool { return strings.EqualFold(field.Name, name) })
}

func (s *Source) hasColumn(name string) bool { return indexOf(s.fields, name) >= 0 }

// setConstants gives a column one constant value for each file. A file that stores the column gets none, unless sparse
// is set.
func (s *Source) setConstants(name string, values []value.Value, sparse bool) {
	ordinal := indexOf(s.fields, name)
	if ordinal < 0 {
		ordinal, s.fields = len(s.fields), append(s.fields, types.Field{Name: name})
	}
	s.fields[ordinal].Type = values[0].Type
	for i, each := range s.members {
		if _, stored := each.ordinals[ordinal]; !stored || sparse {
			each.constants[ordinal] = values[i]
		}
	}
}

func (s *Source) addPathColumns(options pathOptions) error {
	if options.filename != "" {
		if s.hasColumn(options.filename) {
			return sqlerr.New(sqlerr.Name, "%s already has a column %s; give another name with filename = 'name'", s.name, options.filename)
		}
		var paths []value.Value
		for _, each := range s.members {
			paths = append(paths, value.Varchar(strings.ToValidUTF8(each.Path, "\uFFFD")))
		}
		s.setConstants(options.filename, paths, false)
	}
	if !options.hive {
		return nil
	}
	return s.addPartitions(options)
}

// addPartitions makes a column of each key=value folder that all the files lie under.
func (s *Source) addPartitions(options pathOptions) error {
	spelled := map[string][]string{}
	for _, each := range s.members {
		for key, value := range partitionsOf(each.Path) {
			spelled[key] = append(spelled[key], value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(spelled)) {
		if len(spelled[key]) < len(s.members) && options.hiveRequired {
			return sqlerr.New(sqlerr.File, "only some of the files of %s lie under a folder %s=", s.name, key)
		}
		if len(spelled[key]) < len(s.members) {
			continue
		}
		if err := s.addPartition(key, spelled[key], options); err != nil {
			return err
		}
	}
	for _, field := range options.hiveTypes {
		if !s.hasColumn(field.Name) {
			return sqlerr.New(sqlerr.Name, "hive_types names %q, which is not a folder of %s", field.Name, s.name)
		}
	}
	return nil
}

// addPartition adds the column of one Hive partition key. A file that stores a column of that name keeps its own
// values, since the folder's name is often only a rounded form of them.
func (s *Source) addPartition(key string, spelled []string, options pathOptions) error {
	if strings.EqualFold(key, options.filename) {
		return sqlerr.New(sqlerr.Name, "%s already has a column %s, from its folders; give another name with filename = 'name'", s.name, key)
	}
	t, stored, ordinal := partitionType(spelled), types.Null, indexOf(s.fields, key)
	if ordinal >= 0 {
		stored = s.fields[ordinal].Type
	}
	switch given := indexOf(options.hiveTypes, key); {
	case given >= 0:
		if t = options.hiveTypes[given].Type; !format.Holds(t, stored) {
			return sqlerr.New(sqlerr.Type, "hive_types cannot make %s %s, since the files of %s store it as %s; cast it instead", key, t, s.name, stored)
		}
	case ordinal < 0:
	case holdsAll(stored, spelled):
		t = stored
	case s.allStore(ordinal):
		return nil
	default:
		t = types.Varchar
	}
	values, err := partitionValues(spelled, t)
	if err == nil {
		s.setConstants(key, values, options.sparse)
	}
	return err
}

func (s *Source) allStore(ordinal int) bool {
	return !slices.ContainsFunc(s.members, func(each *member) bool {
		_, stored := each.ordinals[ordinal]
		return !stored && len(each.ordinals) > 0
	})
}

// partitionsOf leaves the values as they are spelled, which tells NULL from the text %4EULL.
func partitionsOf(path string) map[string]string {
	found := map[string]string{}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			found[unescape(key)] = value
		}
	}
	return found
}

func unescape(spelled string) string {
	if plain, err := url.PathUnescape(spelled); err == nil {
		spelled = plain
	}
	return strings.ToValidUTF8(spelled, "\uFFFD")
}

const hiveNull = "__HIVE_DEFAULT_PARTITION__"

func isNullPartition(spelled string) bool { return spelled == "NULL" || spelled == hiveNull }

// partitionType picks the first type that prints every value exactly as its folder spells it, so month=01 stays text.
func partitionType(spelled []string) types.Type {
	for _, t := range []types.Type{types.BigInt, types.Date, types.Timestamp, types.TimestampNS} {
		if !slices.ContainsFunc(spelled, func(each string) bool {
			parsed := text.TryParse(unescape(each), t)
			return !isNullPartition(each) && (parsed.Null || text.Format(parsed) != unescape(each))
		}) {
			return t
		}
	}
	return types.Varchar
}

func holdsAll(t types.Type, spelled []string) bool {
	_, err := partitionValues(spelled, t)
	return err == nil
}

func partitionValues(spelled []string, t types.Type) (_ []value.Value, err error) {
	values := make([]value.Value, len(spelled))
	for i, each := range spelled {
		if isNullPartition(each) {
			values[i] = value.Null(t)
		} else if values[i], err = text.Parse(unescape(each), t); err != nil {
			return nil, err
		}
	}
	return values, nil
}
