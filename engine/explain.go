package engine

import (
	"fmt"
	"strings"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/planner"
)

// explain gives a result of one row for each line of the plan.
func (c *Cursor) explain(s *statement.Explain) error {
	rows, fields, err := c.prepare(s.Statement, false, true)
	if err != nil {
		return err
	}
	var lines []string
	if s.Analyze {
		if _, err := c.task.applyOrRetry(s.Statement, rows, fields); err != nil {
			return err
		}
		lines = append(planLines(c.report.Plan, c.report.Profile), reportLines(c.report)...)
	} else {
		lines, c.report = planLines(c.report.Plan, nil), nil
	}

	values := make([]value.Value, len(lines))
	for i, line := range lines {
		values[i] = value.Varchar(line)
	}
	result := &batch.Batch{Rows: len(values), Columns: []*batch.Vector{batch.FromValues(types.Varchar, values)}}
	c.give([]types.Field{{Name: "plan", Type: types.Varchar}}, []*batch.Batch{result})
	return nil
}

func planLines(placed *plan.Query, profile *backend.Profile) []string {
	return strings.Split(strings.TrimRight(planner.Explain(placed, profile), "\n"), "\n")
}

func reportLines(report *backend.Report) (lines []string) {
	if report.GPUFailure != nil {
		lines = append(lines, fmt.Sprintf("Run again on the CPU after the GPU failed: %v", report.GPUFailure))
	}
	if report.Verified {
		lines = append(lines, "Verified against the CPU")
	}
	if report.NotVerified != "" {
		lines = append(lines, "Not verified: "+report.NotVerified)
	}
	return lines
}
