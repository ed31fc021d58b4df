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
	plotLeft    = 190
	plotRight   = chartWidth - 130
	barHeight   = 13
	queryGap    = 5
	panelHeader = 62
)

var deviceColors = map[string]string{"gpu": "#2f8f46", "cpu": "#3b73c4", "auto": "#c9821b", "sim": "#8a63b8"}

type chart struct {
	body strings.Builder
	y    float64
}

// Chart draws, as SVG, each query's speed over DuckDB's on a logarithmic axis, with a panel for each
// suite and state that has both engines' times.
func Chart(runs []Results) (string, error) {
	c := &chart{y: margin}
	for _, run := range runs {
		top := c.y
		for _, s := range sections(run.Measurements) {
			if s.state != Load && s.has(DuckDB) && len(s.devices) > 0 {
				c.panel(s)
			}
		}
		if c.y > top {
			c.text(margin, c.y, `fill="#666"`, run.Machine+", "+run.Date)
			c.y += 2 * margin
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

// decades gives the powers of ten that bound the speeds and 1.
func (s *section) decades() (low, high float64) {
	high = 1
	for _, query := range s.queries {
		for _, device := range s.devices {
			if speed := s.speed(query, device); speed > 0 {
				low, high = min(low, math.Floor(math.Log10(speed))), max(high, math.Ceil(math.Log10(speed)))
			}
		}
	}
	return low, high
}

func (c *chart) panel(s *section) {
	low, high := s.decades()
	x := func(speed float64) float64 { return plotLeft + (math.Log10(speed)-low)/(high-low)*(plotRight-plotLeft) }

	c.text(margin, c.y+12, `font-size="15" font-weight="bold"`, fmt.Sprintf("%s, %s: times DuckDB's speed", s.suite, s.state))
	for i, device := range s.devices {
		left := float64(margin + i*210)
		c.rectangle(left, c.y+23, 10, 10, deviceColors[device])
		sum := s.summarize(device, s.queries)
		c.text(left+15, c.y+32, `fill="#333"`, fmt.Sprintf("%s, geometric mean %s of %d", device, times(sum.meanSpeed), sum.compared))
	}
	c.y += panelHeader
	height := float64(len(s.queries) * (len(s.devices)*barHeight + queryGap))
	for power := low; power <= high; power++ {
		speed, color := math.Pow(10, power), "#ddd"
		if power == 0 {
			color = "#333"
		}
		c.rectangle(x(speed), c.y-4, 1, height+4, color)
		c.text(x(speed), c.y-8, `text-anchor="middle" fill="#666"`, fmt.Sprintf("%gx", speed))
	}
	for _, query := range s.queries {
		c.text(plotLeft-8, c.y+float64(len(s.devices)*barHeight)/2+3, `text-anchor="end"`, query)
		for _, device := range s.devices {
			label, end := timeCell(s.at(query, device)), x(1)
			if speed := s.speed(query, device); speed > 0 {
				c.rectangle(min(x(1), x(speed)), c.y, math.Abs(x(speed)-x(1)), barHeight-2, deviceColors[device])
				label, end = fmt.Sprintf("%s, %s ms", times(speed), milliseconds(s.at(query, device).Median())), max(end, x(speed))
			}
			c.text(end+5, c.y+barHeight-4, `font-size="10" fill="#333"`, label)
			c.y += barHeight
		}
		c.y += queryGap
	}
	c.y += margin
}
