package main

// extern char **environ;
import "C"

import (
	"os"
	"slices"
	"strings"
	"unsafe"
)

// adopted is the C library's environment, as it was last seen.
var adopted = os.Environ()

// gsql_adopt_environment lets Go see variables, such as credentials, that were set after it took its own copy. The caller holds
// Python's lock, so that none changes meanwhile.
//
//export gsql_adopt_environment
func gsql_adopt_environment() {
	var current []string
	for entry := C.environ; entry != nil && *entry != nil; entry = (**C.char)(unsafe.Add(unsafe.Pointer(entry), unsafe.Sizeof(entry))) {
		current = append(current, C.GoString(*entry))
	}
	if slices.Equal(current, adopted) {
		return
	}
	// A name that these refuse is of no use to anyone.
	for _, entry := range adopted {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(current, func(kept string) bool { return strings.HasPrefix(kept, name+"=") }) {
			_ = os.Unsetenv(name)
		}
	}
	for _, entry := range current {
		if name, value, _ := strings.Cut(entry, "="); !slices.Contains(adopted, entry) {
			_ = os.Setenv(name, value)
		}
	}
	adopted = current
}
