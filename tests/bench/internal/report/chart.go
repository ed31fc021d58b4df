package report

import (
	"errors"
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's layout, in pixels.
const (
	chartWidth  = 860
	margin      = 16
	plotLeft    = 280
	plotRight   = chartWidth - 130
	barHeight   = 16
	rowGap      = 8
	panelHeader = 62
)

var deviceColors = map[string]string{"gpu": "#2f8f46", "cpu": "#3b73c4", "auto": "#c9821b", "sim": "#8a63b8"}

// situations name the states by what a user does, in the order of the chart's rows.
var situations = []struct {
	state State
	name  string
}{
	{Cold, "Parquet, a process each, no kernel cache"},
	{Process, "Parquet, a process for each query"},
	{Uncached, "Files, read or written once"},
	{FirstParquet, "Parquet, each query once"},
	{Parquet, "Parquet, run again with no file cache"},
	{Cached, "Parquet, run again"},
	{Database, "A stored database, each query once"},
	{DatabaseAgain, "A stored database, run again"},
	{First, "Loaded tables, each query once"},
	{Warm, "Loaded tables, run again"},
}

// row is a section that has both engines' times.
type row struct {
	*section
	name string
}

type chart struct {
	body strings.Builder
	y    float64
}

// Chart draws, as SVG, gsql's mean speed over DuckDB's on a logarithmic axis, with a panel for each suite of each run
// and a row for each state.
func Chart(runs []Results) (string, error) {
	c := &chart{y: margin}
	for _, run := range runs {
		all, drawn := sections(run.Measurements), map[string]bool{}
		for _, s := range all {
			if rows := rowsOf(all, s.suite); len(rows) > 0 && !drawn[s.suite] {
				drawn[s.suite] = true
				c.panel(s.suite+": "+run.Machine, rows)
			}
		}
	}
	if c.body.Len() == 0 {
		return "", errors.New("the results have no times of both gsql and DuckDB to draw")
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %.0[2]f" width="%[1]d" role="img" font-family="sans-serif" font-size="11">
<title>gsql's speed over DuckDB's</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%[3]s</svg>
`, chartWidth, c.y, c.body.String()), nil
}

func (c *chart) text(x, y float64, attributes, text string) {
	fmt.Fprintf(&c.body, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}

func (c *chart) rectangle(x, y, width, height float64, color string) {
	fmt.Fprintf(&c.body, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, color)
}

func rowsOf(all []*section, suite string) (rows []row) {
	for _, situation := range situations {
		for _, s := range all {
			if s.suite == suite && s.state == situation.state && s.has(DuckDB) && len(s.devices) > 0 {
				rows = append(rows, row{s, situation.name})
			}
		}
	}
	return rows
}

// decades gives the powers of ten that bound the mean speeds, 1 and 100.
func decades(rows []row) (low, high float64) {
	high = 2
	for _, r := range rows {
		for _, device := range r.devices {
			power := math.Log10(r.summarize(device, r.queries).meanSpeed)
			low, high = min(low, math.Floor(power)), max(high, math.Ceil(power))
		}
	}
	return low, high
}

func (c *chart) panel(title string, rows []row) {
	low, high := decades(rows)
	x := func(speed float64) float64 { return plotLeft + (math.Log10(speed)-low)/(high-low)*(plotRight-plotLeft) }

	c.text(margin, c.y+12, `font-size="14" font-weight="bold"`, title)
	c.text(margin, c.y+32, `fill="#666"`, "Times DuckDB's speed, as the geometric mean over the queries")
	c.y += panelHeader
	height := 0.0
	for _, r := range rows {
		height += float64(len(r.devices)*barHeight + rowGap)
	}
	for power := low; power <= high; power++ {
		speed, color := math.Pow(10, power), "#ddd"
		if power == 0 {
			color = "#333"
		}
		c.rectangle(x(speed), c.y-4, 1, height+4, color)
		c.text(x(speed), c.y-8, `text-anchor="middle" fill="#666"`, fmt.Sprintf("%gx", speed))
	}
	for _, r := range rows {
		c.text(plotLeft-8, c.y+float64(len(r.devices)*barHeight)/2+3, `text-anchor="end"`, r.name)
		for _, device := range r.devices {
			sum := r.summarize(device, r.queries)
			label := fmt.Sprintf("%s %s, slowest %s", device, times(sum.meanSpeed), times(sum.leastSpeed))
			if sum.compared == 0 {
				label = device + " failed"
			} else if sum.compared < len(r.queries) {
				label += fmt.Sprintf(", %d failed", len(r.queries)-sum.compared)
			}
			c.rectangle(min(x(1), x(sum.meanSpeed)), c.y, math.Abs(x(sum.meanSpeed)-x(1)), barHeight-2, deviceColors[device])
			c.text(max(x(1), x(sum.meanSpeed))+5, c.y+barHeight-5, `fill="#333"`, label)
			c.y += barHeight
		}
		c.y += rowGap
	}
	c.y += margin
}
