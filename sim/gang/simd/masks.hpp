#pragma once
// Work on sets of at most 64 processors, each a bit mask, in the vector instructions that the CPU has.

#include <array>
#include <cstdint>

#include "gangq/sim/engine/random.hpp"

namespace gangq::gang::sim {

inline constexpr int kMaskBits = 64;

/// Queue lengths in binary: plane i is the set of processors whose length has bit i.
struct Lengths {
  std::array<std::uint64_t, 32> planes{};
  std::size_t width = 1;  ///< The planes from here on are empty.

  void lengthen(std::uint64_t set) {
    for (std::size_t bit = 0, end = width; bit < end; ++bit) set &= ~(planes[bit] ^= set);
    if (set != 0) planes[width++] = set;
  }
  void shorten(std::uint64_t set) {
    for (std::size_t bit = 0, end = width; bit < end; ++bit) set &= planes[bit] ^= set;
    if (width > 3 && planes[width - 1] == 0) [[unlikely]]
      --width;
  }
  [[nodiscard]] int of(int processor) const {
    int length = 0;
    for (std::size_t bit = 0; bit < width; ++bit)
      length |= static_cast<int>(planes[bit] >> processor & 1) << bit;
    return length;
  }
};

struct alignas(64) MaskBlock {
  std::array<std::uint64_t, kMaskBits> masks{};
};

/// The mask of an unused slot of SplitMasks.
inline constexpr std::uint64_t kHole = ~std::uint64_t{0};

struct alignas(64) HalfBlock {
  std::array<std::uint32_t, kMaskBits> of{};
};

/// Masks with their halves apart, so that a cluster of up to 32 processors reads only the low ones.
struct SplitMasks {
  const HalfBlock* low;
  const HalfBlock* high;
  int blocks;
};

/// Blocks of masks. Mask j of block i is slot 64 i + j.
struct MaskTable {
  const MaskBlock* blocks;
  const std::uint64_t* used;  ///< For each block, its slots that are used.
  const MaskBlock* common;    ///< For each block, bits that all its masks have.
  int count;
};

struct MaskKernels {
  /// `count` of the processors in `among`: at random, or without a stream the lowest.
  std::uint64_t (*choose)(std::uint64_t among, int count, engine::Stream* stream);
  /// The `count` with the least lengths; `choose` breaks ties.
  std::uint64_t (*shortest)(const Lengths& lengths, std::uint64_t among, int count, engine::Stream* stream);
  /// The slots of a block that hold `mask`.
  std::uint64_t (*equal)(const MaskBlock& block, std::uint64_t mask);
  /// Writes in order the slots whose masks avoid `busy`, and returns how many there are. If they `start`,
  /// each adds its mask to `busy`.
  int (*scan)(const SplitMasks& list, std::uint64_t busy, bool start, int* slots);
  /// As `scan`, in no order.
  int (*avoiding)(const MaskTable& table, std::uint64_t busy, int* slots);
};

/// Every instruction set gives the same results.
MaskKernels mask_kernels();

}  // namespace gangq::gang::sim
