package gsql

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Kind says what went wrong.
type Kind string

// The kinds of error.
const (
	KindSyntax      Kind = "syntax"
	KindName        Kind = "name"        // an unknown, ambiguous or duplicate name
	KindType        Kind = "type"        // well-formed SQL whose parts do not fit together
	KindUnsupported Kind = "unsupported" // SQL that gsql lacks
	KindData        Kind = "data"        // overflow, a bad cast, division by zero
	KindConstraint  Kind = "constraint"  // NOT NULL, PRIMARY KEY or UNIQUE
	KindConflict    Kind = "conflict"    // another transaction changed the same thing first; run this one again
	KindFile        Kind = "file"        // a missing, corrupt or forbidden file
	KindResource    Kind = "resource"    // out of memory, or past a stated limit
	KindDevice      Kind = "device"      // no usable GPU, a driver failure, a forbidden fall-back
	KindMismatch    Kind = "mismatch"    // verification found two answers
	KindCanceled    Kind = "canceled"    // it wraps the context's error
	KindUsage       Kind = "usage"       // a bad setting or argument, or a misused API
	KindInternal    Kind = "internal"    // a bug in gsql
)

// Error is the type of every error that the package returns.
type Error struct {
	Kind    Kind
	Message string
	Hint    string // how to mend it, such as near names; often empty

	// Line and Column give the place in the SQL, in characters and from 1. They are 0 where there is none.
	Line, Column int

	cause error
}

// Error is the message, with the place if there is one.
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("%s (line %d, column %d)", e.Message, e.Line, e.Column)
}

// Unwrap gives the underlying error, such as context.Canceled or fs.ErrNotExist.
func (e *Error) Unwrap() error { return e.cause }

func publicError(err error, sql string) error {
	if err == nil {
		return nil
	}
	var inner *sqlerr.Error
	if !errors.As(err, &inner) {
		return &Error{Kind: KindInternal, Message: err.Error(), cause: err}
	}
	public := &Error{Kind: Kind(inner.Kind), cause: inner.Cause}
	public.Message, public.Hint = credential.Censor(inner, err.Error(), sql)
	if offset := int(inner.Pos) - 1; offset >= 0 && offset <= len(sql) && sql != "" {
		before := sql[:offset]
		public.Line = strings.Count(before, "\n") + 1
		public.Column = utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	}
	return public
}

func usageError(format string, args ...any) error {
	return publicError(sqlerr.New(sqlerr.Usage, format, args...), "")
}
