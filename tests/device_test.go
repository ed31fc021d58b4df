package tests

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/tests/internal/differ"
)

// device is what the GPU tests run on: the simulator, or a real card if GSQL_TEST_DEVICE is gpu.
var device = map[bool]gsql.Device{false: gsql.Sim, true: gsql.GPU}[os.Getenv("GSQL_TEST_DEVICE") == "gpu"]

var long = flag.Bool("long", device == gsql.GPU, "use the sizes that suit a card")

var tier = flag.String("tier", "fused", "the kernels of the tests that do not try each tier themselves")

// onTier never leaves the tier to timing.
func onTier(name string) gsql.Option { return gsql.WithSetting("gpu_kernels", name) }

// needDevice never skips on a card, where a missing one is a failure.
func needDevice(t testing.TB) {
	t.Helper()
	if device == gsql.Sim {
		needSimulator(t)
	}
}

// scaled picks a size that CI can afford, or a thorough one.
func scaled[T any](quick, thorough T) T {
	if *long {
		return thorough
	}
	return quick
}

// session is an engine that runs statements on the CPU, and queries on one device with no fall-back.
type session struct {
	testing.TB
	*gsql.Engine
	device gsql.Device
	hooks  *hal.Hooks
}

func withHooks(hooks *hal.Hooks) gsql.Option { return gsql.Option(engine.WithHooks(hooks)) }

// mergeFew lets small tables reach the radix sort on a card, as they do on the simulator.
func mergeFew(info *hal.Info) { info.MergedRows = 1024 }

func openSession(t testing.TB, on gsql.Device, hooks *hal.Hooks) *session {
	t.Helper()
	if on != gsql.CPU {
		needDevice(t)
	}
	adjust := hooks.Adjust
	hooks.Adjust = func(info *hal.Info) {
		if mergeFew(info); adjust != nil {
			adjust(info)
		}
	}
	opened, err := gsql.Open(gsql.WithDevice(gsql.CPU), withHooks(hooks), onTier(*tier))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return &session{TB: t, Engine: opened, device: on, hooks: hooks}
}

// onBothDevices runs a check on the CPU and on the device.
func onBothDevices(t *testing.T, check func(*session)) {
	t.Parallel()
	for _, on := range []gsql.Device{gsql.CPU, device} {
		t.Run(string(on), func(t *testing.T) {
			t.Parallel()
			check(openSession(t, on, &hal.Hooks{}))
		})
	}
}

// thorough reports whether the session can afford the larger sizes.
func (s *session) thorough() bool { return *long || s.device == gsql.CPU }

func (s *session) do(format string, args ...any) {
	s.Helper()
	statement := fmt.Sprintf(format, args...)
	if _, err := s.Exec(s.Context(), statement); err != nil {
		s.Fatalf("%.500s: %v", statement, err)
	}
}

func (s *session) onDevice(args ...any) []any {
	return slices.Concat([]any{gsql.WithDevice(s.device), gsql.WithSetting("fallback", fmt.Sprint(s.device == gsql.CPU))}, args)
}

// rows gives each row as a line of a golden file.
func (s *session) rows(query string, args ...any) []string {
	s.Helper()
	answer := differ.Ask(s.Context(), s.Engine, query, s.onDevice(args...)...)
	if answer.Err != nil || answer.DataError != nil {
		s.Fatalf("%.500s: %v", query, []error{answer.Err, answer.DataError})
	}
	return answer.Rows
}

// wrongAnswer starts the message of each failure that is a wrong value, and not an error.
const wrongAnswer = "wrong answer"

func (s *session) expect(query string, want []string, args ...any) {
	s.Helper()
	s.same(fmt.Sprintf("%.500s", query), s.rows(query, args...), want)
}

func (s *session) expectInAnyOrder(query string, want []string, args ...any) {
	s.Helper()
	s.same(fmt.Sprintf("%.500s", query), slices.Sorted(slices.Values(s.rows(query, args...))), slices.Sorted(slices.Values(want)))
}

func (s *session) same(what string, got, want []string) {
	s.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			s.Fatalf("%s to %s\nrow %d is %.400s\nwant     %.400s", wrongAnswer, what, i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		s.Fatalf("%s to %s\n%d rows, want %d", wrongAnswer, what, len(got), len(want))
	}
}

// load makes a table from Go values.
func (s *session) load(name, columns string, count int, row func(i int) []any) {
	s.Helper()
	s.do("CREATE OR REPLACE TABLE %s (%s)", name, columns)
	appender, err := s.Appender(s.Context(), name)
	for i := 0; i < count && err == nil; i++ {
		err = appender.Append(row(i)...)
	}
	if err == nil {
		err = appender.Flush(s.Context())
	}
	if err != nil {
		s.Fatal(err)
	}
}

// tabbed is a row as a line of a golden file.
func tabbed(values ...any) string {
	line := make([]byte, 0, 16*len(values))
	for _, value := range values {
		if value == nil {
			value = "NULL"
		}
		line = fmt.Append(append(line, '\t'), value)
	}
	return string(line[1:])
}
