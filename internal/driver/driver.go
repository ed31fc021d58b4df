// Package driver is the small interface under the GPU executor, which a CUDA card and the simulator
// both implement, and the hooks by which tests make either misbehave.
package driver

import (
	"context"
	"errors"
)

// Info describes a device.
type Info struct {
	Name                    string
	ComputeCapability       int // 90 for 9.0
	Multiprocessors         int
	SharedMemory            int // the most bytes that one block can have, static and dynamic together
	SharedPerMultiprocessor int
	L2Bytes                 int
	Memory                  int64 // the bytes that gsql may use

	// Unusable says why no kernel can run at all, such as an NVRTC that cannot target the card.
	Unusable string
}

// Grid is the shape of a one-dimensional launch.
type Grid struct{ Blocks, Threads, SharedBytes int }

// Module, Function and Fence are handles that only their driver understands.
type (
	Module   uintptr
	Function uintptr
	Fence    uintptr
)

// The causes that callers act on.
var (
	ErrOutOfMemory = errors.New("the device is out of memory")

	// ErrLost follows a fault in a kernel or in the card, after which every call fails.
	ErrLost = errors.New("the GPU cannot be used again until the program restarts")
)

// Driver is one device with one stream: copies, fills and launches may return before they are done,
// but take effect in the order in which they were called. It is safe for concurrent use.
type Driver interface {
	Info() Info

	// Compiler names everything but the source that decides what Compile returns.
	Compiler() string

	// Compile turns a self-contained translation unit into an image for Load.
	Compile(ctx context.Context, source string) ([]byte, error)
	Load(image []byte) (Module, error)
	Function(module Module, name string) (Function, error)

	// Unload waits for the stream first.
	Unload(module Module)

	// Alloc returns device memory aligned to 256. The size is a positive multiple of 16.
	Alloc(bytes int) (address uint64, err error)

	// Free waits for the stream first.
	Free(address uint64)

	// Pin returns host memory for Upload and Download, which lasts until Close.
	Pin(bytes int) ([]byte, error)

	Upload(to uint64, pinned []byte) error
	Download(pinned []byte, from uint64) error
	Copy(to, from uint64, bytes int) error
	Fill(to uint64, value byte, bytes int) error

	// Launch passes params as the kernel's one struct.
	Launch(function Function, grid Grid, params []uint64) error

	// Record marks the stream's present end. Await waits until the work before the mark is done, and
	// uses the fence up.
	Record() (Fence, error)
	Await(fence Fence) error

	// Sync waits for the stream.
	Sync() error

	// Close follows the last call, once modules are unloaded and device memory is freed.
	Close()
}
