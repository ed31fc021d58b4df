package codegen

import (
	"math"

	"github.com/gsql/gsql/internal/ir/function"
)

var lengths = between(0, math.MaxInt32)

// forms holds the CUDA form of each function that is not CPUOnly, except those that build a list or a struct.
var forms map[*function.Function]form

// The table refers to the compiler and the compiler to the table, so it cannot be an initializer.
func init() {
	forms = map[*function.Function]form{
		function.Equal:        comparison((*Kernel).Equal),
		function.NotEqual:     comparison(notEqual),
		function.Less:         comparison((*Kernel).Less),
		function.LessEqual:    comparison(atMost),
		function.Greater:      comparison(greaterThan),
		function.GreaterEqual: comparison(atLeast),
		function.Same:         same,
		function.IsNull:       isNull,
		function.Not:          logicalNot,
		function.Least:        extreme((*Kernel).Less),
		function.Greatest:     extreme(greaterThan),

		function.EqualZeros: equalZeros,

		function.Add:        arithmetic(plus),
		function.Subtract:   arithmetic(minus),
		function.Multiply:   arithmetic(times),
		function.Divide:     divide,
		function.Quotient:   quotient,
		function.Modulo:     modulo,
		function.Negate:     negate,
		function.BitAnd:     bitwise("&"),
		function.BitOr:      bitwise("|"),
		function.Xor:        bitwise("^"),
		function.BitCount:   directWithin("base.cuh", "__popcll", 0, between(0, 64)),
		function.ShiftLeft:  shiftLeft,
		function.ShiftRight: shiftRight,
		function.Relabel:    relabel,
		function.Error:      raiseError,

		function.Abs:          absolute,
		function.Sign:         sign,
		function.Floor:        rounder("floor", downwards),
		function.Ceil:         rounder("ceil", upwards),
		function.Trunc:        rounder("trunc", towardsZero),
		function.Round:        roundToPlaces,
		function.Ln:           direct("float_math.cuh", "log", 0),
		function.Log10:        commonLogarithm,
		function.IsNaN:        direct("float_math.cuh", "is_nan", 0),
		function.IsInf:        direct("float_math.cuh", "is_infinite", 0),
		function.IsFinite:     direct("float_math.cuh", "is_finite", 0),
		function.SignBit:      direct("float_math.cuh", "has_minus_sign", 0),
		function.ProductError: direct("float_math.cuh", "product_error", 0),
		function.Comoment:     direct("float_math.cuh", "comoment", 0),
		function.Log2Error:    direct("float_math.cuh", "log2_error", 0),
		function.Exp2Sum:      direct("float_math.cuh", "exp2_sum", 0),

		function.HashBits:    direct("sql_hash.cuh", "hash_bits", costly),
		function.HashCombine: direct("sql_hash.cuh", "hash_combine", 0),

		function.Length:      directWithin("utf8.cuh", "count_characters", costly, lengths),
		function.OctetLength: octetLength,
		function.Concatenate: concatenate,
		function.Like:        like,
		function.LikeEscape:  like,
		function.StartsWith:  search("starts_with"),
		function.EndsWith:    search("ends_with"),
		function.Contains:    search("contains"),
		function.Strpos:      strpos,
		function.Substring:   substring,
		function.Left:        direct("string_slice.cuh", "left_characters", costly),
		function.Right:       direct("string_slice.cuh", "right_characters", costly),
		function.LTrim:       direct("string_slice.cuh", "trim_start", costly),
		function.RTrim:       direct("string_slice.cuh", "trim_end", costly),
		function.SplitPart:   direct("string_slice.cuh", "split_part", costly),
		function.Ascii:       directWithin("utf8.cuh", "first_code_point", 0, between(0, 1<<21)),
		function.Lower:       changeCase("to_lower", lowerTable),
		function.Upper:       changeCase("to_upper", upperTable),
		function.LPad:        direct("string_build.cuh", "pad_start", allocates|fails),
		function.RPad:        direct("string_build.cuh", "pad_end", allocates|fails),
		function.Replace:     direct("string_build.cuh", "replace_all", allocates),
		function.Repeat:      direct("string_build.cuh", "repeat_string", allocates|fails),
		function.Reverse:     direct("string_build.cuh", "reverse_characters", allocates),
		function.Chr:         direct("string_build.cuh", "character_of", allocates|fails),

		function.Levenshtein: similarity,
		function.Jaro:        similarity,
		function.JaroWinkler: similarity,

		function.Encode:    encode,
		function.Hex:       direct("encodings.cuh", "hexadecimal", allocates),
		function.Unhex:     direct("encodings.cuh", "from_hexadecimal", allocates|fails),
		function.Base64:    direct("encodings.cuh", "base64", allocates),
		function.URLEncode: direct("encodings.cuh", "url_encode", allocates),
		function.URLDecode: direct("encodings.cuh", "url_decode", allocates|fails),

		function.MD5:    direct("digest.cuh", "digest<MD5>", allocates),
		function.SHA1:   direct("digest.cuh", "digest<SHA1>", allocates),
		function.SHA256: direct("digest.cuh", "digest<SHA256>", allocates),

		function.ILike:           withRegex("regex.cuh", "regex_matches", costly),
		function.RegexpMatches:   withRegex("regex.cuh", "regex_matches", costly),
		function.RegexpFullMatch: withRegex("regex.cuh", "regex_matches", costly),
		function.RegexpExtract:   withRegex("regex_groups.cuh", "regex_extract", costly),
		function.RegexpReplace:   withRegex("regex_groups.cuh", "regex_replace", allocates),

		function.Year:             year,
		function.Month:            field("month_of", between(-11, 11)),
		function.Day:              field("day_of", between(math.MinInt32, math.MaxInt32)),
		function.DayOfWeek:        field("day_of_week", bounds{}),
		function.DayOfYear:        field("day_of_year", bounds{}),
		function.Week:             field("iso_week", bounds{}),
		function.ISOYear:          directWithin("calendar.cuh", "iso_year", 0, years),
		function.Hour:             field("hour_of", between(-1<<32, 1<<32)),
		function.Minute:           field("minute_of", between(-59, 59)),
		function.Second:           field("second_of", between(-59, 59)),
		function.Microsecond:      field("microsecond_of", between(-59_999_999, 59_999_999)),
		function.Epoch:            direct("interval.cuh", "epoch_seconds", 0),
		function.MakeDate:         direct("calendar.cuh", "make_date", fails),
		function.MakeTime:         direct("calendar.cuh", "make_time", fails),
		function.MakeInterval:     direct("interval.cuh", "make_interval", 0),
		function.AddInZone:        addInZone,
		function.InZone:           inZone,
		function.Strftime:         strftime,
		function.Strptime:         strptime,
		function.TryStrptime:      strptime,
		function.AddDays:          addDays,
		function.AddInterval:      addInterval,
		function.TimeBetween:      direct("interval.cuh", "time_between", fails),
		function.MultiplyInterval: direct("interval.cuh", "multiply_interval", fails),
		function.DivideInterval:   direct("interval.cuh", "divide_interval", fails),

		function.JSONExtract:       atPath("json_extract.cuh", "json_extract", allocates, "false"),
		function.JSONExtractString: atPath("json_extract.cuh", "json_extract", allocates, "true"),
		function.JSONType:          atPath("json_extract.cuh", "json_type", allocates),
		function.JSONArrayLength:   atPath("json_scan.cuh", "json_array_length", costly),

		function.ListExtract:   listExtract,
		function.ListLength:    listLength,
		function.ListContains:  listContains,
		function.ListPosition:  listPosition,
		function.ListJoin:      listJoin,
		function.StructExtract: structExtract,
	}
	for _, builtIn := range []*function.Function{
		function.Sqrt, function.Cbrt, function.Exp, function.Log2, function.Pow, function.Sin, function.Cos, function.Tan, function.Asin, function.Acos, function.Atan, function.Atan2, function.Sinh, function.Cosh, function.Tanh,
	} {
		forms[builtIn] = direct("float_math.cuh", builtIn.Name, 0)
	}
}
