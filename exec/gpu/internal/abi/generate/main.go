// Command generate writes package abi from the CUDA source: generate KERNELS_FOLDER OUTPUT_FILE.
//
// It is no C++ parser. It reads declarations as kernels/ lays them out, and fails at one that Go needs and it
// cannot translate.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"log"
	"os"
	"regexp"
	"strings"
)

var (
	kernelPattern   = regexp.MustCompile(`(?m)^extern "C" __global__ void (?:__launch_bounds__\(.*?\) )?(\w+)\((\w+) p\)`)
	structPattern   = regexp.MustCompile(`(?ms)^struct (\w+) \{\n(.*?)^\};`)
	enumPattern     = regexp.MustCompile(`(?m)^enum (\w+)( : i64)? \{([\w,\s]*)\};`)
	constantPattern = regexp.MustCompile(`(?m)^constexpr \w+ (.*?);.*shared with Go$`)
	// In a struct, these are comments, methods, and the lines of a method's body.
	notFieldPattern = regexp.MustCompile(`(?m)//.*|^(?:  __device__ |  template |  \}|   |#pragma ).*`)
	fieldsPattern   = regexp.MustCompile(`^(?:const )?(\w+)(.*)$`)
	fieldPattern    = regexp.MustCompile(`^ *(\*?) *(\w+)(\[\w+\])?$`)
	namePattern     = regexp.MustCompile(`\b[A-Za-z_]\w*`)
)

type cStruct struct{ file, body string }

type generator struct {
	code     bytes.Buffer
	structs  map[string][]cStruct // by name, which unrelated files may share if Go needs neither
	goTypes  map[string]string    // of the C types that a field may have
	prefixes map[string]string    // of the constants in .cu files, by file and C name
	err      error
}

func main() {
	code, err := generate(os.DirFS(os.Args[1]))
	if err == nil {
		err = os.WriteFile(os.Args[2], code, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(folder fs.FS) ([]byte, error) {
	g := &generator{structs: map[string][]cStruct{}, goTypes: map[string]string{"i64": "int", "u64": "uint64", "i32": "int32"}, prefixes: map[string]string{}}
	g.line("// Code generated from kernels/ by ./generate. DO NOT EDIT.\n\npackage abi")
	g.line(`import "github.com/gsql/gsql/exec/gpu/internal/device"`)
	files, _ := fs.Glob(folder, "*.cu*") // the pattern is well formed
	needed := []string{"Status"}         // of generated kernels
	for _, file := range files {
		source, err := fs.ReadFile(folder, file)
		g.err = errors.Join(g.err, err)
		needed = append(needed, g.addFile(file, string(source))...)
	}
	g.line("\n// Units lists the sources of all the kernels above.\nvar Units = []string{")
	for _, file := range files {
		if strings.HasSuffix(file, ".cu") {
			g.line("`#include %q`,", file)
		}
	}
	g.line("}")
	for _, name := range needed {
		g.addStruct(name)
	}
	code, err := format.Source(g.code.Bytes())
	return code, errors.Join(g.err, err)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.code, format+"\n", args...) }

// addFile writes a file's constants, enums and kernels, and returns the names of the kernels' structs.
func (g *generator) addFile(file, source string) (params []string) {
	for _, match := range structPattern.FindAllStringSubmatch(source, -1) {
		g.structs[match[1]] = append(g.structs[match[1]], cStruct{file, match[2]})
	}
	for _, match := range constantPattern.FindAllStringSubmatch(source, -1) {
		g.line("\n// From %s.\nconst (", file)
		for definition := range strings.SplitSeq(match[1], ", ") {
			name, _, _ := strings.Cut(definition, " ")
			if unit, isUnit := strings.CutSuffix(file, ".cu"); isUnit {
				g.prefixes[file+name] = camel(unit)
			}
			g.line("%s", g.expression(file, definition))
		}
		g.line(")")
	}
	for _, match := range enumPattern.FindAllStringSubmatch(source, -1) {
		if match[2] != "" {
			g.goTypes[match[1]] = "int"
		}
		g.line("\n// The values of %s in %s.\nconst (", match[1], file)
		for number, name := range namePattern.FindAllString(match[3], -1) {
			g.line("%s%s = %d", strings.TrimSuffix(match[1], "Kind"), camel(name), number)
		}
		g.line(")")
	}
	for _, match := range kernelPattern.FindAllStringSubmatch(source, -1) {
		g.line("\n// %s is %s in %s.", camel(match[1]), match[1], file)
		g.line("var %s = Kernel[%s]{device.Kernel{Source: `#include %q`, Name: %q}}", camel(match[1]), match[2], file, match[1])
		params = append(params, match[2])
	}
	return params
}

// expression translates the names of constants. One that is not shared leaves Go that does not compile.
func (g *generator) expression(file, code string) string {
	return namePattern.ReplaceAllStringFunc(code, func(name string) string { return g.prefixes[file+name] + camel(name) })
}

// addStruct writes a struct, after those that it holds or points to.
func (g *generator) addStruct(name string) {
	if g.goTypes[name] != "" {
		return
	}
	if g.goTypes[name] = name; len(g.structs[name]) != 1 {
		g.err = errors.Join(g.err, fmt.Errorf("cannot translate the type %s: %d structs have that name", name, len(g.structs[name])))
		return
	}
	found, fields := g.structs[name][0], ""
	for line := range strings.SplitSeq(notFieldPattern.ReplaceAllString(found.body, ""), ";") {
		match := fieldsPattern.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
		if match == nil {
			continue
		}
		for declarator := range strings.SplitSeq(match[2], ",") {
			field := fieldPattern.FindStringSubmatch(declarator)
			if field == nil {
				g.err = errors.Join(g.err, fmt.Errorf("%s: cannot translate %q in %s", found.file, match[0], name))
				continue
			}
			goType := "uint64"
			if field[1] == "" || g.structs[match[1]] != nil {
				g.addStruct(match[1])
			}
			if field[1] == "" {
				goType = g.goTypes[match[1]]
			}
			fields += camel(field[2]) + " " + g.expression(found.file, field[3]) + goType + "\n"
		}
	}
	g.line("\n// %s is defined in %s.\ntype %[1]s struct {\n%[3]s}", name, found.file, fields)
}

func camel(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r == '_' }) {
		joined += strings.ToUpper(word[:1]) + word[1:]
	}
	return joined
}
