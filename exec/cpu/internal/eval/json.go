package eval

import (
	"errors"
	"maps"

	"github.com/gsql/gsql/internal/data/jsondoc"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

func init() {
	maps.Copy(kernels, map[*function.Function]kernel{
		function.JSONContains:   jsonContains,
		function.JSONStructure:  rewriteJSON(jsondoc.AppendStructure),
		function.JSONCompact:    rewriteJSON(jsondoc.AppendCompact),
		function.JSONNormalize:  rewriteJSON(jsondoc.AppendSorted),
		function.JSONStripNulls: rewriteJSON(jsondoc.AppendWithoutNulls),
		function.JSONQuote:      transform(jsondoc.AppendString),
		function.JSONPretty:     jsonPretty,

		function.JSONMergePatch:     combineJSON(func(dst []byte, v, patch jsondoc.Value) []byte { return jsondoc.AppendMerged(dst, v, patch, false) }),
		function.JSONDeepMerge:      combineJSON(func(dst []byte, v, patch jsondoc.Value) []byte { return jsondoc.AppendMerged(dst, v, patch, true) }),
		function.JSONMergePatchDiff: combineJSON(jsondoc.AppendDifference),

		function.JSONTransform:       jsonTransform(expr.TryCast),
		function.JSONTransformStrict: jsonTransform(expr.Cast),
	})
	for f, run := range map[*function.Function]func(*pathCall){
		function.JSONExtract:       (*pathCall).extract,
		function.JSONExtractString: (*pathCall).extractString,
		function.JSONExtractAll:    (*pathCall).extractAll,
		function.JSONType:          (*pathCall).typeName,
		function.JSONKeys:          (*pathCall).keys,
		function.JSONArrayLength:   (*pathCall).arrayLength,
		function.JSONNodes:         (*pathCall).nodes,
		function.JSONSet:           func(p *pathCall) { p.edit(jsondoc.Insert | jsondoc.Replace) },
		function.JSONInsert:        func(p *pathCall) { p.edit(jsondoc.Insert) },
		function.JSONReplace:       func(p *pathCall) { p.edit(jsondoc.Replace) },
		function.JSONRemove:        func(p *pathCall) { p.edit(jsondoc.Remove) },
	} {
		cachingKernels[f] = func() kernel { return withPaths(run) }
	}
}

func rewriteJSON(write func([]byte, jsondoc.Value) []byte) kernel {
	return transform(func(dst, document []byte) []byte { return write(dst, jsondoc.Root(document)) })
}

func combineJSON(write func(dst []byte, a, b jsondoc.Value) []byte) kernel {
	return func(c *call) {
		a, b := c.textArg(0), c.textArg(1)
		c.writeStrings(func(dst []byte, row int32) []byte {
			return write(dst, jsondoc.Root(a.at(row)), jsondoc.Root(b.at(row)))
		})
	}
}

func jsonPretty(c *call) {
	documents := c.textArg(0)
	c.writeStrings(func(dst []byte, row int32) []byte { return jsondoc.AppendPretty(dst, documents.at(row), c.roomFor) })
}

func jsonContains(c *call) {
	documents, parts, out, goOn := c.textArg(0), c.textArg(1), c.outBools(), c.poller()
	for _, row := range c.live() {
		out[row] = flag(goOn() && jsondoc.Contains(jsondoc.Root(documents.at(row)), jsondoc.Root(parts.at(row)), goOn))
	}
}

// poller tells a search, whose steps are short but may be very many, whether to go on.
func (w *workspace) poller() func() bool {
	steps := 0
	return func() bool {
		steps++
		return !w.stopsAt(steps)
	}
}

// writeDocuments is writeStrings for JSON that may nest more deeply than its operands. Writing nothing gives NULL.
func (c *call) writeDocuments(write func(dst []byte, row int32) []byte) {
	c.writeStrings(func(dst []byte, row int32) []byte {
		start := len(dst)
		if dst = write(dst, row); len(dst) == start {
			c.setNull(int(row))
		} else if len(dst)-start > 2*jsondoc.MaxDepth && c.err == nil {
			if err := jsondoc.Validate(dst[start:]); err != nil {
				c.fail(int(row), err.Error())
			}
		}
		return dst
	})
}

// pathCall is a call whose first operands are a document and a path. It keeps the paths that it has lately read.
type pathCall struct {
	*call
	documents, paths *texts

	known    map[string]jsondoc.Path
	lastText string
	last     jsondoc.Path
}

func withPaths(run func(*pathCall)) kernel {
	p := &pathCall{known: map[string]jsondoc.Path{}}
	return func(c *call) {
		p.call, p.documents, p.paths = c, c.textArg(0), c.textArg(1)
		run(p)
	}
}

// operands gives a nil document if the row fails.
func (p *pathCall) operands(row int32) (jsondoc.Value, jsondoc.Path) {
	const mostKnown = 256
	if text := p.paths.at(row); string(text) != p.lastText || len(p.known) == 0 {
		path, found := p.known[string(text)]
		if !found {
			var err error
			if path, err = jsondoc.ParsePath(string(text)); err == nil && path.HasWildcard() && !p.source.Is(function.JSONExtractAll) {
				err = errors.New("a JSON path cannot have a wildcard here")
			}
			if err != nil {
				p.fail(int(row), err.Error())
				return nil, nil
			}
			if len(p.known) == mostKnown {
				clear(p.known)
			}
			p.known[string(text)] = path
		}
		p.lastText, p.last = string(text), path
	}
	return jsondoc.Root(p.documents.at(row)), p.last
}

// find makes the row NULL if its path leads to nothing.
func (p *pathCall) find(row int32) jsondoc.Value {
	document, path := p.operands(row)
	found := path.Find(document)
	if len(found) == 0 {
		p.setNull(int(row))
	}
	return found
}

func (p *pathCall) extract() {
	p.writeStrings(func(dst []byte, row int32) []byte { return jsondoc.AppendCompact(dst, p.find(row)) })
}

func (p *pathCall) extractString() {
	p.writeStrings(func(dst []byte, row int32) []byte {
		found := p.find(row)
		if found.IsNull() {
			p.setNull(int(row))
			return dst
		}
		return jsondoc.AppendText(dst, found)
	})
}

func (p *pathCall) typeName() {
	p.writeStrings(func(dst []byte, row int32) []byte { return append(dst, p.find(row).Type()...) })
}

func (p *pathCall) arrayLength() {
	out := p.outInts()
	for i, row := range p.live() {
		if out[row] = int64(p.find(row).Len()); p.stopsAt(i) {
			return
		}
	}
}

func (p *pathCall) keys() {
	p.writeStringLists(func(add func([]byte), row int32) {
		if found := p.find(row); found.IsObject() {
			for key := range found.Children() {
				add(key.Text())
			}
		}
	})
}

func (p *pathCall) extractAll() {
	var compact []byte
	goOn := p.poller()
	p.writeStringLists(func(add func([]byte), row int32) {
		document, path := p.operands(row)
		path.Each(document, func(found jsondoc.Value) bool {
			compact = jsondoc.AppendCompact(compact[:0], found)
			add(compact)
			return p.err == nil
		}, goOn)
	})
}

func (p *pathCall) edit(edit jsondoc.Edit) {
	given := p.textArg(len(p.args) - 1)
	p.writeDocuments(func(dst []byte, row int32) []byte {
		document, path := p.operands(row)
		return jsondoc.AppendEdited(dst, document, path, edit, jsondoc.Root(given.at(row)))
	})
}

func (p *pathCall) nodes() {
	offsets, deep := zeroed[int64](p.workspace, p.rows+1), p.intArg(2)
	made := p.newTextColumns(types.Varchar, types.JSON, types.Varchar, types.Varchar)
	var ids, parents, ordinals []int64
	var compact []byte
	for row := 0; row < p.rows && !p.stopsAt(row); row++ {
		if !p.out.IsNull(row) {
			document, path := p.operands(int32(row))
			jsondoc.Walk(document, path, deep[row] != 0, func(n jsondoc.Node) bool {
				compact = jsondoc.AppendCompact(compact[:0], n.Value)
				for i, text := range [...][]byte{n.Key, compact, n.Path, n.ParentPath} {
					made[i].add(text)
				}
				ids, parents = append(ids, int64(n.ID)), append(parents, int64(n.Parent))
				ordinals = append(ordinals, int64(len(ordinals))-offsets[row])
				return p.err == nil
			})
		}
		offsets[row+1] = int64(len(ids))
	}
	if p.err == nil {
		p.setRecords(offsets, made[0].vector(), made[1].vector(), bigInts(ids), bigInts(parents), made[2].vector(), made[3].vector(), bigInts(ordinals))
	}
}
