package duck

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/tests/bench/internal/answer"
)

// object is a node of the syntax tree that json_serialize_sql gives.
type object = map[string]any

// tieAllowance is how far past a LIMIT the first try looks for the end of a tie.
const tieAllowance = 1000

// Reference finds every right answer to a query, given one of them. To see which rows are tied, it
// runs the query again with the sort keys among its columns and with its LIMIT raised.
func (db *DB) Reference(ctx context.Context, query string, one *Result) (*answer.Reference, error) {
	tree, node, err := db.parse(ctx, query)
	if err != nil {
		return nil, err
	}
	width := len(one.Names)
	keys, hidden, err := exposeKeys(node, one.Names)
	if err != nil {
		return nil, err
	}
	reference := &answer.Reference{Tolerances: one.Tolerances, Count: len(one.Rows)}
	limit := modifier(node, "LIMIT_MODIFIER")
	if limit == nil && hidden == 0 {
		reference.Ties = groupTies(one, keys, width, math.MaxInt)
		return reference, nil
	}
	if limit != nil && limit["offset"] != nil {
		var constant bool
		if reference.Skip, constant = integer(limit["offset"]); !constant {
			return nil, fmt.Errorf("cannot check an OFFSET that is not a constant")
		}
	}
	end := reference.Skip + reference.Count
	for fetch := end + tieAllowance; ; fetch *= 10 {
		if limit != nil {
			limit["limit"], limit["offset"] = integerNode(fetch), nil
		}
		longer, err := db.queryTree(ctx, tree)
		if err != nil {
			return nil, fmt.Errorf("finding ties: %w", err)
		}
		reference.Ties = groupTies(longer, keys, width, end)
		if limit == nil || len(slices.Concat(reference.Ties...)) < fetch {
			return reference, nil
		}
	}
}

func (db *DB) parse(ctx context.Context, query string) (tree, node object, err error) {
	texts, err := db.Strings(ctx, "SELECT json_serialize_sql(?::VARCHAR)::VARCHAR", query)
	if err != nil {
		return nil, nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(texts[0]))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, nil, err
	}
	statements, _ := tree["statements"].([]any)
	if len(statements) != 1 {
		return nil, nil, fmt.Errorf("not one query: %v", tree["error_message"])
	}
	return tree, statements[0].(object)["node"].(object), nil
}

func (db *DB) queryTree(ctx context.Context, tree object) (*Result, error) {
	encoded, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	texts, err := db.Strings(ctx, "SELECT json_deserialize_sql(?::VARCHAR::JSON)", string(encoded))
	if err != nil {
		return nil, err
	}
	return db.Query(ctx, texts[0])
}

func modifier(node object, kind string) object {
	for _, candidate := range node["modifiers"].([]any) {
		if candidate.(object)["type"] == kind {
			return candidate.(object)
		}
	}
	return nil
}

func integer(expression any) (value int, ok bool) {
	literal, _ := expression.(object)["literal"].(object)
	text, _ := literal["text"].(string)
	value, err := strconv.Atoi(text)
	return value, err == nil && literal["kind"] == "INTEGER"
}

func integerNode(value int) object {
	return object{"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": object{"kind": "INTEGER", "text": strconv.Itoa(value)}}
}

// exposeKeys gives the column of each sort key, and appends to the select list the hidden ones.
func exposeKeys(node object, names []string) (keys []int, hidden int, err error) {
	order := modifier(node, "ORDER_MODIFIER")
	if order == nil {
		return nil, 0, nil
	}
	for _, item := range order["orders"].([]any) {
		expression := item.(object)["expression"].(object)
		if expression["class"] == "STAR" {
			for column := range names {
				keys = append(keys, column)
			}
			continue
		}
		column := outputColumn(expression, names)
		if column < 0 {
			list, ok := node["select_list"].([]any)
			if !ok {
				return nil, 0, fmt.Errorf("cannot check a set operation that is ordered by an expression")
			}
			node["select_list"] = append(list, expression)
			column = len(names) + hidden
			hidden++
		}
		keys = append(keys, column)
	}
	return keys, hidden, nil
}

// outputColumn is the column that a sort key names by position or by name, or else -1.
func outputColumn(expression object, names []string) int {
	if position, ok := integer(expression); ok {
		return position - 1
	}
	path, _ := expression["column_names"].([]any)
	if len(path) != 1 {
		return -1
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, path[0].(string)) })
}

// groupTies groups the first width columns of rows with equal keys, up to the group that holds row
// number end. Float keys tie within their tolerance, since rounding may put them in either order.
func groupTies(result *Result, keys []int, width, end int) (ties [][]answer.Row) {
	keyTolerances := pick(result.Tolerances, keys)
	var first answer.Row
	for i, row := range result.Rows {
		if key := pick(row, keys); i == 0 || !answer.Near(key, first, keyTolerances) {
			if i >= end {
				break
			}
			ties, first = append(ties, nil), key
		}
		ties[len(ties)-1] = append(ties[len(ties)-1], row[:width])
	}
	return ties
}

func pick[Slice ~[]T, T any](values Slice, indexes []int) Slice {
	picked := make(Slice, len(indexes))
	for i, index := range indexes {
		picked[i] = values[index]
	}
	return picked
}
