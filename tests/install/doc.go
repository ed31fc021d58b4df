// Package install tests the ways of installing gsql, outside the checkout.
package install
