#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace gangq::gang::sim {

/// All subsets of up to 16 things as bit masks, so that one random number picks one.
class Subsets {
 public:
  static constexpr int kMostThings = 16;

  Subsets() {
    for (int things = 0; things <= kMostThings; ++things) {
      counts_[things][0] = 1;
      for (int size = 1; size <= things; ++size)
        counts_[things][size] = counts_[things - 1][size - 1] + counts_[things - 1][size];
    }
    for (int size = 1; size <= kMostThings; ++size)
      firsts_[size] = firsts_[size - 1] + count(kMostThings, size - 1);
    auto next = firsts_;
    for (std::uint32_t mask = 0; mask < masks_.size(); ++mask) masks_[next[std::popcount(mask)]++] = mask;
  }

  [[nodiscard]] std::uint32_t count(int things, int size) const { return counts_[things][size]; }
  /// The subsets of one size in increasing order, so those of fewer things come first.
  [[nodiscard]] std::uint64_t at(int size, std::uint32_t index) const {
    return masks_[firsts_[size] + index];
  }

 private:
  std::array<std::array<std::uint16_t, kMostThings + 1>, kMostThings + 1> counts_{};
  std::array<std::uint32_t, kMostThings + 1> firsts_{};
  std::array<std::uint16_t, 1 << kMostThings> masks_{};
};

inline const Subsets& subsets() {
  static const Subsets table;
  return table;
}

}  // namespace gangq::gang::sim
