package report

import (
	"math"
	"slices"
	"strings"
)

// section is the measurements of one suite in one state.
type section struct {
	suite            string
	state            State
	queries, devices []string // devices leaves out DuckDB
	cells            map[[2]string]Measurement
}

// sections groups measurements in the order of their first appearance. Of two for one cell, the later counts.
func sections(measurements []Measurement) (all []*section) {
	for _, m := range measurements {
		i := slices.IndexFunc(all, func(s *section) bool { return s.suite == m.Suite && s.state == m.State })
		if i < 0 {
			i, all = len(all), append(all, &section{suite: m.Suite, state: m.State, cells: map[[2]string]Measurement{}})
		}
		s := all[i]
		s.cells[[2]string{m.Query, m.Device}] = m
		if !slices.Contains(s.queries, m.Query) {
			s.queries = append(s.queries, m.Query)
		}
		if m.Device != DuckDB && !slices.Contains(s.devices, m.Device) {
			s.devices = append(s.devices, m.Device)
		}
	}
	return all
}

func (s *section) kind() string {
	kind, _, _ := strings.Cut(s.suite, ":")
	return kind
}

func (s *section) at(query, device string) Measurement { return s.cells[[2]string{query, device}] }

func (s *section) has(device string) bool {
	return slices.ContainsFunc(s.queries, func(query string) bool { return s.at(query, device).Device != "" })
}

// ratio is a over b, or 0 if either is missing.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// speed is how many times faster than DuckDB the device was, or 0 if either has no time.
func (s *section) speed(query, device string) float64 {
	return ratio(s.at(query, DuckDB).Median(), s.at(query, device).Median())
}

type summary struct {
	timed, compared, fellBack int
	total                     float64
	meanSpeed, leastSpeed     float64
	leastQuery                string
	peakHost, peakDevice      int64
}

func (s *section) summarize(device string, queries []string) (sum summary) {
	var logs float64
	for _, query := range queries {
		m := s.at(query, device)
		sum.peakHost, sum.peakDevice = max(sum.peakHost, m.PeakHost), max(sum.peakDevice, m.PeakDevice)
		if m.Median() == 0 {
			continue
		}
		sum.timed++
		sum.total += m.Median()
		if m.Fallback != "" {
			sum.fellBack++
		}
		if speed := s.speed(query, device); speed > 0 {
			sum.compared++
			logs += math.Log(speed)
			if sum.leastQuery == "" || speed < sum.leastSpeed {
				sum.leastSpeed, sum.leastQuery = speed, query
			}
		}
	}
	sum.meanSpeed = math.Exp(ratio(logs, float64(sum.compared)))
	return sum
}
