#pragma once
// The search for the next gang to migrate, on at most 64 processors.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gangq/sim/gang/queues/job.hpp"
#include "gangq/sim/gang/simd/masks.hpp"

namespace gangq::gang::sim {

/// A place in a policy's order as one number, whose top `kCostBits` are zero.
struct Turn {
  std::uint64_t high;
  std::uint64_t low;
};
inline constexpr int kCostBits = 10;

inline Turn turn_of(const Order& order) {
  const std::uint64_t rank = engine::ordered_bits(order.rank + 0.0);  // Adding makes -0 zero.
  return {rank >> kCostBits, rank << (64 - kCostBits) | static_cast<std::uint64_t>(order.number)};
}

struct alignas(32) MoveEntry {
  std::uint64_t mask;
  Turn turn;
  Gang* gang;
};

/// Slots 0 to 63.
struct MaskRow : MaskBlock {
  std::uint64_t used = 0;
};

inline constexpr int kPageSlots = 512;
inline constexpr int kSizeBits = 7;

/// Further slots, transposed: each bitmap has a bit for each of them.
struct alignas(64) MaskPage {
  using Bitmap = std::array<std::uint64_t, kPageSlots / kMaskBits>;
  std::array<Bitmap, kSizeBits> sizes{};  ///< The sizes in binary.
  std::array<Bitmap, kMaskBits> at{};     ///< By processor.
};

/// What all masks of a page keep to.
struct PageLabel {
  std::uint64_t among;
  int least_size;
  int most_size;
};

struct MoveTable {
  const MaskRow* row;
  const MoveEntry* entries;  ///< By slot.
  const MaskPage* pages;
  const std::vector<PageLabel>& labels;
};

/// Where the tasks of a gang that are on `busy` processors may move.
struct Moves {
  std::uint64_t busy;
  std::uint64_t targets;
  std::span<const std::uint64_t> clusters;
  bool grid;  ///< They may leave their clusters.
};

/// Of the gangs that have an idle processor, the one that can move in the fewest moves, ties by turn. Those
/// that can do so within their clusters come first.
using NearestKernel = Candidate (*)(const MoveTable& table, const Moves& moves);

/// Every instruction set gives the same results.
NearestKernel nearest_kernel();

}  // namespace gangq::gang::sim
