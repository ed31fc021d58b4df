package gsql

import "time"

// Stats says what one statement did.
type Stats struct {
	Statement string // SELECT for any query; else its verb, such as CREATE, INSERT or COMMIT
	Rows      int64  // returned, or else written, changed or deleted

	// Once the statement has ended: how many bad rows ignore_errors or store_rejects left out of its files, and the
	// table that lists them, if one does.
	Rejected     int64
	RejectsTable string

	Elapsed     time.Duration // from binding to the last row, with the time that the caller took to read
	PlanTime    time.Duration // binding and planning
	CompileTime time.Duration // compiling kernels

	// Devices is "cpu", "gpu", "sim", "gpu+cpu" or "sim+cpu", or empty if no plan ran. Like the counts
	// of operators, it leaves out the reading of text, Arrow and constant rows beside GPU work.
	Devices                    string
	GPUOperators, CPUOperators int

	// Tier is "ready", "fused" or "ready+fused", by the kernels that ran the GPU's pipelines, or empty if there were none.
	Tier string

	Kernels                  int64 // launched
	BytesToGPU, BytesFromGPU int64
	PeakGPUMemory            int64 // bytes
	BytesSpilled             int64 // to temporary files, for want of host memory

	GPUFailure string // why the statement was run again on the CPU, if it was

	Verified    bool   // the GPU and the CPU gave the same answer
	NotVerified string // why not, if verification was asked for
}
