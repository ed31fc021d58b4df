// Package durable tests that a stored database loses nothing: through failed calls, a full disk, loss of power, kills and
// flipped bits, and under the load of many connections. With -long the tests try many more cases.
package durable
