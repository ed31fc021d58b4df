package codegen

import (
	"fmt"
	"go/token"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Env is what generating and running a kernel needs. Tables that the kernel reads, and the
// dictionaries of computed Values, belong to Queue's scope.
type Env struct {
	Queue     *device.Queue
	Evaluator plan.Evaluator
}

// Kernel is one kernel under construction. It is run once.
type Kernel struct {
	env      Env
	label    string
	general  bool           // it must serve any query, so ranges and constants may not shape its source
	elements abi.ColumnView // of the list that a general kernel is launched on
	headers  []string
	fields   []byte
	declared []byte
	body     []byte
	params   []uint64
	names    int
	lines    int

	rowStarts   []int // places in body where the scratch is reset, if the kernel turns out to have one
	scratch     bool
	sites       []site
	raises      bool
	cancelCheck string // its declaration, if there is one

	finished      string // the source, once it is whole
	firstRunParam int    // of those that Run fills in

	pool       []byte // constant data, uploaded in one piece
	poolParams []int  // the params that hold an offset into pool until the launch

	// These are in scope everywhere, so unrolled copies of an expression share them.
	constants map[*expr.Expr]Value
	buffers   map[bufferKey]string
}

// maxDirectParams keeps Params within the 4 KiB that every driver can pass by value.
const maxDirectParams = 500

// A long loop checks for cancellation once in about stepsPerCheck × multiprocessors steps, which is every few
// milliseconds.
const stepsPerCheck = 64

// New starts a kernel.
func New(env Env) *Kernel {
	return &Kernel{
		env:       env,
		label:     "generated",
		headers:   []string{"base.cuh", "scalar.cuh"},
		body:      make([]byte, 0, 4096),
		constants: map[*expr.Expr]Value{},
		buffers:   map[bufferKey]string{},
	}
}

// Label names the kernel, for profilers. The name must be an identifier that no header uses.
func (k *Kernel) Label(name string) { k.label = name }

// Include adds a header from kernels/, once.
func (k *Kernel) Include(header string) {
	if !slices.Contains(k.headers, header) {
		k.headers = append(k.headers, header)
	}
}

// Param adds a field to Params, and returns the expression that reads it. An integer type of under
// 8 bytes is passed as an i64.
func (k *Kernel) Param(cType string, bits uint64) string {
	switch cType {
	case "bool", "int", "i8", "u8", "i16", "u16", "i32", "u32":
		return "((" + cType + ")" + k.Param("i64", bits) + ")"
	}
	field := "a" + strconv.Itoa(len(k.params))
	k.params = append(k.params, bits)
	k.fields = append(k.fields, "  "+cType+" "+field+";\n"...)
	return "p." + field
}

// StructParam passes a struct that Go and CUDA share, which has that name in both.
func StructParam[T any](k *Kernel, fields T) string {
	words := mem.View[uint64](mem.Of([]T{fields}))
	param := k.Param(reflect.TypeFor[T]().Name(), words[0])
	k.params = append(k.params, words[1:]...)
	return param
}

// Pointer passes a device span. cType is the pointer's type, or that of its elements.
func (k *Kernel) Pointer(cType string, s mem.Span) string {
	if !strings.HasSuffix(cType, "*") {
		cType += "*"
	}
	return k.Param(cType, s.Address())
}

// pooled passes constant host data as a pointer to elements of cType, aligned to 16 bytes.
func (k *Kernel) pooled(cType string, data []byte) string {
	offset := len(k.pool)
	k.pool = append(k.pool, data...)
	k.pool = append(k.pool, make([]byte, 16-len(k.pool)%16)...)
	k.poolParams = append(k.poolParams, len(k.params))
	return k.Param("const "+cType+"*", uint64(offset))
}

// Name returns a fresh identifier.
func (k *Kernel) Name(prefix string) string {
	k.names++
	return prefix + "_" + strconv.Itoa(k.names)
}

// Line adds a line to the kernel's body, where p is in scope.
func (k *Kernel) Line(format string, args ...any) {
	k.body = append(fmt.Appendf(k.body, format, args...), '\n')
	k.lines++
}

// Declare adds a line at file scope, after Params and before the kernel.
func (k *Kernel) Declare(format string, args ...any) {
	k.declared = append(fmt.Appendf(k.declared, format, args...), '\n')
}

// NotCanceled is a condition for loops of unbounded length, which turns false once the query is canceled.
func (k *Kernel) NotCanceled() string { return k.cancellation() + ".not_canceled()" }

// cancellation names the thread's CancelCheck.
func (k *Kernel) cancellation() string {
	if k.cancelCheck == "" {
		k.Include("cancel.cuh")
		var address, number, stepMask uint64
		if q := k.env.Queue; q != nil { // ReadySources has none
			address, number = q.StopSignal()
			// Each check reads host memory over the bus, so the more multiprocessors share it, the rarer the checks.
			stepMask = 1<<bits.Len(uint(stepsPerCheck*q.Info().Multiprocessors)) - 1
		}
		k.cancelCheck = fmt.Sprintf("CancelCheck cancel_check{%s, %s, %s};\n", k.Param("const u64*", address), k.Param("u64", number), k.Param("u32", stepMask))
	}
	return "cancel_check"
}

// SawCancel is the condition that NotCanceled has turned false for this thread.
func (k *Kernel) SawCancel() string {
	if k.cancelCheck == "" {
		return never
	}
	return "cancel_check.stopped"
}

// UsesScratch reports whether the kernel computes strings, so that Run may have to repeat it.
func (k *Kernel) UsesScratch() bool { return k.scratch }

// ScratchSufficed is the condition that the row's strings so far had room. Without it the row's values
// are wrong, and must decide no address and have no effect that outlasts the launch.
func (k *Kernel) ScratchSufficed() string {
	if !k.scratch {
		return always
	}
	return "scratch.sufficed()"
}

// BeginRow marks the start of a source row. Strings that the thread computed before it are lost.
func (k *Kernel) BeginRow() { k.rowStarts = append(k.rowStarts, len(k.body)) }

// let assigns code to a new const variable, and returns its name. A bool that is already just a variable, or its
// negation, is returned unchanged.
func (k *Kernel) let(cType, code string) string {
	if cType == "bool" && token.IsIdentifier(strings.TrimLeft(code, "!")) {
		return code
	}
	name := k.Name("v")
	k.body = append(k.body, "const "+cType+" "+name+" = "+code+";\n"...)
	k.lines++
	return name
}

// source is the whole translation unit. prologue opens the kernel's body.
func (k *Kernel) source(threads int, prologue string) string {
	var text strings.Builder
	text.Grow(len(k.body) + len(k.fields) + len(k.declared) + 1024)
	for _, header := range k.headers {
		text.WriteString("#include \"" + header + "\"\n")
	}
	text.WriteString("struct Params {\n")
	text.Write(k.fields)
	text.WriteString("};\n")
	text.Write(k.declared)
	opening := "extern \"C\" __global__ void __launch_bounds__(" + strconv.Itoa(threads) + ") " + k.label
	if len(k.params) > maxDirectParams {
		text.WriteString("struct ParamsInMemory { const Params* address; };\n")
		text.WriteString(opening + "(ParamsInMemory passed) {\nconst Params& p = *passed.address;\n")
	} else {
		text.WriteString(opening + "(Params p) {\n")
	}
	text.WriteString(prologue)
	text.WriteString(k.cancelCheck)
	written := 0
	if k.scratch {
		for _, start := range k.rowStarts {
			text.Write(k.body[written:start])
			text.WriteString("scratch.begin_row();\n")
			written = start
		}
	}
	text.Write(k.body[written:])
	text.WriteString("}\n")
	return text.String()
}
