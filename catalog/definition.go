package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// A definition is stored as JSON, under the field names of package schema. Types go by name, since their numbers may change
// between releases. The database's own name is left empty, since it may be attached under another.
type (
	storedDefinition struct {
		Relation *storedRelation `json:",omitempty"`
		Object   *storedObject   `json:",omitempty"`
	}
	storedRelation struct {
		schema.Definition
		Columns []storedColumn
	}
	storedColumn struct {
		schema.Column
		Type storedType
	}
	storedObject struct {
		schema.Object
		Type    *storedType `json:",omitempty"`
		Counter *struct{}   `json:",omitempty"` // hides the object's
	}

	// storedType spells out what holds other types, since SQL cannot declare a struct whose fields have no names.
	storedType struct {
		Name   string       // SQL text, or one of containers
		Field  string       `json:",omitempty"` // its name within a struct
		Length int32        `json:",omitempty"`
		Fields []storedType `json:",omitempty"`
	}
)

type typeParser = func(name string) (types.Type, error)

var containers = map[string]types.ID{"LIST": types.ListID, "STRUCT": types.StructID, "MAP": types.MapID}

func encodeType(t types.Type) storedType {
	stored := storedType{Length: t.Length}
	for name, id := range containers {
		if id == t.ID {
			stored.Name = name
		}
	}
	if stored.Name == "" {
		return storedType{Name: ast.FormatType(t)}
	}
	for _, field := range t.Fields {
		inner := encodeType(field.Type)
		inner.Field = field.Name
		stored.Fields = append(stored.Fields, inner)
	}
	return stored
}

func (s storedType) decode(parse typeParser) (types.Type, error) {
	id, isContainer := containers[s.Name]
	if !isContainer {
		return parse(s.Name)
	}
	decoded := types.Type{ID: id, Length: s.Length}
	for _, field := range s.Fields {
		inner, err := field.decode(parse)
		if err != nil {
			return decoded, err
		}
		decoded.Fields = append(decoded.Fields, types.Field{Name: field.Field, Type: inner})
	}
	return decoded, nil
}

func encodeDefinition(e *entry, parse typeParser) (_ []byte, err error) {
	spell := func(t types.Type) storedType {
		spelled := encodeType(t)
		if parsed, failure := spelled.decode(parse); failure != nil || !parsed.Equal(t) {
			err = sqlerr.New(sqlerr.Unsupported, "%s cannot be stored, because SQL cannot declare its type %s: cast to one that it can", e, t)
		}
		return spelled
	}
	var stored storedDefinition
	if e.relation != nil {
		stored.Relation = &storedRelation{Definition: e.relation.MovedTo("")}
		for _, column := range e.relation.Columns {
			stored.Relation.Columns = append(stored.Relation.Columns, storedColumn{Column: column, Type: spell(column.Type)})
		}
	} else {
		stored.Object = &storedObject{Object: *e.object}
		if stored.Object.Name.Database = ""; e.object.Kind == schema.TypeKind {
			stored.Object.Type = new(spell(e.object.Type))
		}
	}
	encoded, failure := json.Marshal(stored)
	if bytes.Contains(bytes.ReplaceAll(encoded, []byte(`\\`), nil), []byte(`\ufffd`)) { // how JSON writes a byte that it drops
		err = sqlerr.New(sqlerr.Data, "%s cannot be stored, because a name in it is not valid UTF-8", e)
	}
	return encoded, cmp.Or(err, failure)
}

func decodeDefinition(encoded []byte, into *entry, database string, parse typeParser) (err error) {
	var stored storedDefinition
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&stored); {
	case err != nil:
		return err
	case stored.Object != nil:
		into.object = &stored.Object.Object
		if into.object.Name.Database = database; stored.Object.Type != nil {
			into.object.Type, err = stored.Object.Type.decode(parse)
		}
		return err
	case stored.Relation == nil:
		return errors.New("it is empty")
	}
	into.relation = &schema.Relation{Definition: stored.Relation.MovedTo(database)}
	for _, each := range stored.Relation.Columns {
		column := each.Column
		if column.Type, err = each.Type.decode(parse); err != nil {
			return err
		}
		into.relation.Columns = append(into.relation.Columns, column)
	}
	return nil
}
