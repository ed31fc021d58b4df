package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

var processorName = regexp.MustCompile(`model name\s*: (.*)`)

// describeMachine names the hardware, as far as the system says.
func describeMachine(ctx context.Context, threads int) string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := processorName.FindSubmatch(info); match != nil {
		processor = string(match[1])
	}
	text := fmt.Sprintf("%d threads on %d cores (%s)", threads, runtime.NumCPU(), processor)
	if cards, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=name", "--format=csv,noheader").Output(); err == nil {
		card, _, _ := strings.Cut(string(cards), "\n")
		text += ", " + card
	}
	return text
}
