// The value at a path as text. It has one spelling: no space, the fewest escapes, and the shortest digits that give
// the same double. Most scalars are spelled so already, and are not copied.
#pragma once
#include "format_float.cuh"
#include "json_scan.cuh"
#include "parse_float.cuh"

__device__ inline bool has_byte(Str s, u8 byte) {
  ROLLED for (i32 at = 0; at < s.length; at++) {
    if (s.bytes[at] == byte) return true;
  }
  return false;
}

__device__ inline void put_bytes(TextWriter& out, Str s) { out.length = copy_string(out.bytes + out.length, s) - out.bytes; }

// Cuts a number or a word down to its one spelling, where that is a part of it.
__device__ inline bool shorten_json_number(Str& number) {
  const i32 point = json_digits_end(number, 1);
  if (point >= number.length || !is_digit(number.bytes[number.length - 1])) {
    if (is_word(number, "-0")) number = number.after(1);
    return true;
  }
  // A double holds any 15 digits.
  Str size = number;
  cut_byte(size, '-');
  if (size.length > 16 || number.bytes[point] != '.' || json_digits_end(number, point + 1) < number.length || cut_word(size, "0.000000")) return false;
  while (number.length > point + 2 && number.bytes[number.length - 1] == '0') number.length--;
  return true;
}

// A double has an exponent below 1e-6 and from 1e21, and otherwise a digit on each side of the point. A number that
// no double holds keeps its digits.
__device__ __noinline__ void put_json_number(TextWriter& out, Str number) {
  using Format = FloatFormat<f64>;
  if (shorten_json_number(number)) return put_bytes(out, number);
  const u64 bits = Format::bits_of(numeral_magnitude<f64>(scan_numeral(number)));
  if (bits >= Format::infinity) return put_bytes(out, number);
  if (number.bytes[0] == '-') out.put('-');
  if (bits == 0) return out.put_text("0.0");
  const ShortestDecimal x = shortest_decimal_of<f64>(bits);
  i32 digits = 1;
  for (u64 left = x.digits; left >= 10; left /= 10) digits++;
  const i32 leading = digits - 1 + x.exponent;
  const bool scientific = leading < -6 || leading >= 21;
  i32 places = scientific ? digits - 1 : -x.exponent;
  out.put_number(x.digits, places + 1);
  for (; !scientific && places < 1; places++) out.put('0');
  if (places > 0) {
    ROLLED for (i32 i = out.length; i > out.length - places; i--) out.bytes[i] = out.bytes[i - 1];
    out.bytes[out.length++ - places] = '.';
  }
  if (scientific) {
    out.put_text(leading < 0 ? "e-" : "e");
    out.put_number(magnitude(leading));
  }
}

__device__ inline void put_json_escape(TextWriter& out, i32 point) {
  out.put('\\');
  switch (point) {
    case '"': case '\\': return out.put(point);
    case '\b': return out.put('b');
    case '\f': return out.put('f');
    case '\n': return out.put('n');
    case '\r': return out.put('r');
    case '\t': return out.put('t');
  }
  out.put_text(point < 16 ? "u000" : "u001");
  out.put("0123456789ABCDEF"[point % 16]);
}

// What a string says, or the string itself.
__device__ inline void put_json_string(TextWriter& out, Str string, bool quoted) {
  if (quoted) out.put('"');
  for (i32 at = 1; at < string.length - 1;) {
    if (string.bytes[at] != '\\') {
      out.put(string.bytes[at++]);
      continue;
    }
    const i32 point = json_escape(string, at);
    if (point < 0) break;
    if (quoted && (point < ' ' || point == '"' || point == '\\')) {
      put_json_escape(out, point);
    } else {
      out.length = encode_character(out.bytes + out.length, point) - out.bytes;
    }
  }
  if (quoted) out.put('"');
}

// Only a double's spelling can be longer: 1e20 gains the most.
__device__ inline i64 compact_json_limit(Str value) {
  i64 limit = value.length + 2LL;
  ROLLED for (i32 at = 1; at < value.length; at++) {
    if (is_digit(value.bytes[at - 1])) limit += folded(value.bytes[at]) == 'e' ? 20 : value.bytes[at] == '.' ? 2 : 0;
  }
  return limit;
}

// As text, a string loses its quotes and null is absent.
__device__ __noinline__ Str json_extract(Scratch& scratch, Str document, const i64* path, bool as_text, bool& absent) {
  Str value = json_find(document, path);
  absent = value.length == 0 || (as_text && is_word(value, "null"));
  if (absent) return {};
  const u8 first = value.bytes[0];
  if (first == '"' && value.length >= 2 && !has_byte(value, '\\')) return as_text ? value.first(value.length - 1).after(1) : value;
  if (first != '"' && !opens_container(first) && shorten_json_number(value)) return value;

  TextWriter out(scratch, compact_json_limit(value));
  if (!out.bytes) return {};
  for (i32 at = 0, end; at < value.length; at = end) {
    const u8 byte = value.bytes[at];
    end = at + 1;
    if (is_json_space(byte) || (byte == ',' && json_next_child(value, at) < 0)) continue;
    if (opens_container(byte) || closes_container(byte) || byte == ',' || byte == ':') {
      out.put(byte);
      continue;
    }
    end = json_value_end(value, at);
    if (byte == '"') {
      put_json_string(out, value.first(end).after(at), !as_text || at > 0);
    } else {
      put_json_number(out, value.first(end).after(at));
    }
  }
  return out.finish();
}

// Whether digits with no leading zero are at most those of a limit.
__device__ inline bool digits_within(Str digits, const char* limit, i32 limit_length) {
  if (digits.length != limit_length) return digits.length < limit_length;
  i32 at = 0;
  while (at < limit_length - 1 && digits.bytes[at] == limit[at]) at++;
  return digits.bytes[at] <= limit[at];
}

__device__ inline const char* json_type_name(Str value) {
  switch (value.bytes[0]) {
    case '{': return "OBJECT";
    case '[': return "ARRAY";
    case '"': return "VARCHAR";
    case 't': case 'f': return "BOOLEAN";
  }
  if (is_word(value, "null")) return "NULL";
  if (json_digits_end(value, 1) < value.length) return "DOUBLE";
  if (cut_byte(value, '-')) return digits_within(value, "9223372036854775808", 19) ? "BIGINT" : "DOUBLE";
  return digits_within(value, "18446744073709551615", 20) ? "UBIGINT" : "DOUBLE";
}

__device__ inline Str json_type(Scratch& scratch, Str document, const i64* path, bool& absent) {
  const Str value = json_find(document, path);
  absent = value.length == 0;
  if (absent) return {};
  TextWriter out(scratch, 8);
  if (!out.bytes) return {};
  out.put_text(json_type_name(value));
  return out.finish();
}
