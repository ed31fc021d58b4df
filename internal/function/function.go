// Package function declares the core scalar functions: the only ones that an executor sees. The
// binder maps SQL's operators, aliases and sugar onto them. Each executor finds its form of a
// function by the name declared here, and a test in each fails if it lacks one.
package function

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/types"
)

// Trait is a property of a function.
type Trait uint8

// The traits. A function gives NULL when any argument is NULL, unless it has SeesNull.
const (
	Fails       Trait = 1 << iota // may raise a Data error
	Overflows                     // may raise one, unless its result is a float
	SeesNull                      // handles NULL arguments itself
	Volatile                      // gives a new value each time
	Approximate                   // devices agree only within a tolerance
	CPUOnly                       // has no CUDA form
)

// Signature is one list of argument types and its result.
type Signature struct {
	Args     []types.Type
	Variadic bool // the last argument repeats
	Result   types.Type
}

// Function is one declaration. One with no Signatures is generic: Doc says which types it takes,
// and the binder works them out.
type Function struct {
	Name       string
	Traits     Trait
	Signatures []Signature
	Doc        string
}

// Has reports a trait.
func (f *Function) Has(trait Trait) bool { return f.Traits&trait != 0 }

var all = slices.Concat(operators, mathFunctions, stringFunctions, timeFunctions, nestedFunctions)

var byName = func() map[string]*Function {
	index := make(map[string]*Function, len(all))
	for _, declared := range all {
		index[declared.Name] = declared
	}
	return index
}()

// Lookup finds a function, or returns nil.
func Lookup(name string) *Function { return byName[name] }

// All lists every function. The caller must not change the list.
func All() []*Function { return all }

var typeNames = map[string]types.Type{
	"boolean": types.Boolean, "integer": types.Integer, "bigint": types.BigInt, "double": types.Double,
	"varchar": types.Varchar, "blob": types.Blob, "date": types.Date, "time": types.Time,
	"timestamp": types.Timestamp, "interval": types.Interval, "varchar[]": types.List(types.Varchar),
	"bigint[]": types.List(types.BigInt),
}

// declare reads signatures spelled "varchar bigint -> varchar", with "..." after a type that repeats.
func declare(name string, traits Trait, doc string, signatures ...string) *Function {
	declared := &Function{Name: name, Traits: traits, Doc: doc}
	for _, spelled := range signatures {
		args, result, _ := strings.Cut(spelled, "->")
		signature := Signature{Variadic: strings.Contains(args, "..."), Result: typeNames[strings.TrimSpace(result)]}
		for arg := range strings.FieldsSeq(args) {
			signature.Args = append(signature.Args, typeNames[strings.TrimSuffix(arg, "...")])
		}
		declared.Signatures = append(declared.Signatures, signature)
	}
	return declared
}
