package tempfile

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Create makes a file that the system deletes with its handle, so that even a kill leaves nothing.
func Create(directory string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.O_FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(directory, "gsql-spill-"+rand.Text()), flags, 0o600)
}
