package records

import "github.com/gsql/gsql/internal/sys/vfs"

// Files is the file system through which to write the files that records name. Each commit first makes their names durable.
func (s *Store) Files() vfs.FS { return noting{s.FS, s} }

type noting struct {
	vfs.FS
	store *Store
}

func (n noting) Create(name string) (vfs.Writer, error) {
	created, err := n.FS.Create(name)
	if err != nil {
		return nil, err
	}
	return notingWriter{created, n.store}, nil
}

type notingWriter struct {
	vfs.Writer
	store *Store
}

func (w notingWriter) Publish() error {
	defer w.store.named.Add(1)
	return w.Writer.Publish()
}

// RemoveDrafts deletes what a killed writer left of files that had not got their names yet. Any that stay do no harm.
func (s *Store) RemoveDrafts() {
	entries, _ := s.FS.List(s.Folder)
	for _, entry := range entries {
		if vfs.IsDraft(entry.Name) || entry.Name == lockFile {
			_ = s.FS.Remove(s.file(entry.Name))
		}
	}
}
