#pragma once

#include <cstdint>
#include <vector>

#include "gangq/sim/gang/gang.hpp"
#include "gangq/sim/gang/line.hpp"
#include "gangq/sim/gang/simd/masks.hpp"

namespace gangq::gang::sim {

/// Waiting gangs by the mask of their processors. Gangs with one mask form a line, of which only the first
/// can be next. A block holds the masks of one numeric range, so they share their high bits, and a search
/// skips the block when one of those is busy. That keeps a pass far below linear in the backlog.
class MaskIndex {
 public:
  MaskIndex() { clear(); }

  void add(Gang& gang, std::uint64_t mask);
  /// No earlier gang may have the same mask.
  void remove(const Gang& gang);

  [[nodiscard]] bool empty() const { return masks_ == 0; }

  /// Calls `visit` with the first gang of each mask that has no processor in `busy`.
  template <typename Visit>
  void for_each_avoiding(std::uint64_t busy, const Visit& visit) {
    const int found = kernels_.avoiding(table(), busy, found_.data());
    for (int index = 0; index < found; ++index) visit(*lines_[found_[index]].first());
  }

 private:
  struct Range {
    std::uint64_t from;
    int block;
  };

  [[nodiscard]] MaskTable table() const {
    return {blocks_.data(), used_.data(), common_.data(), static_cast<int>(blocks_.size())};
  }
  std::uint64_t& common(int block) { return common_[block / kMaskBits].masks[block % kMaskBits]; }
  [[nodiscard]] std::size_t range_of(std::uint64_t mask) const;
  void clear();
  int new_block();
  int with_room(int block, std::uint64_t mask);
  void insert(int block, std::uint64_t mask, Line<Gang> line);
  [[gnu::noinline]] void split(std::size_t range);
  [[gnu::noinline]] void repack();

  MaskKernels kernels_ = mask_kernels();
  std::vector<Range> ranges_;  // In increasing order.
  std::vector<MaskBlock> blocks_;
  std::vector<std::uint64_t> used_;
  std::vector<MaskBlock> common_;
  std::vector<Line<Gang>> lines_;  // By slot. The first gang of a line knows the slot.
  std::vector<int> found_;
  std::size_t masks_ = 0;
};

}  // namespace gangq::gang::sim
