// Package sqlerr is the one error type that every part of gsql returns for a failed statement.
package sqlerr

import (
	"errors"
	"fmt"
)

// Kind says what went wrong, for callers that act on it.
type Kind string

// The kinds of error. Data is special: it depends only on the query and its rows, so every device
// must raise it alike.
const (
	Syntax      Kind = "syntax"
	Name        Kind = "name"        // an unknown, ambiguous or duplicate name
	Type        Kind = "type"        // well-formed SQL that does not bind
	Unsupported Kind = "unsupported" // SQL that gsql lacks
	Data        Kind = "data"        // overflow, a bad cast, division by zero
	Constraint  Kind = "constraint"
	Conflict    Kind = "conflict" // another transaction changed the same thing first
	File        Kind = "file"
	Resource    Kind = "resource" // out of memory, or past a stated limit
	Device      Kind = "device"   // no usable GPU, a driver failure, a forbidden fall-back
	Mismatch    Kind = "mismatch" // verification found two answers
	Canceled    Kind = "canceled"
	Usage       Kind = "usage" // a bad setting or a misused API
	Internal    Kind = "internal"
)

// Pos is a byte offset into the user's SQL text, counted from 1. Zero means no position.
type Pos int

// Error is a failure with a kind and, where one is known, a place in the user's text.
type Error struct {
	Kind    Kind
	Message string
	Pos     Pos
	Hint    string // how to mend it, such as near names
	Cause   error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// New formats an error. A %w verb keeps its operand as the cause.
func New(kind Kind, format string, args ...any) *Error {
	formatted := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: formatted.Error(), Cause: errors.Unwrap(formatted)}
}

// At is New with a position.
func At(pos Pos, kind Kind, format string, args ...any) *Error {
	err := New(kind, format, args...)
	err.Pos = pos
	return err
}

// Is reports whether err is, or wraps, an Error of that kind.
func Is(err error, kind Kind) bool {
	var found *Error
	return errors.As(err, &found) && found.Kind == kind
}
