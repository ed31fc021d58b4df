// The formats of strftime and strptime, which kernels read as data.
#pragma once
#include "text_scan.cuh"

__device__ inline bool is_among(u8 byte, const char* set) {
  ROLLED for (; *set; set++) {
    if (*set == byte) return true;
  }
  return false;
}

// A directive or a literal byte.
struct FormatStep {
  u8 byte;
  bool is_directive, unpadded;
};

// Gives a format's steps in order, with its shorthands spelled out.
struct FormatReader {
  Str rest;
  const char* shorthand = "";  // what is left of one; its letters are directives
  bool invalid = false;

  __device__ bool next(FormatStep& step) {
    if (!*shorthand) {
      if (rest.length == 0) return false;
      step = {rest.bytes[0], false, false};
      rest = rest.after(1);
      if (step.byte != '%') return true;
      step.unpadded = cut_byte(rest, '-');
      step.byte = peek(rest), step.is_directive = step.byte != '%';
      if (step.byte < '%' || (step.unpadded && !is_among(step.byte, "dmyHIMSj"))) return !(invalid = true);
      rest = rest.after(1);
      switch (step.byte) {
        case 'c': shorthand = "Y-m-d H:M:S"; break;
        case 'x': shorthand = "Y-m-d"; break;
        case 'X': case 'T': shorthand = "H:M:S"; break;
        case '%': case 'a': case 'A': case 'w': case 'u': case 'd': case 'b': case 'h': case 'B': case 'm': case 'y': case 'Y':
        case 'G': case 'V': case 'H': case 'I': case 'p': case 'M': case 'S': case 'f': case 'g': case 'n': case 'z': case 'Z':
        case 'j': case 'U': case 'W': return true;
        default: return !(invalid = true);
      }
    }
    step = {(u8)*shorthand, *shorthand >= 'A', false};
    shorthand++;
    return true;
  }
};

// The digits of a numeric directive.
__device__ inline i32 directive_width(u8 directive) {
  switch (directive) {
    case 'w': case 'u': return 1;
    case 'g': case 'j': return 3;
    case 'Y': case 'G': return 4;
    case 'f': return 6;
    case 'n': return 9;
    default: return 2;
  }
}

// Names are ten bytes apart, and end at a space.
__device__ inline const char* weekday_name(i32 from_sunday) {
  return &"Sunday    Monday    Tuesday   Wednesday Thursday  Friday    Saturday  "[10 * from_sunday];
}

__device__ inline const char* month_name(i32 month) {
  return &"January   February  March     April     May       June      July      August    September October   November  December  "[10 * (month - 1)];
}
