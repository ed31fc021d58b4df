//go:build unix

package tempfile

import (
	"errors"
	"os"
)

// Create makes a private file and removes its name, so that even a kill leaves nothing.
func Create(directory string) (*os.File, error) {
	file, err := os.CreateTemp(directory, "gsql-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
