package scalar

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// Signature lists a function's parameters, spelled as "varchar bigint". Beside type names there are
// families, whose arguments keep their own type: any, number, integral, list, struct, map and enum. A last
// parameter that ends in "..." stands for one argument or more.
type Signature string

// What it costs to pass an argument. The signature that costs least wins, and the first of equals.
const (
	exact      = 0
	widening   = 1
	toFloat    = 2
	toLocal    = 3
	fromText   = 4
	narrowing  = 8
	impossible = 1 << 20
)

// parameters appends the parameter of each of count arguments, and reports whether the count is right.
func (s Signature) parameters(names []string, count int) ([]string, bool) {
	spelled, repeats := strings.CutSuffix(string(s), "...")
	for spelled != "" {
		var name string
		name, spelled, _ = strings.Cut(spelled, " ")
		names = append(names, name)
	}
	for repeats && len(names) < count {
		names = append(names, names[len(names)-1])
	}
	return names, len(names) == count
}

func cost(arg *expr.Expr, parameter string) int {
	from := coerce.Adapted(arg)
	to, concrete := types.Named(parameter)
	switch {
	case parameter == "lambda":
		return impossible
	case parameter == "any", from.ID == types.NullID, concrete && from.ID == to.ID,
		parameter == "number" && from.IsNumeric(), parameter == "integral" && from.IsInteger(),
		parameter == "list" && from.ID == types.ListID, parameter == "struct" && from.ID == types.StructID, parameter == "map" && from.ID == types.MapID,
		parameter == "enum" && from.ID == types.EnumID:
		return exact
	case from.IsText() && to.IsText():
		return widening
	case coerce.ActsAsText(from) && to.ID == types.VarcharID:
		return fromText
	case to.ID == types.JSONID:
		return narrowing
	case coerce.IsText(arg) && concrete:
		return fromText
	case from.IsInteger() && to.IsInteger() && !to.Holds(from):
		return narrowing
	case from.IsInteger() && to.IsInteger(), from.IsNanos() && from.InMicros().ID == to.ID,
		from.ID == types.DateID && to.ID == types.TimestampID, from.IsMoment() && to.ID == types.TimestampTZID:
		return widening
	case from.IsZoned() && to.ID == types.TimestampID:
		return toLocal
	case from.IsNumeric() && to.ID == types.DoubleID:
		return toFloat
	}
	return impossible
}

// Resolve picks the signature that suits the arguments best, and converts them to it. If none does,
// it records an error and returns -1.
func (b *Builder) Resolve(name string, signatures []Signature, args []*expr.Expr) (int, []*expr.Expr) {
	if slices.Contains(signatures, "number number") && len(args) == 2 {
		args = operands{b.asNumber(args[0], args[1]), b.asNumber(args[1], args[0])}
	}
	var few [4]string
	best, least := -1, impossible
	for i, signature := range signatures {
		if parameters, ok := signature.parameters(few[:0], len(args)); ok {
			total := 0
			for j, arg := range args {
				total += cost(arg, parameters[j])
			}
			if total < least {
				best, least = i, total
			}
		}
		if least == exact {
			break
		}
	}
	if best < 0 {
		given := build.Each(args, func(arg *expr.Expr) string { return arg.Type.String() })
		forms := build.Each(signatures, func(signature Signature) string { return signature.Spell(name) })
		b.FailHint("It takes "+strings.Join(forms, ", ")+".", sqlerr.Type, "%s does not take (%s)", name, strings.Join(given, ", "))
		return -1, nil
	}
	parameters, _ := signatures[best].parameters(few[:0], len(args))
	converted := slices.Clone(args)
	for i, arg := range args {
		to, concrete := types.Named(parameters[i])
		switch {
		case concrete && arg.Type.IsZoned():
			converted[i] = b.Cast(coerce.Fixed(arg), to)
		case concrete:
			converted[i] = b.Cast(arg, to)
		case parameters[i] == "list" && arg.Type.Length > 0:
			converted[i] = b.anyLength(arg)
		case parameters[i] == "any" || parameters[i] == "enum" || arg.Type.ID != types.NullID:
		case parameters[i] == "list":
			converted[i] = build.Null(types.List(types.Null))
		case parameters[i] == "struct":
			converted[i] = build.Null(types.Struct(types.Field{Type: types.Null}))
		case parameters[i] == "map":
			converted[i] = build.Null(types.Map(types.Null, types.Null))
		default:
			converted[i] = build.Null(types.Integer)
		}
	}
	return best, converted
}

// asNumber reads a string literal such as '2' as a number, if the other operand is a number. It could otherwise be
// taken for an interval of seconds.
func (b *Builder) asNumber(e, beside *expr.Expr) *expr.Expr {
	switch {
	case !coerce.IsText(e) || !beside.Type.IsNumeric() || text.TryParse(e.Value.Str, types.Double).Null:
		return e
	case beside.Type.IsFloat() || !strings.ContainsAny(e.Value.Str, ".eE"):
		return b.Cast(e, beside.Type)
	}
	return b.Cast(e, types.Double)
}

// Spell writes the signature as a call.
func (s Signature) Spell(name string) string {
	return name + "(" + strings.ToUpper(strings.Join(strings.Fields(string(s)), ", ")) + ")"
}
