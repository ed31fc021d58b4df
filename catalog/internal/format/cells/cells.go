package cells

// Cells is one column of cells, where a cell is the text of one value. Most are stored as offsets into one shared text,
// so the garbage collector has no pointers to scan.
type Cells struct {
	Text   []byte
	Spans  []Span
	Others [][]byte
	Len    int
}

// Span is where a cell lies in the text. If Start is negative, the cell is Others[^Start].
type Span struct{ Start, End int32 }

// Of makes a column of separate cells.
func Of(cells ...[]byte) *Cells { return &Cells{Others: cells, Len: len(cells)} }

// At is a row's cell, which is nil for NULL.
func (c *Cells) At(row int) []byte {
	if uint(row) < uint(len(c.Spans)) {
		span := c.Spans[row]
		if span.Start >= 0 {
			return c.Text[span.Start:span.End]
		}
		row = int(^span.Start)
	}
	return c.Others[row]
}

// Set replaces a cell with one that is not in the text.
func (c *Cells) Set(row int, cell []byte) {
	c.Spans[row], c.Others = Span{Start: ^int32(len(c.Others))}, append(c.Others, cell)
}

func (c *Cells) slice(start, end int) *Cells {
	if len(c.Spans) == 0 {
		return Of(c.Others[start:end]...)
	}
	return &Cells{Text: c.Text, Spans: c.Spans[start:end], Others: c.Others, Len: end - start}
}
