package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/tests/bench/internal/report"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/internal/large"
)

// spillCommand is the argument that makes the program run one spillJob.
const spillCommand = "spill-worker"

type spillJob struct {
	Query, Folder string
	Limit         int64
	Threads       int
}

func (s *session) scratchFolder(chosen suite.Suite) (string, error) {
	if err := os.MkdirAll(s.data, 0o755); err != nil {
		return "", err
	}
	return os.MkdirTemp(s.data, chosen.Kind)
}

// runSpill gives each query a process of its own, whose peak is therefore that query's. The data is a file or a stored table.
func (s *session) runSpill(ctx context.Context, chosen suite.Suite) error {
	s.heading(chosen.Name())
	folder, err := s.scratchFolder(chosen)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	limit, names, state := int64(chosen.Data.Size), large.SpillQueries, report.Parquet
	if chosen.Kind == suite.Outsize {
		names, state = large.StoredSteps, "stored"
	} else if err := large.WriteSpillInput(ctx, folder, limit); err != nil {
		return err
	}
	for _, name := range names {
		m := report.Measurement{Suite: chosen.Name(), State: state, Query: name, Device: "cpu"}
		result, err := spillInChild(ctx, spillJob{name, folder, limit, s.Threads})
		if err != nil {
			m.Failure = err.Error()
		} else {
			m.Seconds, m.PeakHost = []float64{result.Seconds}, result.Peak
		}
		if s.record(m); err == nil {
			fmt.Printf("  %d MB resident at most under a limit of %d MB; %d MB spilled\n", result.Peak/1e6, limit/1e6, result.Spilled/1e6)
		}
	}
	return nil
}

func spillInChild(ctx context.Context, job spillJob) (result large.SpillResult, err error) {
	self, err := os.Executable()
	if err != nil {
		return result, err
	}
	encoded, err := json.Marshal(job)
	if err != nil {
		return result, err
	}
	output, err := exec.CommandContext(ctx, self, spillCommand, string(encoded)).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		return result, errors.New(strings.TrimSpace(string(failed.Stderr)))
	} else if err != nil {
		return result, err
	}
	return result, json.Unmarshal(output, &result)
}

func serveSpill(encoded string) error {
	var job spillJob
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return err
	}
	run := large.Spill
	if slices.Contains(large.StoredSteps, job.Query) {
		run = large.Stored
	}
	result, err := run(context.Background(), job.Query, job.Folder, job.Limit, job.Threads)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

// runHuge runs each query once on each device, so a time includes any upload and compilation.
func (s *session) runHuge(ctx context.Context, chosen suite.Suite, data large.Data) (err error) {
	s.heading(chosen.Name())
	options := []gsql.Option{gsql.WithThreads(s.Threads)}
	for _, setting := range s.Settings {
		options = append(options, gsql.WithSetting(setting[0], setting[1]))
	}
	engine, err := gsql.Open(options...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if _, err := engine.Exec(ctx, data.Create, gsql.WithDevice(gsql.CPU)); err != nil {
		return err
	}
	for _, device := range s.devices {
		options := []any{gsql.WithDevice(gsql.Device(device))}
		if device == "gpu" || device == "sim" {
			options = append(options, gsql.WithoutFallback())
		}
		for _, q := range data.Queries {
			limited, cancel := context.WithTimeout(ctx, s.Limit)
			stats, err := q.Run(limited, engine, options...)
			cancel()
			m := report.Measurement{
				Suite: chosen.Name(), State: report.First, Query: q.Name, Device: device, Ran: stats.Devices, Kernels: stats.Kernels,
				PlanSeconds: stats.PlanTime.Seconds(), CompileSeconds: stats.CompileTime.Seconds(), PeakDevice: stats.PeakGPUMemory,
			}
			if err != nil {
				m.Failure = err.Error()
			} else {
				m.Seconds = []float64{stats.Elapsed.Seconds()}
			}
			s.record(m)
		}
	}
	return nil
}
