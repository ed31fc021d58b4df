package bind

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

func (e *env) table(node ast.Table) relation {
	if e.spend(node, 2); e.Failed() {
		return standIn()
	}
	switch node := node.(type) {
	case *ast.TableName:
		return e.namedTable(node)
	case *ast.File:
		return e.file(node, e.path(node.Path), node.Alias)
	case *ast.TableFunction:
		return e.tableFunction(node)
	case *ast.Derived:
		return e.aliased(e.computed(e.query(node.Query)), node.Alias, "")
	case *ast.Pivot:
		return e.pivot(node)
	case *ast.Unpivot:
		return e.unpivot(node)
	case *ast.Sample:
		return e.sample(node)
	}
	return e.join(node.(*ast.Join))
}

// place says where CREATE puts something.
func (b *binder) place(name ast.Name, temporary bool) schema.Name {
	place, err := b.context.Catalog.Place(temporary, name.Path()...)
	if err != nil {
		b.at(name).Adopt(err)
	}
	return place
}

// within has names sought first beside something, for its stored text, until leave is called.
func (b *binder) within(name schema.Name) (leave func()) {
	outer := b.context.Catalog
	b.context.Catalog = outer.Within(name)
	return func() { b.context.Catalog = outer }
}

var fileExtensions = []string{".csv", ".tsv", ".txt", ".parquet", ".json", ".jsonl", ".ndjson", ".arrow", ".arrows", ".ipc", ".feather", ".gz", ".zst"}

func (e *env) namedTable(node *ast.TableName) relation {
	name := node.Name.Name
	if found := e.ctes.find(name); found != nil && len(node.Qualifiers) == 0 {
		return e.aliased(e.readCTE(node, found), node.Alias, name)
	}
	if found := e.context.Catalog.Lookup(node.Path()...); found != nil && !e.strays(node.Path(), found) {
		e.refer(node, found.FullName())
		rows := e.catalogued(node, found)
		for i := 0; i < len(rows.columns) && node.Alias.Name.Name == ""; i++ {
			rows.columns[i].origin = found
		}
		return rows
	}
	dotted := strings.Join(slices.Concat(node.Qualifiers, []string{name}), ".")
	if found, ok := findListing(dotted); ok {
		return e.aliased(e.catalogListing(found), node.Alias, name)
	}
	if slices.Contains(fileExtensions, strings.ToLower(path.Ext(dotted))) {
		return e.file(node, dotted, node.Alias)
	}
	if e.context.FindFrame != nil && len(node.Qualifiers) == 0 && !e.Failed() {
		if frame, err := e.context.FindFrame(name); err != nil {
			e.at(node).Adopt(err)
		} else if frame != nil {
			return e.aliased(e.scan(frame), node.Alias, name)
		}
	}
	e.lookup(node.Name) // for its error
	return standIn()
}

func (e *env) catalogued(node *ast.TableName, found *schema.Relation) relation {
	if found.IsView() {
		return e.aliased(e.view(node, found), node.Alias, node.Name.Name)
	}
	scan := e.scan
	if e.readsRowID {
		scan = e.scanWithRowID
	}
	rows := scan(found.Table)
	if len(node.Alias.Columns) > 0 {
		return e.aliased(rows, node.Alias, node.Name.Name)
	}
	// A table's names are unique already.
	for i := range rows.columns {
		rows.columns[i].table = cmp.Or(node.Alias.Name.Name, node.Name.Name)
	}
	return rows
}

// lookup finds a table or a view, or records an error and returns nil.
func (e *env) lookup(name ast.Name) *schema.Relation {
	found := e.context.Catalog.Lookup(name.Path()...)
	if found != nil && e.strays(name.Path(), found) {
		found = nil
	}
	if found == nil {
		e.place(name, false) // for its error, if the schema is what is missing
		names := build.Each(e.context.Catalog.Relations(), func(r *schema.Relation) string { return r.Name })
		for visible := e.ctes; visible != nil; visible = visible.outer {
			names = append(names, visible.name)
		}
		e.at(name).FailHint(scalar.Near(name.Name, names), sqlerr.Name, "table %q does not exist", name.Name)
	}
	return found
}

func (b *binder) scan(source plan.Source) relation {
	fields := source.Schema()
	scan := &plan.Scan{Source: source, Columns: make([]plan.Column, len(fields)), Ordinals: make([]int, len(fields))}
	for i, field := range fields {
		scan.Columns[i], scan.Ordinals[i] = b.ids.New(field.Name, field.Type), i
	}
	return relationOf(scan)
}

func (b *binder) view(site ast.Node, view *schema.Relation) relation {
	rows := standIn()
	if slices.Contains(b.views, view.FullName()) {
		b.at(site).Fail(sqlerr.Name, "view %q is defined in terms of itself", view.Name)
		return rows
	}
	const deepest = 16
	if b.abridges && len(b.views) == deepest {
		return relationOf(&plan.Values{Columns: build.Each(view.Columns, func(c schema.Column) plan.Column { return b.ids.New(c.Name, c.Type) })})
	}
	b.views = append(b.views, view.FullName())
	defer b.within(view.FullName())()
	b.stored(view.Query, site, func(query *ast.Query) {
		b.home = view.FullName()
		rows = b.computed(b.top().query(query))
	})
	b.views = b.views[:len(b.views)-1]
	return rows
}

func (b *binder) file(site ast.Node, name string, alias ast.Alias) relation {
	stem, _, _ := strings.Cut(path.Base(credential.Bare(name)), ".")
	return b.aliased(b.read(site, schema.Files{Paths: []string{name}}), alias, stem)
}

func (b *binder) read(site ast.Node, files schema.Files) relation {
	if b.Failed() {
		return standIn()
	}
	files.TimeZone = b.Zone
	files.ParseType, files.TempDirectory = b.ParseType, b.context.Settings.TempDirectory
	files.Cached, files.Afresh = b.context.Settings.FileCache, b.context.Settings.Verify
	source, err := b.context.Catalog.Read(files)
	if err != nil {
		b.at(site).Adopt(err)
		return standIn()
	}
	return b.scan(source)
}
