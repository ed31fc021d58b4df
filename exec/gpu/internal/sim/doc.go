// Package sim is a driver that needs no GPU. It compiles the real kernel source with g++, against a
// header that stands in for CUDA's built-ins, and runs each thread as a fiber in a seeded random
// order, with several blocks live at once. The C++ half is in native/.
//
// Fresh memory is poisoned. These fail the launch: an access outside an allocation or dynamic shared
// memory, a misaligned access, a barrier that not all threads reach, mismatched warp operations, a
// hang, and parameters or a block size that the kernel does not declare.
//
// It says nothing of speed, nor of memory ordering: every write is seen at once.
package sim

import "errors"

// ErrUnavailable is the cause of Open's error where the simulator cannot run at all.
var ErrUnavailable = errors.New("the simulator is not available")
