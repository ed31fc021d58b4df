package verify

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gsql/gsql/exec/internal/compare"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/rowformat"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// maxSubtreeBytes bounds what is collected of an operator that a LIMIT above would have stopped early.
const maxSubtreeBytes = 1 << 30

// locate descends from a node whose output differs to one whose inputs do not.
func (c Check) locate(node plan.Node, difference string) error {
	if transfer, ok := node.(*plan.Transfer); ok && transfer.Device == plan.CPU {
		return c.locate(transfer.Input, difference)
	}
	for _, input := range sources(node) {
		if found := c.retry(input); found != "" {
			return c.locate(input, found)
		}
	}
	err := sqlerr.New(sqlerr.Mismatch, "verification failed at operator %s: %s", reflect.TypeOf(node).Elem().Name(), difference)
	err.Hint = "This is a bug in gsql or a fault in the GPU. Please report it, and meanwhile SET device = 'cpu'."
	return err
}

// retry runs one subtree on its own. One that cannot be compared counts as agreeing.
func (c Check) retry(node plan.Node) string {
	// Each device skips its own share of what a scan's hints rule out.
	if scan, ok := node.(*plan.Scan); ok && len(scan.Hints) > 0 || !touchesGPU(node) {
		return ""
	}
	// And each numbers its own share of the rows that are at no quantile.
	if window, ok := node.(*plan.Window); ok && slices.ContainsFunc(window.Calls, func(c plan.WindowCall) bool { return c.Quantiles != nil }) {
		return ""
	}
	onHost := node
	if info := *node.About(); info.Device == plan.GPU {
		info.Device = plan.CPU
		onHost = &plan.Transfer{Info: info, Input: node}
	}
	got := c.collect(onHost, &backend.Profile{}, maxSubtreeBytes)
	defer batch.ReleaseAll(got.batches)
	rules := compare.Rules{Ordered: hasOrder(node)}
	// Only the result says which columns are approximate, so below it any column may be.
	if slices.Contains(c.Placed.Approximate, true) {
		for _, column := range node.Output() {
			rules.Approximate = append(rules.Approximate, column.Type.IsFloat() || column.Type.IsNested())
		}
	}
	difference, _ := c.compareWithTwin(node, got, rules, maxSubtreeBytes)
	return difference
}

// sources lists the inputs of a node that can run on their own.
func sources(node plan.Node) (inputs []plan.Node) {
	switch node := node.(type) {
	case *plan.CTEScan:
		return []plan.Node{node.CTE.Root}
	case *plan.Recursive:
		return []plan.Node{node.Seed}
	}
	for _, input := range node.Inputs() {
		inputs = append(inputs, *input)
	}
	return inputs
}

func touchesGPU(node plan.Node) bool {
	return node.About().Device == plan.GPU || slices.ContainsFunc(sources(node), touchesGPU)
}

func hasOrder(node plan.Node) bool {
	if node.About().AnyOrder {
		return false
	}
	switch node := node.(type) {
	case *plan.Aggregate, *plan.Join, *plan.Recursive:
		return false
	case *plan.Sort:
		if len(node.TieBreak) > 0 || len(node.Keys) >= len(node.Output()) {
			return true
		}
	}
	return !slices.ContainsFunc(sources(node), func(input plan.Node) bool { return !hasOrder(input) })
}

func describe(layout *rowformat.Layout, names []string, d *compare.Difference, gotRows, wantRows int) string {
	counts := ""
	if gotRows != wantRows {
		counts = fmt.Sprintf("the GPU gave %d rows and the CPU %d; ", gotRows, wantRows)
	}
	switch {
	case d.Got == nil:
		return fmt.Sprintf("%sonly the CPU has its row %d, %s", counts, d.Row+1, showRow(layout, d.Want))
	case d.Want == nil:
		return fmt.Sprintf("%sonly the GPU has its row %d, %s", counts, d.Row+1, showRow(layout, d.Got))
	case d.Column < 0:
		return fmt.Sprintf("%srow %d has the same values in other bytes: the GPU gave %.64x and the CPU %.64x", counts, d.Row+1, d.Got, d.Want)
	}
	got, want := showValue(layout, d.Got, d.Column), showValue(layout, d.Want, d.Column)
	if got == want {
		gotBytes, _ := compare.Stored(layout, d.Got, d.Column)
		wantBytes, _ := compare.Stored(layout, d.Want, d.Column)
		got, want = fmt.Sprintf("%s (bytes %.64x)", got, gotBytes), fmt.Sprintf("%s (bytes %.64x)", want, wantBytes)
	}
	return fmt.Sprintf("%srow %d, column %d (%s): the GPU gave %s and the CPU %s", counts, d.Row+1, d.Column+1, names[d.Column], got, want)
}

func showRow(layout *rowformat.Layout, row []byte) string {
	values := make([]string, len(layout.Fields))
	for column := range values {
		values[column] = showValue(layout, row, column)
	}
	return "(" + strings.Join(values, ", ") + ")"
}

func showValue(layout *rowformat.Layout, row []byte, column int) string {
	if _, ok := compare.Stored(layout, row, column); !ok {
		return "a damaged row"
	}
	v := layout.Value(row, column)
	if v.Null {
		return "NULL"
	}
	shown := fmt.Sprintf("%.200s", text.Format(v))
	if v.Type.ID == types.VarcharID {
		return lexer.QuoteString(shown)
	}
	return shown
}
