#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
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
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(value) >> kShift;
    std::unique_ptr<Octave>& octave = octaves_[bits / kParts];
    if (!octave) [[unlikely]]
      octave = std::make_unique<Octave>();
    ++(*octave)[bits % kParts].count;
  }

  /// The bins that are not empty, in increasing order.
  [[nodiscard]] std::vector<Bin> bins() const {
    std::vector<Bin> filled;
    for (std::int64_t exponent = -kOctaves / 2; exponent < kOctaves / 2;
         ++exponent) {  // Negative values first.
      const Octave* octave = octaves_[exponent & (kOctaves - 1)].get();
      for (std::int64_t part = 0; octave != nullptr && part < kParts; ++part) {
        if ((*octave)[part].count == 0) continue;
        const auto index = static_cast<std::int32_t>(
            std::clamp<std::int64_t>(exponent * kParts + part - kOffset, 0, kBins - 1));
        if (filled.empty() || filled.back().index != index) filled.push_back({index, 0});
        filled.back().count += (*octave)[part].count;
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
  static constexpr std::int64_t kParts = 256;
  static constexpr std::int64_t kBins = 128 * kParts;
  static constexpr std::int64_t kOctaves = 4096;  // One for each sign and exponent.

  /// A type of its own, so that the compiler knows that counting changes no other number.
  struct Part {
    std::int64_t count = 0;
  };
  using Octave = std::array<Part, kParts>;
  std::array<std::unique_ptr<Octave>, kOctaves> octaves_;  // Null until used, so that a short run is cheap.
};

}  // namespace gangq
