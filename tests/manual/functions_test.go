package manual

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/planner"
)

var update = flag.Bool("update", false, "write docs/functions.md")

const introduction = `# Functions and operators

<!-- Generated from the planner's tables by: go test ./tests/manual -run Functions -update -->

Everything here runs on the CPU. The GPU column says whether the card runs it too. A function that the card lacks does not
always cause a fall-back: over a table's column of at most a million different strings, the CPU computes it once for each distinct value.

A function that is marked yes still runs on the CPU if its regular expression, path separator or JSON path is not a constant, or if the JSON path
is a list or has a wildcard. So does joining, repeating or flattening lists, slicing one with a step, and searching a map.
` + "`EXPLAIN`" + ` has the last word on a query.

Among the arguments, ` + "`any`, `number`, `integral`, `list`, `struct`, `map` and `enum`" + ` are families of types, and ` + "`...`" + ` marks one that repeats.
`

const operatorsIntroduction = `
## Plan operators

These are the names in ` + "`EXPLAIN`" + `. ` + capability.Casts + `

| Operator | Least compute capability | Shared memory | On the CPU |
|---|---|---|---|
`

func TestFunctionsPageIsCurrent(t *testing.T) {
	const path = root + "/docs/functions.md"
	want := introduction + functionTables() + operatorsIntroduction + operatorRows()
	if *update {
		must(t, os.WriteFile(path, []byte(want), 0o644))
	}
	if read(t, path) != want {
		t.Error("docs/functions.md is out of date: run go test ./tests/manual -run Functions -update")
	}
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func code[T any](words ...T) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = fmt.Sprint("`", word, "`")
	}
	return strings.Join(quoted, ", ")
}

func functionTables() (text string) {
	category := ""
	for _, function := range planner.Functions() {
		if function.Category != category {
			category = function.Category
			text += "\n## " + category + "\n\n| Name | Arguments | GPU | Meaning |\n|---|---|---|---|\n"
		}
		var forms []string
		for _, signature := range function.Signatures {
			forms = append(forms, "("+strings.ReplaceAll(string(signature), " ", ", ")+")")
		}
		onGPU := "yes"
		if function.CPUOnly {
			onGPU = "no"
		}
		text += row(code(function.Names...), strings.Join(forms, " "), onGPU, function.Doc)
	}
	return text
}

func operatorRows() (text string) {
	for _, operator := range capability.Operators {
		if operator.CPUOnly != "" {
			text += row(operator.Name, "", "", "Always: "+operator.CPUOnly)
			continue
		}
		var shared string
		var exceptions []string
		if operator.SharedMemory > 0 {
			shared = fmt.Sprintf("%d KiB", operator.SharedMemory>>10)
		}
		if len(operator.CPUFunctions) > 0 {
			exceptions = append(exceptions, "With "+code(operator.CPUFunctions...)+".")
		}
		if operator.FlatOnly != "" {
			exceptions = append(exceptions, "With lists or structs as "+operator.FlatOnly+".")
		}
		capability := fmt.Sprintf("%d.%d", operator.ComputeCapability/10, operator.ComputeCapability%10)
		text += row(operator.Name, capability, shared, cmp.Or(strings.Join(exceptions, " "), "Only for a function that the GPU lacks"))
	}
	return text
}
