package catalog

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/format"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// The columns of the tables that store_rejects fills. They have DuckDB's names, but for filename, which saves a join.
var (
	scanColumns   = []schema.Column{{Name: "scan_id", Type: types.BigInt}, {Name: "file_id", Type: types.BigInt}, {Name: "file_path", Type: types.Varchar}}
	rejectColumns = append(scanColumns[:2:2],
		schema.Column{Name: "filename", Type: types.Varchar}, schema.Column{Name: "line", Type: types.BigInt},
		schema.Column{Name: "column_name", Type: types.Varchar}, schema.Column{Name: "error_type", Type: types.Varchar},
		schema.Column{Name: "csv_line", Type: types.Varchar}, schema.Column{Name: "error_message", Type: types.Varchar})
)

// RejectsLog is rows for a temporary table, which tell of a statement's bad rows. It outlasts the statement's snapshot.
type RejectsLog struct {
	Table   string
	columns []schema.Column
	rows    []func() []value.Value
}

// Target is that of the statement that stores the log.
func (l *RejectsLog) Target() Target {
	return Target{Path: []string{l.Table}, Creates: true, Temporary: true}
}

// Rejects counts the bad rows that the statement's scans left out, and gives what is to be stored: for each
// source, those rows and then its files.
func (s *Snapshot) Rejects() (count int64, logs []*RejectsLog) {
	for _, each := range s.opened {
		leniency := each.source.Leniency()
		if leniency == nil {
			continue
		}
		scan := value.Int(types.BigInt, s.session.scans.Add(1))
		scans, bad := &RejectsLog{Table: leniency.ScansTable, columns: scanColumns}, &RejectsLog{Table: leniency.Table, columns: rejectColumns}
		each.source.EachRejects(func(position int, path string, rejects *format.Rejects) {
			count += rejects.Count
			file := []value.Value{scan, value.Int(types.BigInt, int64(position)), value.Varchar(strings.ToValidUTF8(path, "\uFFFD"))}
			scans.rows = append(scans.rows, func() []value.Value { return file })
			for i := range min(len(rejects.Stored), leniency.Limit-len(bad.rows)) {
				bad.rows = append(bad.rows, func() []value.Value { return rejectRow(file, &rejects.Stored[i]) })
			}
		})
		if leniency.Table != "" && len(scans.rows) > 0 {
			logs = append(logs, bad, scans)
		}
	}
	return count, logs
}

func rejectRow(file []value.Value, r *format.Reject) []value.Value {
	column := value.Varchar(r.Column)
	column.Null = r.Column == ""
	return append(slices.Clip(file), value.Int(types.BigInt, int64(r.Line)), column, value.Varchar(string(r.Fault)), value.Varchar(r.Text), value.Varchar(r.Reason))
}

// checkRejectsTables lets a statement fail before it does anything, if its bad rows could not be stored. Leniency may be nil.
func (s *Snapshot) checkRejectsTables(leniency *format.Leniency) error {
	if leniency == nil || leniency.Table == "" {
		return nil
	}
	if err := s.checkLogTable(leniency.Table, rejectColumns); err != nil {
		return err
	}
	return s.checkLogTable(leniency.ScansTable, scanColumns)
}

// checkLogTable also refuses a name that the temporary table would hide.
func (s *Snapshot) checkLogTable(name string, columns []schema.Column) error {
	found := s.Lookup(name)
	if found == nil || found.Database == schema.TempDatabase && !found.IsView() &&
		slices.EqualFunc(found.Columns, columns, func(a, b schema.Column) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) {
		return nil
	}
	return sqlerr.New(sqlerr.Name, "cannot store the bad rows, since the name %q is taken; choose others with the options rejects_table and rejects_scan", name)
}

// Store adds a log to its table, which it makes if need be.
func (s *Snapshot) Store(log *RejectsLog) error {
	definition := schema.Definition{Database: schema.TempDatabase, Schema: schema.MainSchema, Name: log.Table, Columns: log.columns}
	if err := s.checkLogTable(log.Table, log.columns); err != nil {
		return err
	}
	if _, err := s.Create(definition, schema.Keep, nil); err != nil {
		return err
	}
	_, err := s.Append(definition.FullName(), &logStream{*log})
	return err
}

// logStream makes batches of a log, a few rows at a time.
type logStream struct{ RejectsLog }

func (l *logStream) Next() (*batch.Batch, error) {
	const most = 512
	next, values := &batch.Batch{Rows: min(len(l.rows), most)}, make([][]value.Value, len(l.columns))
	if next.Rows == 0 {
		return nil, nil
	}
	for _, row := range l.rows[:next.Rows] {
		for i, each := range row() {
			values[i] = append(values[i], each)
		}
	}
	for i, column := range l.columns {
		next.Columns = append(next.Columns, batch.FromValues(column.Type, values[i]))
	}
	l.rows = l.rows[next.Rows:]
	return next, nil
}

func (*logStream) Close() {}
