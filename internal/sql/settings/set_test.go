package settings

import (
	"testing"

	"github.com/gsql/gsql/internal/sql/sqlerr"
)

func TestSetAndReset(t *testing.T) {
	got := Default()
	for name, text := range map[string]string{
		"device": "SIM", "fallback": "off", "verify": "true", "file_cache": "off", "threads": "3", "batch_rows": "100", "memory_limit": "1.5 GB",
		"gpu_memory_limit": "2GiB", "temp_directory": "spill", "signed_zero": "equal", "gpu_kernels": "Ready",
	} {
		if err := got.Set(name, text); err != nil {
			t.Fatal(err)
		}
	}
	want := Settings{
		Device: Sim, Kernels: ReadyTier, Verify: true, Threads: 3, BatchRows: 100, MemoryLimit: 1_500_000_000, GPUMemoryLimit: CardLimit{Bytes: 2 << 30},
		TempDirectory: "spill", ZerosEqual: true,
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for _, name := range Names() {
		if err := got.Reset(name, Default()); err != nil {
			t.Fatal(err)
		}
	}
	if got != Default() {
		t.Errorf("after RESET: %+v", got)
	}
}

func TestBadValuesChangeNothing(t *testing.T) {
	for _, c := range [][2]string{
		{"device", "tpu"}, {"verify", "maybe"}, {"threads", "0"}, {"threads", "1.5"}, {"batch_rows", "-1"}, {"memory_limit", "0"},
		{"memory_limit", "101%"}, {"memory_limit", "nan"}, {"memory_limit", "1e30"}, {"gpu_memory_limit", "-1GB"},
		{"gpu_memory_limit", "0%"}, {"gpu_memory_limit", "nan%"},
		{"gpu_memory_limit", "1 parsec"}, {"temp_directory", ""}, {"signed_zero", "true"}, {"colour", "red"},
	} {
		s := Default()
		if err := s.Set(c[0], c[1]); !sqlerr.Is(err, sqlerr.Usage) || s != Default() {
			t.Errorf("%s = %q: error %v, settings %+v", c[0], c[1], err, s)
		}
	}
}
