package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/gsql/gsql/tests/bench/internal/report"
)

// writeReport prints earlier runs' results as Markdown, and may draw them.
func writeReport(args []string) error {
	flags := flag.NewFlagSet("bench report", flag.ExitOnError)
	svg := flags.String("svg", "", "`file` to draw the chart in")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		fmt.Fprint(os.Stderr, usage)
		flags.PrintDefaults()
		return flag.ErrHelp
	}
	runs := make([]report.Results, flags.NArg())
	for i, path := range flags.Args() {
		encoded, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(encoded, &runs[i]); err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
	}
	fmt.Print(report.Markdown(runs))
	if *svg == "" {
		return nil
	}
	chart, err := report.Chart(runs)
	if err != nil {
		return err
	}
	return replaceFile(*svg, []byte(chart))
}
