// Package tempfile makes the files that take what does not fit in memory. Only the user can read one,
// and it is gone once it is closed or the process ends.
package tempfile

import (
	"errors"
	"io/fs"

	"github.com/gsql/gsql/internal/sqlerr"
)

// Failure says that a file in a folder could not be read or written, or is nil if err is.
func Failure(action, directory string, err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	failed := sqlerr.New(sqlerr.File, "the query needs more than memory_limit, and cannot %s a temporary file in %s: %w", action, directory, err)
	failed.Hint = "Choose a folder with room by SET temp_directory, or raise memory_limit."
	return failed
}
