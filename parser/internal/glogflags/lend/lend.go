// Package lend empties the default flag set before glog is initialised. See package glogflags.
//
// Go initialises the ready package whose import path sorts first. This one needs only package flag,
// while glog also waits for log and os/user, which sort after it. It must import nothing else.
package lend

import "flag"

// Original is what flag.CommandLine held before it was emptied.
var Original = *flag.CommandLine

func init() { *flag.CommandLine = *flag.NewFlagSet(Original.Name(), Original.ErrorHandling()) }
