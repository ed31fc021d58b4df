//go:build linux && (amd64 || arm64) && !nogpu

package cuda

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	installNVRTC13 = "`pip install nvidia-cuda-nvrtc` or `conda install -c conda-forge cuda-nvrtc=13`"
	installNVRTC12 = "`pip install nvidia-cuda-nvrtc-cu12` or `conda install -c conda-forge cuda-nvrtc=12`"
	nameNVRTC      = " If it is in an unusual place, set GSQL_NVRTC to the library or its directory."

	nvrtcRemedy = "Install NVRTC 13, with " + installNVRTC13 + "; or, for a driver before release 580, NVRTC 12, with " + installNVRTC12 + "." + nameNVRTC
)

// remedyFor names the NVRTC that a card and its driver can use. CUDA 13 needs a driver of release 580 and a
// card of compute capability 7.5, and CUDA 12 a driver of release 525.
func remedyFor(capability int, driverVersion int32) string {
	switch {
	case driverVersion < 1000*oldestNVRTC:
		return driverRemedy
	case capability < 75:
		return "A card before compute capability 7.5 needs NVRTC 12: " + installNVRTC12 + "." + nameNVRTC
	case driverVersion < 13000:
		return "Update the NVIDIA driver to release 580 or later, for NVRTC 13. This one needs NVRTC 12: " + installNVRTC12 + "." + nameNVRTC
	}
	return "Install NVRTC 13: " + installNVRTC13 + "." + nameNVRTC
}

var libraryNames = []string{"libnvrtc.so.13", "libnvrtc.so.12"}

// A library is loaded once, and for good.
var loaded = struct {
	sync.Mutex
	byPath map[string]*nvrtc
}{byPath: map[string]*nvrtc{}}

// findNVRTC returns the first NVRTC in which suits finds no fault. A place that is named, here or by
// GSQL_NVRTC, is the only one tried. Several may be named, as in PATH, where an empty one means the usual places.
func findNVRTC(named string, suits func(*nvrtc) error) (*nvrtc, error) {
	loaded.Lock()
	defer loaded.Unlock()
	named = cmp.Or(named, os.Getenv("GSQL_NVRTC"))
	var unsuitable, broken error
	for _, path := range candidates(named) {
		n, err := loaded.byPath[path], error(nil)
		if n == nil {
			if n, err = loadNVRTC(path); err != nil {
				if filepath.IsAbs(path) { // a bare name fails whenever the loader lacks it
					broken = cmp.Or(broken, problem(nvrtcRemedy, "no usable GPU: cannot load NVRTC: %w", err))
				}
				continue
			}
			loaded.byPath[path] = n
		}
		if err = suits(n); err == nil {
			return n, nil
		}
		unsuitable = cmp.Or(unsuitable, err)
	}
	where := cmp.Or(named, "the loader's path or a CUDA, conda or pip installation")
	return nil, cmp.Or(unsuitable, broken, problem(nvrtcRemedy, "no usable GPU: NVRTC (libnvrtc.so.13 or .12) is not in %s", where))
}

// findNVRTCFor returns the first NVRTC whose code a card and its driver can run, and what to compile for.
func findNVRTCFor(named string, capability int, driverVersion int32) (found *nvrtc, target string, err error) {
	found, err = findNVRTC(named, func(n *nvrtc) (unfit error) {
		target, unfit = n.targetFor(capability, driverVersion)
		return unfit
	})
	if err != nil {
		return nil, "", problem(remedyFor(capability, driverVersion), "%w", err)
	}
	return found, target, nil
}

func candidates(named string) []string {
	if first, rest, several := strings.Cut(named, ":"); several {
		return append(candidates(first), candidates(rest)...)
	}
	if named == "" {
		return slices.Concat(libraryNames, librariesIn(usualDirectories()))
	}
	named, _ = filepath.Abs(named) // with no working directory, nothing is found
	if info, err := os.Stat(named); err == nil && !info.IsDir() {
		return []string{named}
	}
	return librariesIn([]string{named, filepath.Join(named, "lib"), filepath.Join(named, "lib64")})
}

func librariesIn(directories []string) (paths []string) {
	for _, name := range libraryNames {
		for _, directory := range directories {
			matches, _ := filepath.Glob(filepath.Join(directory, name)) // a malformed pattern matches nothing
			paths = append(paths, matches...)
		}
	}
	return paths
}

// usualDirectories are patterns, all absolute: nothing is loaded from the working directory.
func usualDirectories() (directories []string) {
	add := func(roots []string, below ...string) {
		for _, root := range roots {
			for _, directory := range below {
				if filepath.IsAbs(root) {
					directories = append(directories, filepath.Join(root, directory))
				}
			}
		}
	}
	home := os.Getenv("HOME")
	add([]string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), "/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"}, "lib64")
	prefixes := []string{
		os.Getenv("CONDA_PREFIX"), os.Getenv("VIRTUAL_ENV"), filepath.Join(home, ".local"),
		filepath.Join(home, "*conda3"), filepath.Join(home, "miniforge3"), "/opt/conda", "/opt/nvrtc", "/usr/local", "/usr",
	}
	add(prefixes, "lib", "lib*/python3*/*-packages/nvidia/cu13/lib", "lib*/python3*/*-packages/nvidia/cuda_nvrtc/lib")
	return directories
}

// loadBuiltins loads NVRTC's second library from beside it. NVRTC asks for that by its bare name,
// which the loader would not find in a directory off its path.
func (n *nvrtc) loadBuiltins() error {
	if !filepath.IsAbs(n.path) {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(n.path)
	if err != nil {
		return err
	}
	return bind(filepath.Join(filepath.Dir(resolved), fmt.Sprintf("libnvrtc-builtins.so.%d.%d", n.major, n.minor)), nil)
}
