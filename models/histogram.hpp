#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace gangq {

/// Counts of non-negative values in constant memory. Bin 0 holds the zeros; the others split each power
/// of two from 2^-64 to 2^64 into 256 equal parts, so a bin is at most 0.4% wide.
class Histogram {
 public:
  struct Bin {
    std::int32_t index = 0;
    std::int64_t count = 0;
    bool operator==(const Bin&) const = default;
  };

  void add(double value) {
    const std::int64_t index = (std::bit_cast<std::int64_t>(value) >> kShift) - kOffset;
    const auto bin = static_cast<std::size_t>(std::clamp<std::int64_t>(index, 0, kOctaves * kParts - 1));
    std::vector<std::int64_t>& octave = octaves_[bin / kParts];
    if (octave.empty()) [[unlikely]]
      octave.resize(kParts);
    ++octave[bin % kParts];
  }

  /// The bins that are not empty, in increasing order.
  [[nodiscard]] std::vector<Bin> bins() const {
    std::vector<Bin> filled;
    for (std::int32_t octave = 0; octave < kOctaves; ++octave) {
      std::int32_t index = octave * kParts;
      for (const std::int64_t count : octaves_[octave]) {
        if (count > 0) filled.push_back({index, count});
        ++index;
      }
    }
    return filled;
  }

  /// Bin `index` holds the values from its lower edge up to its upper edge.
  static double lower_edge(std::int32_t index) {
    return index == 0 ? 0 : std::bit_cast<double>((index + kOffset) << kShift);
  }
  static double upper_edge(std::int32_t index) { return index == 0 ? 0 : lower_edge(index + 1); }

 private:
  static constexpr int kShift = 52 - 8;
  static constexpr std::int64_t kOffset = (1023 - 64) << 8;
  static constexpr std::int32_t kOctaves = 128;
  static constexpr std::int32_t kParts = 256;

  std::array<std::vector<std::int64_t>, kOctaves>
      octaves_;  // Empty until used, so that a short run is cheap.
};

}  // namespace gangq
