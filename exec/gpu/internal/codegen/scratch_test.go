package codegen

import (
	"slices"
	"testing"

	"github.com/gsql/gsql/exec/gpu/internal/device"
)

func TestScratchKeepsEveryBlockWhileItCan(t *testing.T) {
	const memory = 64 << 30
	grid := device.Grid{Blocks: 1024, Threads: 256}
	for needed, want := range map[int][]scratch{
		300:     {{each: 512}},
		1 << 20: {{each: 256, spare: 256 << 20}, {each: 256, spare: 4 << 30}, {each: 1 << 20}, {each: 2 << 20}},
	} {
		var got []scratch
		for room := (scratch{each: firstScratchBytes}); len(got) < len(want); got = append(got, room) {
			room = room.grown(needed, grid, memory)
		}
		if !slices.Equal(got, want) {
			t.Errorf("for %d bytes: %v, want %v", needed, got, want)
		}
	}
}
