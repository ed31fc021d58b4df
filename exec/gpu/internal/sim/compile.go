//go:build linux && (amd64 || arm64) && !nogpu

package sim

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebitengine/purego"

	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const compilerProgram = "g++"

//go:embed native
var nativeFiles embed.FS

var (
	commonFlags = []string{
		"-std=gnu++17", "-shared", "-fPIC", "-pipe", "-s", "-fvisibility=hidden", "-ftls-model=initial-exec",
		"-fwrapv", "-fno-strict-aliasing", "-fno-exceptions", "-fno-rtti", "-fcf-protection=none", "-U_FORTIFY_SOURCE",
	}

	// Kernels link against nothing: the scheduler's library, loaded first, has their symbols.
	kernelFlags = []string{
		"-nostdlib", "-nostdinc", "-ffp-contract=off", "-fsigned-char", "-fno-zero-initialized-in-bss",
		"-fno-gnu-unique", "-fno-threadsafe-statics", "-fno-asynchronous-unwind-tables", "-fno-stack-protector", "-fno-plt",
		"-Werror=return-type", "-fmax-errors=5",
		"-fsanitize=kernel-address,alignment,integer-divide-by-zero", "-fno-sanitize-recover=alignment,integer-divide-by-zero",
		"--param=asan-instrumentation-with-call-threshold=0", "--param=asan-stack=0", "--param=asan-globals=0",
		"-D__global__=", "-D__launch_bounds__(...)=",
	}

	kernelHeader = native("interface.h", "builtins.h")

	// The groups are the launch bounds, before or after void, and the name.
	kernelPattern = regexp.MustCompile(`(?s)^\s*` + boundsPattern + `void\s+` + boundsPattern + `(\w+)\s*\(`)
)

const boundsPattern = `(?:__launch_bounds__\s*(\([^{;]*?\))\s*)?`

// native joins files of the simulator's C++ half.
func native(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, _ := nativeFiles.ReadFile("native/" + name) // embedded under these very names
		fmt.Fprintf(&text, "#line 1 %q\n%s", name, content)
	}
	return text.String()
}

func (s *simulator) Compiler() string { return s.compiler }

func (s *simulator) Compile(ctx context.Context, source string) ([]byte, error) {
	architecture := fmt.Sprintf("-D__CUDA_ARCH__=%d0", s.info.ComputeCapability)
	unit := kernelHeader + source

	// A generated unit has one kernel and is seldom run twice, so it gets the quickest compilation.
	// A library's kernels run in every test, and macros may spell them.
	optimisation, declarations := "-O0", source
	if strings.Count(source, "__global__") != 1 || inMacro(source, "__global__") {
		preprocessed, err := runCompiler(ctx, unit, "-std=gnu++17", "-nostdinc", "-E", "-P", architecture, "-x", "c++", "-")
		if err != nil {
			return nil, err
		}
		optimisation, declarations = "-Og", string(preprocessed)
	}
	return build(ctx, unit+exports(declarations), slices.Concat(kernelFlags, []string{optimisation, architecture}))
}

func inMacro(source, word string) bool {
	before, _, _ := strings.Cut(source, word)
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Contains(before[lineStart:], "#define") || strings.HasSuffix(before[:lineStart], "\\\n")
}

// exports describes each kernel to the scheduler.
func exports(source string) string {
	var lines []string
	for _, declaration := range strings.Split(source, "__global__")[1:] {
		if match := kernelPattern.FindStringSubmatch(declaration); match != nil {
			lines = append(lines, fmt.Sprintf("\nGSQL_EXPORT(%s, %s)\n", match[3], cmp.Or(match[1], match[2], "()")))
		}
	}
	return strings.Join(lines, "")
}

func runCompiler(ctx context.Context, input string, arguments ...string) ([]byte, error) {
	var diagnostics bytes.Buffer
	command := exec.CommandContext(ctx, compilerProgram, arguments...)
	command.Stdin, command.Stderr = strings.NewReader(input), &diagnostics
	output, err := command.Output()
	if err != nil {
		return nil, sqlerr.New(sqlerr.Internal, "compiling for the simulator: %w\n%s", err, diagnostics.String())
	}
	return output, nil
}

// withLibraryPath lends a fresh path for a shared object.
func withLibraryPath[T any](use func(path string) (T, error)) (result T, err error) {
	directory, err := os.MkdirTemp("", "gsql-sim-")
	if err != nil {
		return result, sqlerr.New(sqlerr.Device, "the simulator needs a temporary directory: %w", err)
	}
	defer func() { _ = os.RemoveAll(directory) }() // a leftover harms nothing
	return use(filepath.Join(directory, "unit.so"))
}

func build(ctx context.Context, source string, flags []string) ([]byte, error) {
	return withLibraryPath(func(path string) ([]byte, error) {
		arguments := slices.Concat(commonFlags, flags, []string{"-o", path, "-x", "c++", "-", "-lgcc"})
		if _, err := runCompiler(ctx, source, arguments...); err != nil {
			return nil, err
		}
		image, err := os.ReadFile(path)
		if err != nil {
			return nil, sqlerr.New(sqlerr.Device, "compiling for the simulator: %w", err)
		}
		return image, nil
	})
}

func loadLibrary(image []byte, visibility int) (uintptr, error) {
	return withLibraryPath(func(path string) (library uintptr, err error) {
		if err = os.WriteFile(path, image, 0o600); err == nil {
			library, err = purego.Dlopen(path, purego.RTLD_NOW|visibility)
		}
		if err != nil {
			return 0, sqlerr.New(sqlerr.Device, "loading code into the simulator: %w", err)
		}
		return library, nil
	})
}
