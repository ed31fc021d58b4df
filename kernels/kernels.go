// Package kernels holds gsql's CUDA C++ sources as text. The same text is compiled by NVRTC for a
// card and by the host's compiler for the simulator, so it includes no CUDA or C++ standard header.
//
// Every kernel is `extern "C" __global__ void name(Params p)`, where each field of Params takes
// 8 bytes. The Go side of those structs is generated: after changing one, an enum, or a constant that
// is marked as shared with Go, run `go generate ./exec/gpu/internal/abi`.
package kernels

import (
	"embed"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"

	"github.com/gsql/gsql/internal/sql/sqlerr"
)

//go:embed *.cu*
var files embed.FS

// Digest changes whenever any of the sources does.
var Digest = sync.OnceValue(func() uint32 {
	digest := crc32.NewIEEE()
	entries, _ := files.ReadDir(".") // embedded files cannot fail
	for _, entry := range entries {
		source, _ := files.ReadFile(entry.Name())
		_, _ = digest.Write(source)
	}
	return digest.Sum32()
})

// Expand makes a translation unit self-contained, so that its text alone decides what it compiles
// to. Each file is put where it is first included, whatever #if surrounds that line.
func Expand(source string) (string, error) {
	unit := expansion{included: map[string]bool{}}
	err := unit.add("kernel.cu", source)
	return unit.text.String(), err
}

type expansion struct {
	text     strings.Builder
	included map[string]bool
}

func (e *expansion) add(name, source string) error {
	fmt.Fprintf(&e.text, "#line 1 %q\n", name)
	for index, line := range strings.Split(source, "\n") {
		directive := strings.TrimSpace(line)
		if rest, found := strings.CutPrefix(directive, `#include "`); found {
			header, _, _ := strings.Cut(rest, `"`)
			if err := e.include(header); err != nil {
				return err
			}
			fmt.Fprintf(&e.text, "#line %d %q", index+2, name)
		} else if directive != "#pragma once" {
			e.text.WriteString(line)
		}
		e.text.WriteByte('\n')
	}
	return nil
}

func (e *expansion) include(name string) error {
	if e.included[name] {
		return nil
	}
	e.included[name] = true
	source, err := files.ReadFile(name)
	if err != nil {
		return sqlerr.New(sqlerr.Internal, "including a kernel source: %w", err)
	}
	return e.add(name, string(source))
}
