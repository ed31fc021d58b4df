// Package baseline times whole programs: NVIDIA CUB's primitives, and the start of the gsql shell.
package baseline

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gsql/gsql/tests/bench/internal/report"
)

//go:embed cub.cu
var cubSource []byte

// CUB builds cub.cu with the nvcc on the path, and runs it.
func CUB(ctx context.Context, rows int) (measurements []report.Measurement, err error) {
	folder, err := os.MkdirTemp("", "gsql-cub")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	source, program := filepath.Join(folder, "cub.cu"), filepath.Join(folder, "cub")
	if err := os.WriteFile(source, cubSource, 0o600); err != nil {
		return nil, err
	}
	if _, err := output(ctx, "nvcc", "-O3", "-std=c++17", "-arch=native", "-o", program, source); err != nil {
		return nil, err
	}
	text, err := output(ctx, program, strconv.Itoa(rows))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(text) {
		var name string
		var seconds float64
		if _, err := fmt.Sscan(line, &name, &seconds); err != nil {
			return nil, fmt.Errorf("reading %q: %w", line, err)
		}
		if len(measurements) == 0 || measurements[len(measurements)-1].Query != name {
			measurements = append(measurements, report.Measurement{State: report.Warm, Query: name, Device: "cub"})
		}
		last := &measurements[len(measurements)-1]
		last.Seconds = append(last.Seconds, seconds)
	}
	return measurements, nil
}

// Startup times gsql -c 'select 1', from the start of the process to its end.
func Startup(ctx context.Context, shell string, runs int) ([]report.Measurement, error) {
	m := report.Measurement{State: report.First, Query: "select_1", Device: "auto"}
	for range runs {
		start := time.Now()
		text, err := output(ctx, shell, "--format", "csv", "-c", "select 1")
		m.Seconds = append(m.Seconds, time.Since(start).Seconds())
		if err != nil {
			return nil, err
		}
		if !strings.HasSuffix("\n"+text, "\n1\n") {
			return nil, fmt.Errorf("select 1 printed %q", text)
		}
	}
	return []report.Measurement{m}, nil
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("running %s: %w", program, err)
	}
	return string(text), nil
}
