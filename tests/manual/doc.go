// Package manual tests the README and the pages under docs: their examples run, their links lead
// somewhere, and the generated page is current.
package manual
