package planner

import (
	"slices"

	"github.com/gsql/gsql/planner/internal/bind"
	"github.com/gsql/gsql/planner/internal/place"
)

// Functions lists every SQL function, for the reference page and for completion.
func Functions() []bind.Function { return bind.Functions() }

// Operators is the capability table that placement goes by, for the support page.
func Operators() []place.Operator { return slices.Clone(place.Operators) }
