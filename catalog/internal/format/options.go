package format

import (
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/data/widedecimal"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Options reads a statement's options. Each method takes an option's name and then its aliases. The first error is kept
// for Err, which also refuses any option that no method was asked for.
type Options struct {
	named schema.Files
	known []string
	err   error
}

// NewOptions starts reading.
func NewOptions(named schema.Files) *Options { return &Options{named: named} }

// Into is the columns that COPY FROM fills, or nil.
func (o *Options) Into() []types.Field { return o.named.Into }

// TimeZone is the connection's.
func (o *Options) TimeZone() *zone.Zone { return o.named.TimeZone }

// TempDirectory is where temporary files go.
func (o *Options) TempDirectory() string { return o.named.TempDirectory }

// Fail records a mistake.
func (o *Options) Fail(kind sqlerr.Kind, format string, args ...any) {
	if o.err == nil {
		o.err = sqlerr.New(kind, format, args...)
	}
}

// Err is called once every option has been asked for.
func (o *Options) Err(format string) error {
	for _, name := range slices.Sorted(maps.Keys(o.named.Options)) {
		if o.err == nil && !slices.Contains(o.known, name) {
			err := sqlerr.New(sqlerr.Unsupported, "the option %s is not supported here for %s files", name, format)
			err.Hint = "The options are " + strings.Join(slices.Compact(slices.Sorted(slices.Values(o.known))), ", ") + "."
			return err
		}
	}
	return o.err
}

// Value is an option of any type.
func (o *Options) Value(names ...string) (found value.Value, given bool) {
	o.known = append(o.known, names...)
	for _, name := range names {
		if each, ok := o.named.Options[name]; ok {
			if given {
				o.Fail(sqlerr.Usage, "the option %s is given twice, once as %s", names[0], name)
			} else if each.Null {
				o.Fail(sqlerr.Usage, "the option %s cannot be NULL", name)
			}
			found, given = each, true
		}
	}
	return found, given && !found.Null
}

// Has reports whether an option is given.
func (o *Options) Has(names ...string) bool {
	_, given := o.Value(names...)
	return given
}

// String is a text option.
func (o *Options) String(otherwise string, names ...string) string {
	found, given := o.Value(names...)
	if !given {
		return otherwise
	}
	if found.Type.ID != types.VarcharID {
		o.Fail(sqlerr.Usage, "the option %s must be a string, not %s", names[0], text.Format(found))
	}
	return found.Str
}

// Choice is a text option that must be one of a few, in any case. The first is the default.
func (o *Options) Choice(name string, choices ...string) string {
	choice := strings.ToLower(o.String(choices[0], name))
	if !slices.Contains(choices, choice) {
		o.Fail(sqlerr.Usage, "the option %s must be one of %s, not %q", name, strings.Join(choices, ", "), choice)
		return choices[0]
	}
	return choice
}

// Bool is an option that is on or off.
func (o *Options) Bool(otherwise bool, names ...string) bool {
	found, given := o.Value(names...)
	if !given {
		return otherwise
	}
	on, ok := text.ParseBool([]byte(text.Format(found)))
	if !ok {
		o.Fail(sqlerr.Usage, "the option %s must be true or false, not %s", names[0], text.Format(found))
	}
	return on
}

// Int is a whole number from least to greatest.
func (o *Options) Int(otherwise, least, greatest int, name string) int {
	found, given := o.Value(name)
	if !given {
		return otherwise
	}
	number, ok := text.ParseInt([]byte(text.Format(found)))
	if !ok || number < int64(least) || number > int64(greatest) {
		o.Fail(sqlerr.Usage, "the option %s must be a number from %d to %d, not %s", name, least, greatest, text.Format(found))
		return otherwise
	}
	return int(number)
}

// Strings is a string or a list of them.
func (o *Options) Strings(names ...string) []string {
	found, given := o.Value(names...)
	if !given {
		return nil
	}
	if found.Type.ID != types.ListID {
		found.Children = []value.Value{found}
	}
	var all []string
	for _, each := range found.Children {
		if each.Null || each.Type.ID != types.VarcharID {
			o.Fail(sqlerr.Usage, "the option %s must be a string or a list of strings", names[0])
		}
		all = append(all, each.Str)
	}
	return all
}

// WideDecimal is the type that wide_decimal_as names, or Null.
func (o *Options) WideDecimal() types.Type {
	const name = "wide_decimal_as"
	if !o.Has(name) {
		return types.Null
	}
	spelled := o.String("", name)
	t, err := o.named.ParseType(spelled)
	if err != nil || !widedecimal.ReadsAs(t) || t.IsCollated() {
		o.Fail(sqlerr.Usage, "the option %s must be 'VARCHAR', 'DOUBLE' or a DECIMAL such as 'DECIMAL(38, 9)', not %q", name, spelled)
	}
	return t
}

// Columns is {'name': 'TYPE', ...}, or a list of types, which gives fields with no names.
func (o *Options) Columns(names ...string) []types.Field {
	found, given := o.Value(names...)
	if given && !found.Type.IsNested() {
		o.Fail(sqlerr.Usage, "the option %s must look like {'name': 'TYPE'}", names[0])
	}
	var fields []types.Field
	for i, each := range found.Children {
		t, err := o.named.ParseType(each.Str)
		if err != nil {
			o.Fail(sqlerr.Usage, "in the option %s, %q is not a type: %v", names[0], text.Format(each), err)
		}
		fields = append(fields, types.Field{Type: t})
		if found.Type.ID == types.StructID {
			fields[i].Name = found.Type.Fields[i].Name
		}
	}
	return fields
}
