// Package glogflags keeps glog, which vitess imports, from defining flags in the host program.
//
// glog defines -v and eight other flags as it is initialised, and a host with a -v of its own would
// panic at start. Package lend swaps the contents of flag.CommandLine just before that, and this
// package puts them back just after. A host that uses glog itself still logs, but glog's flags are
// not on its command line.
package glogflags

import (
	"flag"
	"slices"

	_ "github.com/golang/glog" // initialised before this package

	"github.com/gsql/gsql/parser/internal/glogflags/lend"
)

var names = []string{
	"alsologtostderr", "log_backtrace_at", "log_dir", "log_link", "logbuflevel", "logtostderr", "stderrthreshold", "v", "vmodule",
}

func init() {
	lent := *flag.CommandLine
	*flag.CommandLine = lend.Original
	// Other packages may have been initialised between the two.
	lent.VisitAll(func(defined *flag.Flag) {
		if !slices.Contains(names, defined.Name) {
			flag.Var(defined.Value, defined.Name, defined.Usage)
		}
	})
}
