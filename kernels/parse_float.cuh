// Floats from text, correctly rounded.
#pragma once
#include "big_number.cuh"
#include "text_scan.cuh"

// No tie between two doubles has more significant digits, so later ones only break ties.
constexpr i32 max_float_digits = 770;

// The bits of the float nearest to a numeral that is not zero, by long division. They may be past
// those of infinity.
__device__ __noinline__ u64 nearest_float_bits(Numeral numeral, i32 precision, i32 min_exponent) {
  BigNumber<84> rest(0), unit(1);
  i64 scale = numeral.whole_digits;
  i32 digits = 0;
  bool inexact = false;
  for (i32 at = 0; at < numeral.mantissa.length; at++) {
    const u8 byte = numeral.mantissa.bytes[at];
    if (!is_digit(byte)) continue;
    if (digits < max_float_digits) {
      rest.multiply_add(10, byte - '0');
      digits += rest.count > 0, scale--;
    } else {
      inexact |= byte != '0';
    }
  }
  if (digits + scale > 310) return ~0ULL;
  if (digits + scale < -325) return 0;

  // The value is rest / unit * 2^exponent throughout.
  rest.multiply_by_power(5, (i32)scale);
  unit.multiply_by_power(5, (i32)-scale);
  const i32 longer = rest.bit_length() - unit.bit_length();
  unit.multiply_by_power(2, longer);
  rest.multiply_by_power(2, -longer);
  i32 exponent = (i32)scale + longer;
  if (exponent + 1 < min_exponent) return 0;

  // Takes bits until the mantissa is full or as fine as the format goes.
  u64 mantissa = 0;
  for (; mantissa >> (precision - 1) == 0 && exponent >= min_exponent; exponent--) {
    const bool set = rest.compare(unit) >= 0;
    if (set) rest.subtract(unit);
    mantissa = 2 * mantissa + set;
    rest.multiply_add(2);
  }
  const i32 past_half = rest.compare(unit);
  mantissa += past_half > 0 || (past_half == 0 && (inexact || mantissa % 2 == 1));
  return ((u64)(exponent + 1 - min_exponent) << (precision - 1)) + mantissa;
}

template <class Float> __device__ inline Float numeral_magnitude(Numeral numeral) {
  using Format = FloatFormat<Float>;
  constexpr u64 exact_limit = 1ULL << Format::precision;
  u64 digits = 0;
  i64 scale = numeral.whole_digits;
  for (i32 at = 0; at < numeral.mantissa.length && digits <= exact_limit; at++) {
    if (is_digit(numeral.mantissa.bytes[at])) digits = 10 * digits + (numeral.mantissa.bytes[at] - '0'), scale--;
  }
  if (digits == 0) return 0;
  if (digits <= exact_limit && scale >= -Format::exact_powers_of_ten && scale <= Format::exact_powers_of_ten) {
    // Both operands are exact, so the result is rounded once.
    Float power = 1;
    for (i32 i = (i32)(scale < 0 ? -scale : scale); i > 0; i--) power *= 10;
    return scale < 0 ? (Float)digits / power : (Float)digits * power;
  }
  const u64 bits = nearest_float_bits(numeral, Format::precision, Format::min_exponent);
  return Format::from_bits(bits < Format::infinity ? bits : Format::infinity);
}

// A numeral, or inf, infinity or nan after an optional sign. A numeral past the range is infinite.
template <class Float> __device__ inline Float parse_float(Str s, bool& failed) {
  using Format = FloatFormat<Float>;
  s = trim_spaces(s);
  const Numeral numeral = scan_numeral(s);
  cut_sign(s);
  Float size = Format::from_bits(Format::infinity);
  if (numeral.valid) {
    size = numeral_magnitude<Float>(numeral);
  } else if (!is_word(s, "inf") && !is_word(s, "infinity")) {
    failed = !is_word(s, "nan");
    return Format::from_bits(Format::infinity | Format::infinity >> 1);
  }
  return numeral.negative ? -size : size;
}
