// Package tests holds the tests of the engine as a whole: the golden files in golden/, run on each
// device, and the rules of the repository's layout.
package tests
