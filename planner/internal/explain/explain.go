// Package explain prints a plan as a tree, one operator a line.
package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/planner/internal/tree"
)

// Text describes a placed query. With a profile, it adds what each operator did.
func Text(q *plan.Query, profile *backend.Profile) string {
	p := newPrinter(q)
	p.placed, p.profile = true, profile
	if q.Root.About().Reason != "" && everywhere(q, q.Root.About().Reason) {
		p.commonReason = q.Root.About().Reason
	}
	if profile != nil {
		q.Walk(func(node plan.Node) { p.totalNanos += profile.Of(node).Nanos.Load() })
	}
	p.query(q)
	if p.commonReason != "" {
		p.lines = append(p.lines, "All on the CPU: "+p.commonReason)
	}
	if profile != nil {
		p.totals()
	}
	return strings.Join(p.lines, "\n")
}

// Shape describes only the operators, without devices or estimates.
func Shape(q *plan.Query) string {
	p := newPrinter(q)
	p.query(q)
	return strings.Join(p.lines, "\n")
}

func everywhere(q *plan.Query, reason string) bool {
	same := true
	q.Walk(func(node plan.Node) { same = same && node.About().Reason == reason })
	return same
}

type printer struct {
	names
	lines        []string
	placed       bool
	commonReason string
	profile      *backend.Profile
	totalNanos   int64
}

func newPrinter(q *plan.Query) *printer { return &printer{names: nameColumns(q)} }

func (p *printer) query(q *plan.Query) {
	p.node(q.Root, "", "")
	for _, cte := range q.CTEs {
		p.lines = append(p.lines, "CTE "+cte.Name)
		p.node(cte.Root, "└─ ", "   ")
	}
}

func (p *printer) node(node plan.Node, first, rest string) {
	line := strings.TrimSpace(tree.Name(node) + " " + p.describe(node))
	inputs := node.Inputs()
	if p.placed {
		line = "[" + deviceName(node.About().Device) + "] " + line + "  (" + strings.Join(p.figures(node), ", ") + ")"
	}
	p.lines = append(p.lines, first+line)
	margin := rest + "   "
	if len(inputs) > 0 {
		margin = rest + "│  "
	}
	if reason := node.About().Reason; p.placed && reason != p.commonReason && reason != "" {
		p.lines = append(p.lines, margin+"on the CPU: "+reason)
	}
	if p.profile != nil {
		if note := p.profile.Of(node).Note.Load(); note != nil {
			p.lines = append(p.lines, margin+"note: "+*note)
		}
	}
	for i, input := range inputs {
		if i < len(inputs)-1 {
			p.node(*input, rest+"├─ ", rest+"│  ")
		} else {
			p.node(*input, rest+"└─ ", rest+"   ")
		}
	}
}

func deviceName(device plan.Device) string {
	if device == plan.GPU {
		return "GPU"
	}
	return "CPU"
}

func (p *printer) figures(node plan.Node) []string {
	estimate := fmt.Sprintf("~%.0f", node.About().Rows)
	if p.profile == nil {
		return []string{estimate + " rows"}
	}
	did := p.profile.Of(node)
	rows, nanos := did.Rows.Load(), did.Nanos.Load()
	figures := []string{fmt.Sprintf("rows %d, expected %s", rows, estimate)}
	if !did.Fused.Load() {
		figures = append(figures, fmt.Sprintf("%s, %d%%", duration(nanos), 100*nanos/max(1, p.totalNanos)))
	} else if rows > 0 {
		figures = append(figures, "fused")
	} else {
		figures = []string{estimate + " rows", "fused"} // rows inside a kernel need not be counted
	}
	if tier := did.Ran(); tier != "" {
		figures = append(figures, tier+" tier")
	}
	if compile := did.CompileNanos.Load(); compile > 0 {
		figures = append(figures, "compile "+duration(compile))
	}
	if moved := did.MovedBytes.Load(); moved > 0 {
		figures = append(figures, "moved "+size(moved))
	}
	if spilled := did.SpilledBytes.Load(); spilled > 0 {
		figures = append(figures, "spilled "+size(spilled))
	}
	return figures
}

func (p *printer) totals() {
	run := p.profile
	line := "Operator time " + duration(p.totalNanos)
	if run.Launches.Load()+run.Uploaded.Load()+run.Downloaded.Load() > 0 {
		line += fmt.Sprintf(", compile %s, %d kernel launches, uploaded %s, downloaded %s, peak device memory %s",
			duration(run.CompileNanos.Load()), run.Launches.Load(), size(run.Uploaded.Load()),
			size(run.Downloaded.Load()), size(run.PeakDeviceSize.Load()))
	}
	if tier := run.Ran(); tier != "" {
		line += ", " + tier + " tier"
	}
	p.lines = append(p.lines, line)
}

func duration(nanos int64) string {
	return fmt.Sprintf("%.3f ms", float64(nanos)/float64(time.Millisecond))
}

func size(bytes int64) string {
	scaled, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB"}
	for scaled >= 1024 && len(units) > 1 {
		scaled, units = scaled/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %s", scaled, units[0])
}
