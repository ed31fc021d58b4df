package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/tests/bench/internal/duck"
	"github.com/gsql/gsql/tests/bench/internal/suite"
	"github.com/gsql/gsql/tests/bench/internal/worker"
)

// fillOnce has fill make a folder's contents, unless the folder exists. It appears whole or not at all.
func fillOnce(folder string, fill func(draft string) error) (err error) {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), "draft")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(draft)) }()
	start := time.Now()
	if err := fill(draft); err != nil {
		return fmt.Errorf("making %s: %w", folder, err)
	}
	fmt.Printf("made %s in %.1f s, %.2f GB\n", folder, time.Since(start).Seconds(), float64(folderBytes(draft))/1e9)
	return os.Rename(draft, folder)
}

func folderBytes(folder string) (bytes int64) {
	entries, _ := os.ReadDir(folder) // an unreadable folder fails with a better message when it is loaded
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

func generate(ctx context.Context, data suite.Data, folder string) error {
	return fillOnce(folder, func(draft string) error {
		var from string
		if data.Layout != "" {
			from = filepath.Join(filepath.Dir(folder), data.AsGenerated().Folder())
			if err := generate(ctx, data.AsGenerated(), from); err != nil {
				return err
			}
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.NumCPU())
		for part := range data.Parts() {
			job := worker.Job{Data: data, Folder: draft, Part: part, Format: "parquet", CopyOf: from}
			job.Threads = max(runtime.NumCPU()/data.Parts(), 1)
			group.Go(func() error { return worker.Generate(ctx, job) })
		}
		return group.Wait()
	})
}

func withDuckDB(use func(*duck.DB) error) error {
	db, err := duck.Open()
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

// convertToCSV copies the data to one CSV file for each table.
func convertToCSV(ctx context.Context, data suite.Data, from, to string) error {
	return fillOnce(to, func(draft string) error {
		return worker.Generate(ctx, worker.Job{Options: worker.Options{Threads: runtime.NumCPU()}, Data: data, Folder: draft, CopyOf: from})
	})
}
