package catalog

import (
	"github.com/gsql/gsql/internal/execution"
	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/schema"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

// Read opens files as a source.
func (s *Snapshot) Read(files schema.Files) (plan.Source, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "reading files is not supported")
}

// Write writes rows to a file.
func (s *Snapshot) Write(target schema.Files, fields []types.Field, rows execution.Stream) (int64, error) {
	return 0, sqlerr.New(sqlerr.Unsupported, "writing files is not supported")
}
