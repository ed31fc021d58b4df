package function

const (
	unaryDouble  = "double -> double"
	binaryDouble = "double double -> double"
)

var mathFunctions = []*Function{
	declare("abs", Overflows, "The magnitude of a number"),
	declare("sign", 0, "-1, 0 or 1 as a TINYINT, for a number"),
	declare("floor", 0, "Rounds a float down, or a decimal down to the result's scale"),
	declare("ceil", 0, "Rounds a float up, or a decimal up to the result's scale"),
	declare("trunc", 0, "Rounds a float towards zero, or a decimal towards zero to the result's scale"),
	declare("round", 0, "Rounds to that many decimal places, halves away from zero", "double integer -> double"),
	declare("sqrt", 0, "The square root", unaryDouble),
	declare("cbrt", Approximate, "The cube root", unaryDouble),
	declare("exp", Approximate, "e to the power x", unaryDouble),
	declare("ln", Approximate, "The natural logarithm", unaryDouble),
	declare("log2", Approximate, "The logarithm to base 2", unaryDouble),
	declare("log10", Approximate, "The logarithm to base 10", unaryDouble),
	declare("pow", Approximate, "x to the power y", binaryDouble),
	declare("sin", Approximate, "The sine", unaryDouble),
	declare("cos", Approximate, "The cosine", unaryDouble),
	declare("tan", Approximate, "The tangent", unaryDouble),
	declare("asin", Approximate, "The inverse sine", unaryDouble),
	declare("acos", Approximate, "The inverse cosine", unaryDouble),
	declare("atan", Approximate, "The inverse tangent", unaryDouble),
	declare("atan2", Approximate, "The angle of the point (x, y), given as y, x", binaryDouble),
	declare("sinh", Approximate, "The hyperbolic sine", unaryDouble),
	declare("cosh", Approximate, "The hyperbolic cosine", unaryDouble),
	declare("tanh", Approximate, "The hyperbolic tangent", unaryDouble),
	declare("asinh", Approximate|CPUOnly, "The inverse hyperbolic sine", unaryDouble),
	declare("acosh", Approximate|CPUOnly, "The inverse hyperbolic cosine", unaryDouble),
	declare("atanh", Approximate|CPUOnly, "The inverse hyperbolic tangent", unaryDouble),
	declare("gamma", Approximate|CPUOnly, "The gamma function", unaryDouble),
	declare("lgamma", Approximate|CPUOnly, "The logarithm of the gamma function's magnitude", unaryDouble),
	declare("gcd", Fails|CPUOnly, "The greatest common divisor", "bigint bigint -> bigint"),
	declare("isnan", 0, "Whether x is NaN", "double -> boolean"),
	declare("isinf", 0, "Whether x is infinite", "double -> boolean"),
	declare("isfinite", 0, "Whether x is neither", "double -> boolean"),
	declare("signbit", 0, "Whether x is negative or -0.0; false for NaN", "double -> boolean"),
	declare("random", Volatile|CPUOnly, "A random number from 0 up to 1", "-> double"),

	// Variance and correlation are built from exact sums with these two, so they are the same on
	// every device. A pair below is a sum and its sum_error, and the arithmetic is double-double.
	declare("product_error", 0, "What rounding took from a * b: fma(a, b, -(a * b))", binaryDouble),
	declare("comoment", 0,
		"n * Σxy - Σx * Σy from n, the pairs Σx, Σy and Σxy, and the sum of product_error(x, y); 0 when it is below 2^-96 of n * Σxy",
		"double double double double double double double double -> double"),
}
