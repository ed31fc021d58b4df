// Package doctor reports on the GPU set-up, compiles the ready kernels, and checks that each device gives a known answer.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
)

// Run fails only if a self-check does. A machine with no GPU is in good health: queries run on its CPU.
func Run(ctx context.Context, out io.Writer, nvrtc string, showsProgress bool) (healthy bool) {
	say := func(status, subject, detail string) {
		_, _ = fmt.Fprintf(out, "%-8s%-12s%s\n", status, subject, detail)
	}
	check := func(subject string, options ...gsql.Option) bool {
		started := time.Now()
		if err := selfCheck(ctx, options); err != nil {
			say("FAILED", subject, err.Error())
			return false
		}
		say("ok", subject, fmt.Sprintf("the self-check passed in %v", time.Since(started).Round(time.Millisecond)))
		return true
	}

	say("ok", "host", fmt.Sprintf("%s/%s, %d threads", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0)))
	healthy = check("CPU", gsql.WithDevice(gsql.CPU))
	ready := true
	for _, finding := range engine.Diagnose(nvrtc) {
		if finding.Remedy == "" {
			say("ok", finding.Subject, finding.Detail)
			continue
		}
		ready = false
		say("missing", finding.Subject, finding.Detail)
		say("", "", finding.Remedy)
	}
	if !ready {
		say("note", "GPU", "not ready, so --device auto runs queries on the CPU")
		return healthy
	}
	started, kernels := time.Now(), 0
	err := engine.PrepareGPU(ctx, nvrtc, func(done, total int) {
		if kernels = total; showsProgress {
			drawProgress(out, done, total)
		}
	})
	if err != nil {
		say("FAILED", "kernels", err.Error())
		return false
	}
	say("ok", "kernels", fmt.Sprintf("all %d that depend on no query are compiled, after %v", kernels, time.Since(started).Round(time.Millisecond)))
	return check("GPU", gsql.WithDevice(gsql.GPU), gsql.WithVerify(), gsql.WithNVRTC(nvrtc)) && healthy
}

// drawProgress rewrites a terminal's line, and clears it at the end.
func drawProgress(out io.Writer, done, total int) {
	const width = 40
	line := ""
	if done < total {
		line = fmt.Sprintf("%-8s%-12s[%-*s] %d of %d", "", "kernels", width, strings.Repeat("#", done*width/total), done, total)
	}
	_, _ = fmt.Fprint(out, "\r\x1b[K"+line)
}

// selfCheck takes rows through a filter, an aggregate, a window and a sort, and compares the answer
// with one worked out here.
func selfCheck(ctx context.Context, options []gsql.Option) (err error) {
	const size, groups = 100_000, 7
	e, err := gsql.Open(options...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	rows, err := e.Query(ctx, `
		SELECT sum(sum(i)) OVER (ORDER BY k) FROM (SELECT i, i % $2 AS k FROM range($1) t(i))
		WHERE i % 3 <> 0 GROUP BY k ORDER BY k`, size, groups)
	if err != nil {
		return err
	}
	var want, group int64
	for ; rows.Next(); group++ {
		for i := group; i < size; i += groups {
			if i%3 != 0 {
				want += i
			}
		}
		var got int64
		if err := rows.Scan(&got); err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("row %d is %d, and should be %d", group+1, got, want)
		}
	}
	switch stats := rows.Stats(); {
	case rows.Err() != nil:
		return rows.Err()
	case group != groups:
		return fmt.Errorf("there are %d rows, and should be %d", group, groups)
	case stats.GPUFailure != "":
		return errors.New(stats.GPUFailure)
	case stats.NotVerified != "":
		return errors.New(stats.NotVerified)
	}
	return nil
}
