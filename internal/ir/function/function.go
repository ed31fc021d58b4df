// Package function declares the core scalar functions: the only ones that an executor sees. The
// binder maps SQL's operators, aliases and sugar onto them. A function is one object, compared by
// its address, that says all that the planner needs to know of it. Each executor keeps its kernels
// in a table keyed by that object, and a test in each fails if it lacks one.
package function

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/types"
)

// Trait is a property of a function.
type Trait uint32

// The traits. A function gives NULL when any argument is NULL, unless it has SeesNull.
const (
	// A function must declare each of these that is true of it, or answers will be wrong.
	Fails       Trait = 1 << iota // may raise a Data error
	Overflows                     // may raise one, unless its result is a float
	SeesNull                      // handles NULL arguments itself
	Volatile                      // gives a new value each time
	Approximate                   // devices agree only within a tolerance

	// These decide whether and how the GPU runs it.
	CPUOnly  // has no CUDA form
	Compares // compares its arguments, which the GPU cannot do with lists or structs
	Builds   // makes a list or a struct, which the GPU does in memory and not in registers
	Extracts // gives a part of a list or a struct, and makes none

	// These are promises that make plans faster. Leaving one out is safe.
	Total          // gives NULL only if an argument is NULL
	NeverNull      // does not give NULL even then
	NoNegativeZero // never gives -0.0
	Probes         // cannot fail, and may need little of its first argument, a list

	// These only guide estimates, and how a plan is printed.
	Matches      // tests text against a pattern, which few rows pass
	Searches     // looks through the whole of a text
	Slow         // on text, costs as much as hundreds of comparisons
	NamedInPlans // EXPLAIN gives its name, since its Symbol stands for other functions too
)

// Signature is one list of argument types and its result.
type Signature struct {
	Args     []types.Type
	Variadic bool // the last argument repeats
	Result   types.Type
}

// Function is one declaration, and is never changed. One with no Signatures is generic: Doc says
// which types it takes, and the binder works them out.
type Function struct {
	Name       string
	Traits     Trait
	Signatures []Signature
	Doc        string

	// Symbol, if any, is written between the two operands in plans and errors.
	Symbol string

	// Min and Max, unless both are 0, hold every result for an argument that is not an INTERVAL.
	Min, Max int64

	// The six comparisons have these. Mirrored gives the same answer with the operands swapped, and
	// Opposite is TRUE where this one is FALSE.
	Mirrored, Opposite *Function

	// Draw is set only by Drawing.
	Draw func(values []int64) error

	// Go is set only by Registered.
	Go *govalue.Function
}

// Registered makes a function of one that the host program gave.
func Registered(name string, given *govalue.Function, deterministic bool) *Function {
	f := &Function{Name: name, Traits: Fails | CPUOnly | Slow, Go: given}
	if !deterministic {
		f.Traits |= Volatile
	}
	if slices.ContainsFunc(given.Parameters, func(p govalue.Parameter) bool { return p.TakesNull }) {
		f.Traits |= SeesNull
	}
	return f
}

// Drawing makes a function for one call of nextval or currval. It fills a value for each row, and is given the rows in
// their order.
func Drawing(name string, draw func(values []int64) error) *Function {
	return &Function{Name: name, Traits: Volatile | Fails | CPUOnly | NeverNull, Draw: draw}
}

// Has reports any of the traits. A nil function, as in an expression that is no call, has none.
func (f *Function) Has(traits Trait) bool { return f != nil && f.Traits&traits != 0 }

// IsComparison reports =, <>, <, <=, > and >=. The function may be nil.
func (f *Function) IsComparison() bool { return f != nil && f.Mirrored != nil }

func (f *Function) String() string { return f.Name }

var all []*Function

// All lists every function. The caller must not change the list.
func All() []*Function { return all }

// declare reads signatures spelled "varchar bigint -> varchar", with "..." after a type that repeats.
func declare(name string, traits Trait, doc string, signatures ...string) *Function {
	declared := &Function{Name: name, Traits: traits, Doc: doc}
	for _, spelled := range signatures {
		args, result, _ := strings.Cut(spelled, "->")
		signature := Signature{Variadic: strings.Contains(args, "..."), Result: typeOf(strings.TrimSpace(result))}
		for arg := range strings.FieldsSeq(args) {
			signature.Args = append(signature.Args, typeOf(strings.TrimSuffix(arg, "...")))
		}
		declared.Signatures = append(declared.Signatures, signature)
	}
	all = append(all, declared)
	return declared
}

// typeOf gives the type Null for a misspelling, which a test looks for.
func typeOf(spelled string) types.Type {
	if element, isList := strings.CutSuffix(spelled, "[]"); isList {
		return types.List(typeOf(element))
	}
	t, _ := types.Named(spelled)
	return t
}

func (f *Function) infix(symbol string) *Function {
	f.Symbol = symbol
	return f
}

func (f *Function) within(least, greatest int64) *Function {
	f.Min, f.Max = least, greatest
	return f
}
