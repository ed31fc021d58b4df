// Floats as the shortest decimal text that reads back as the same value.
#pragma once
#include "big_number.cuh"
#include "format.cuh"

// digits * 10^exponent
struct ShortestDecimal {
  u64 digits;
  i32 exponent;
};

// The free-format method of Steele and White, for mantissa * 2^exponent. It writes digits of
// rest / unit until they lie within the margins: half the gaps to the neighbouring floats. The gap
// above is twice the gap below at a power of two.
__device__ __noinline__ ShortestDecimal shortest_decimal(u64 mantissa, i32 exponent, bool wider_above) {
  BigNumber<36> rest(4 * mantissa), unit(4), margin(wider_above ? 1 : 2);
  const u32 margins_above = wider_above ? 2 : 1;
  const i32 inclusive = mantissa % 2 == 0;  // a tie reads back as the even mantissa

  // An estimate of the number of whole digits that is never too high. 1233 / 4096 is near log10(2).
  i32 place = ((exponent + 63 - __clzll((i64)mantissa)) * 1233 >> 12) - 1;
  unit.multiply_by_power(5, place);
  unit.multiply_by_power(2, place - exponent);
  rest.multiply_by_power(5, -place);
  rest.multiply_by_power(2, exponent - place);
  margin.multiply_by_power(5, -place);
  margin.multiply_by_power(2, exponent - place);
  for (; rest.compare(unit) >= 0; place++) unit.multiply_add(10);

  for (u64 digits = 0;;) {
    rest.multiply_add(10);
    margin.multiply_add(10);
    place--;
    for (digits *= 10; rest.compare(unit) >= 0; digits++) rest.subtract(unit);
    const bool may_stay = rest.compare(margin) < inclusive;
    const bool may_rise = rest.compare_sum(margins_above, margin, unit) > -inclusive;
    if (!may_stay && !may_rise) continue;
    const i32 past_half = rest.compare_sum(1, rest, unit);
    digits += !may_stay || (may_rise && (past_half > 0 || (past_half == 0 && digits % 2 == 1)));
    for (; digits % 10 == 0; digits /= 10) place++;
    return {digits, place};
  }
}

// Of the bits of a positive, finite float.
template <class Float> __device__ inline ShortestDecimal shortest_decimal_of(u64 bits) {
  using Format = FloatFormat<Float>;
  const u64 implied = 1ULL << (Format::precision - 1), fraction = bits % implied;
  const i32 biased = (i32)(bits / implied);
  return shortest_decimal(biased == 0 ? fraction : implied + fraction, Format::min_exponent + (biased == 0 ? 0 : biased - 1), fraction == 0 && biased > 1);
}

// Has an exponent below 1e-4 and from 1e16, and otherwise a digit on each side of the point.
__device__ inline void put_shortest(TextWriter& out, ShortestDecimal x) {
  const i32 start = out.length;
  out.put_number(x.digits);
  const i32 leading = out.length - start - 1 + x.exponent;
  const bool scientific = leading < -4 || leading >= 16;
  i32 places = scientific ? out.length - start - 1 : -x.exponent;
  if (!scientific) {
    out.length = start;
    out.put_number(x.digits, places + 1);
    for (; places < 1; places++) out.put('0');
  }
  if (places > 0) {
    for (i32 i = out.length; i > out.length - places; i--) out.bytes[i] = out.bytes[i - 1];
    out.bytes[out.length++ - places] = '.';
  }
  if (scientific) {
    out.put_text(leading < 0 ? "e-" : "e+");
    out.put_number(magnitude(leading), 2);
  }
}

template <class Float> __device__ inline Str format_float(Scratch& scratch, Float x) {
  using Format = FloatFormat<Float>;
  TextWriter out(scratch, 32);
  if (!out.bytes) return {};
  const bool negative = order_key(x) < 0;
  const u64 bits = Format::bits_of(negative ? -x : x);
  if (negative) out.put('-');
  if (bits == 0 || bits >= Format::infinity) {
    out.put_text(bits == 0 ? "0.0" : bits == Format::infinity ? "inf" : "nan");
    return out.finish();
  }
  put_shortest(out, shortest_decimal_of<Float>(bits));
  return out.finish();
}
