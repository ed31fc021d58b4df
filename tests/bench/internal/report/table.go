package report

import (
	"fmt"
	"slices"
	"strings"
)

// slowInDuckDB would flatter a mean, so the mean is also given without it.
const slowInDuckDB = "window_running"

// Line shows one measurement as it arrives. rival is DuckDB's, if there is one.
func Line(m, rival Measurement) string {
	line := fmt.Sprintf("%-23s %-6s ", m.Query, m.Device)
	if m.Failure != "" {
		return line + "FAILED " + m.Failure
	}
	line += fmt.Sprintf("%7s ms", milliseconds(m.Median()))
	if m.Device != DuckDB && rival.Median() > 0 {
		line += fmt.Sprintf(" %6sx", threeDigits(ratio(rival.Median(), m.Median())))
	}
	if m.Kernels > 0 {
		line += fmt.Sprintf(" plan %s, %d kernels, compile %.0f, %s", milliseconds(m.PlanSeconds), m.Kernels,
			m.CompileSeconds*1000, megabytes(m.PeakDevice))
	}
	if m.Fallback != "" {
		line += " FELL BACK " + m.Fallback
	}
	return line
}

// Summary gives each suite's totals and means, and the ratios that the suite exists to show.
func Summary(measurements []Measurement) string {
	var text strings.Builder
	all := sections(measurements)
	for i, s := range all {
		for _, line := range s.findings(all[:i]) {
			fmt.Fprintf(&text, "%s %s, %s\n", s.suite, s.state, line)
		}
	}
	return text.String()
}

func (s *section) findings(earlier []*section) (lines []string) {
	for _, device := range append([]string{DuckDB}, s.devices...) {
		if s.has(device) {
			lines = append(lines, device+": "+s.totals(device))
		}
	}
	return slices.Concat(lines, s.ratios(earlier), s.databaseRatios(earlier))
}

func (s *section) totals(device string) string {
	sum := s.summarize(device, s.queries)
	text := fmt.Sprintf("%d of %d in %s ms", sum.timed, len(s.queries), milliseconds(sum.total))
	if device != DuckDB && sum.compared > 0 {
		text += fmt.Sprintf("; geometric mean %sx DuckDB's speed", threeDigits(sum.meanSpeed))
		if s.speed(slowInDuckDB, device) > 0 && sum.compared > 1 {
			others := slices.DeleteFunc(slices.Clone(s.queries), func(query string) bool { return query == slowInDuckDB })
			text += fmt.Sprintf(" (%sx without %s)", threeDigits(s.summarize(device, others).meanSpeed), slowInDuckDB)
		}
		text += fmt.Sprintf(", least %sx (%s)", threeDigits(sum.leastSpeed), sum.leastQuery)
	}
	if sum.fellBack > 0 {
		text += fmt.Sprintf("; %d fell back", sum.fellBack)
	}
	if sum.peakHost > 0 {
		text += "; peak host " + megabytes(sum.peakHost)
	}
	if sum.peakDevice > 0 {
		text += ", device " + megabytes(sum.peakDevice)
	}
	failed := slices.DeleteFunc(slices.Clone(s.queries), func(query string) bool { return s.at(query, device).Failure == "" })
	if len(failed) > 0 {
		text += "; FAILED " + strings.Join(failed, " ")
	}
	return text
}

// Markdown gives a table for each suite and state, under the command and the machine.
func Markdown(runs []Results) string {
	var text strings.Builder
	for _, run := range runs {
		fmt.Fprintf(&text, "`%s` on %s: %s.\n\n", run.Command, run.Date, run.Machine)
		all := sections(run.Measurements)
		for i, s := range all {
			fmt.Fprintf(&text, "### %s, %s\n\n%s\n", s.suite, s.state, s.markdownTable())
			for _, line := range s.findings(all[:i]) {
				fmt.Fprintf(&text, "- %s\n", line)
			}
			text.WriteString("\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (s *section) markdownTable() string {
	rival := s.has(DuckDB)
	header, rule := "| Query |", "|---|"
	if rival {
		header, rule = header+" DuckDB, ms |", rule+"--:|"
	}
	for _, device := range s.devices {
		header, rule = header+" "+device+", ms |", rule+"--:|"
		if rival {
			header, rule = header+" Speed |", rule+"--:|"
		}
	}
	lines := []string{header, rule}
	for _, query := range s.queries {
		cells := []string{query}
		if rival {
			cells = append(cells, timeCell(s.at(query, DuckDB)))
		}
		for _, device := range s.devices {
			cells = append(cells, timeCell(s.at(query, device)))
			if rival {
				cells = append(cells, times(s.speed(query, device)))
			}
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

func timeCell(m Measurement) string {
	switch {
	case m.Failure != "":
		return "failed"
	case m.Median() == 0:
		return "-"
	case m.Fallback != "":
		return milliseconds(m.Median()) + " (fell back)"
	}
	return milliseconds(m.Median())
}

func times(factor float64) string {
	if factor == 0 {
		return "-"
	}
	return threeDigits(factor) + "x"
}
