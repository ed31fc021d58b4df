// The digests MD5 (RFC 1321), SHA-1 and SHA-256 (FIPS 180-4). Rounds are unrolled, so that
// a block stays in registers.
#pragma once
#include "encodings.cuh"
#include "words.cuh"

__device__ __forceinline__ u32 rotated_left(u32 x, i32 bits) { return x << bits | x >> (32 - bits); }
__device__ __forceinline__ u32 rotated_right(u32 x, i32 bits) { return rotated_left(x, 32 - bits); }
__device__ __forceinline__ u32 swapped_bytes(u32 x) { return (rotated_left(x, 8) & 0x00ff00ff) | (rotated_right(x, 8) & 0xff00ff00); }

struct MD5 {
  static constexpr i32 words = 4;
  static constexpr bool big_endian = false;
  u32 state[words] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

  __device__ __forceinline__ void absorb(u32* block) {
    constexpr u32 sines[64] = {
      0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
      0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
      0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
      0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
      0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
      0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
      0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
      0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
    };
    constexpr i32 shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    u32 a = state[0], b = state[1], c = state[2], d = state[3];
#pragma unroll
    for (i32 i = 0; i < 64; i++) {
      const u32 mixed = i < 16 ? (b & c) | (~b & d) : i < 32 ? (d & b) | (~d & c) : i < 48 ? b ^ c ^ d : c ^ (b | ~d);
      const i32 word = i < 16 ? i : i < 32 ? 5 * i + 1 : i < 48 ? 3 * i + 5 : 7 * i;
      const u32 next = b + rotated_left(a + mixed + sines[i] + block[word % 16], shifts[i / 16][i % 4]);
      a = d, d = c, c = b, b = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  }
};

struct SHA1 {
  static constexpr i32 words = 5;
  static constexpr bool big_endian = true;
  u32 state[words] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};

  __device__ __forceinline__ void absorb(u32* block) {
    u32 a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
#pragma unroll
    for (i32 i = 0; i < 80; i++) {
      if (i >= 16) block[i % 16] = rotated_left(block[(i + 13) % 16] ^ block[(i + 8) % 16] ^ block[(i + 2) % 16] ^ block[i % 16], 1);
      const u32 mixed = i < 20 ? (b & c) | (~b & d) : i >= 40 && i < 60 ? (b & c) | (b & d) | (c & d) : b ^ c ^ d;
      const u32 constant = i < 20 ? 0x5a827999 : i < 40 ? 0x6ed9eba1 : i < 60 ? 0x8f1bbcdc : 0xca62c1d6;
      const u32 next = rotated_left(a, 5) + mixed + e + constant + block[i % 16];
      e = d, d = c, c = rotated_left(b, 30), b = a, a = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
  }
};

struct SHA256 {
  static constexpr i32 words = 8;
  static constexpr bool big_endian = true;
  u32 state[words] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

  __device__ __forceinline__ void absorb(u32* block) {
    constexpr u32 cube_roots[64] = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
      0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
      0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
      0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
      0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
      0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
      0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
    };
    u32 a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
    for (i32 i = 0; i < 64; i++) {
      if (i >= 16) {
        const u32 early = block[(i + 1) % 16], late = block[(i + 14) % 16];
        block[i % 16] += block[(i + 9) % 16] + (rotated_right(early, 7) ^ rotated_right(early, 18) ^ early >> 3) +
                         (rotated_right(late, 17) ^ rotated_right(late, 19) ^ late >> 10);
      }
      const u32 first = h + (rotated_right(e, 6) ^ rotated_right(e, 11) ^ rotated_right(e, 25)) + ((e & f) ^ (~e & g)) + cube_roots[i] + block[i % 16];
      const u32 second = (rotated_right(a, 2) ^ rotated_right(a, 13) ^ rotated_right(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  }
};

// The text is followed by a set bit, zeros, and its length in bits, which ends a block of 64 bytes.
template <class Hash>
__device__ __noinline__ Str digest(Scratch& scratch, Str s) {
  WordWriter out(scratch, 8 * Hash::words);
  if (!out.words) return {};
  Hash hash;
  ROLLED for (i64 start = 0; start < s.length + 9LL; start += 64) {
    u32 block[16];
#pragma unroll
    for (i32 i = 0; i < 8; i++) {
      const i64 left = s.length - start - 8 * i;
      u64 word = left > 0 ? word_at(s, start + 8 * i) : 0;
      if (left >= 0 && left < 8) word |= 0x80ULL << 8 * left;
      block[2 * i] = Hash::big_endian ? swapped_bytes(word) : (u32)word;
      block[2 * i + 1] = Hash::big_endian ? swapped_bytes(word >> 32) : (u32)(word >> 32);
    }
    if (start + 64 >= s.length + 9LL) block[14 + Hash::big_endian] = (u32)s.length << 3, block[15 - Hash::big_endian] = s.length >> 29;
    hash.absorb(block);
  }
#pragma unroll
  for (i32 i = 0; i < Hash::words; i++) {
    const u32 word = Hash::big_endian ? hash.state[i] : swapped_bytes(hash.state[i]);
#pragma unroll
    for (i32 shift = 28; shift >= 0; shift -= 4) put_nibble(out, word >> shift & 15, 'a');
  }
  return out.finish();
}
