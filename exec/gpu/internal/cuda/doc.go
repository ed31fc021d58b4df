// Package cuda is the driver for NVIDIA cards. It loads libcuda and NVRTC when it is first opened,
// with no cgo, so one binary runs with or without them. It uses the first card that
// CUDA_VISIBLE_DEVICES leaves visible.
//
// Off 64-bit Linux, or under the nogpu build tag, Open always fails.
package cuda

// Finding is one thing that Diagnose looked for.
type Finding struct {
	Subject string // such as "driver" or "NVRTC"
	Detail  string // what was found, or what is wrong
	Remedy  string // how to mend it; empty if all is well
}
