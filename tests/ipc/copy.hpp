// The reference copy: what a thread, a wave, a workgroup or a grid can move, at any alignment.
//
// A copy by few threads is bound by latency, so each thread loads several 16-byte words before it
// stores any. Stores are always aligned; a misaligned source is read in aligned words and shifted.
#pragma once

#include <hip/hip_runtime.h>
#include <stdint.h>

namespace ipc {

__device__ __forceinline__ uint32_t join(uint32_t low, uint32_t high, unsigned bits) {
  return __funnelshift_r(low, high, bits);
}

// The 16 bytes that start `4 * skip` bytes and `bits` bits into a pair of words.
template <int skip>
__device__ __forceinline__ uint4 realign(const uint4& a, const uint4& b, unsigned bits) {
  const uint32_t w[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
  return make_uint4(join(w[skip], w[skip + 1], bits), join(w[skip + 1], w[skip + 2], bits),
                    join(w[skip + 2], w[skip + 3], bits), join(w[skip + 3], w[skip + 4], bits));
}

// With a negative `skip` the source is aligned too. Returns the first word that is left to copy.
template <int depth, int skip>
__device__ __forceinline__ size_t copy_batches(uint4* __restrict__ dest, const uint4* __restrict__ source,
                                               size_t i, size_t words, unsigned stride, unsigned bits) {
  for (; i + size_t(depth - 1) * stride < words; i += size_t(depth) * stride) {
    uint4 low[depth], high[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      low[k] = source[i + size_t(k) * stride];
      if constexpr (skip >= 0) high[k] = source[i + size_t(k) * stride + 1];
    }
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      if constexpr (skip >= 0) low[k] = realign<skip>(low[k], high[k], bits);
      dest[i + size_t(k) * stride] = low[k];
    }
  }
  return i;
}

template <int depth, int skip>
__device__ __forceinline__ void copy_words(uint4* dest, const uint4* source, size_t words,
                                           unsigned rank, unsigned size, unsigned bits) {
  const size_t rest = copy_batches<depth, skip>(dest, source, rank, words, size, bits);
  copy_batches<1, skip>(dest, source, rest, words, size, bits);
}

// All `size` threads call this, each with its `rank`. `depth` words need 4 registers each.
template <int depth>
__device__ __forceinline__ void copy(void* to, const void* from, size_t bytes, unsigned rank,
                                     unsigned size) {
  char* dest = static_cast<char*>(to);
  const char* source = static_cast<const char*>(from);
  const unsigned shift = (uintptr_t(source) - uintptr_t(dest)) % 16;
  // Shifting reads a word either side of those copied, so it stays that far from both ends.
  const size_t margin = shift ? 16 : 0, head = -uintptr_t(dest) % 16 + margin;
  const size_t words = bytes > head + margin ? (bytes - head - margin) / 16 : 0;
  const size_t first = words ? head : bytes, tail = first + 16 * words;
  for (size_t i = rank; i < first; i += size) dest[i] = source[i];
  for (size_t i = tail + rank; i < bytes; i += size) dest[i] = source[i];
  if (!words) return;

  uint4* out = reinterpret_cast<uint4*>(dest + head);
  const uint4* in = reinterpret_cast<const uint4*>(source + head - shift);
  const unsigned bits = shift % 4 * 8;
  constexpr int half = depth / 2;
  if (!shift) copy_words<depth, -1>(out, in, words, rank, size, 0);
  else if (shift < 4) copy_words<half, 0>(out, in, words, rank, size, bits);
  else if (shift < 8) copy_words<half, 1>(out, in, words, rank, size, bits);
  else if (shift < 12) copy_words<half, 2>(out, in, words, rank, size, bits);
  else copy_words<half, 3>(out, in, words, rank, size, bits);
}

}  // namespace ipc
