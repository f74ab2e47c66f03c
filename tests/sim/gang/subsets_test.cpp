#include <bit>
#include <cmath>
#include <map>

#include "gangq/sim/gang/simd/masks.hpp"
#include "support/property.hpp"

namespace gangq::gang::sim::test {

// Up to 16 processors are drawn from a table, and more by Floyd's method.
TEST_CASE("every subset of the tied processors is equally likely") {
  engine::Stream stream({}, engine::Purpose::ties);
  struct Draw {
    std::uint64_t among;
    int count;
    int subsets;
  };
  for (const auto& [among, count, subsets] : {Draw{0b1011'0110, 2, 10},
                                              {0xF0F0'F0F0, 3, 560},
                                              {0xFFFF, 16, 1},
                                              {0x1'FFFF, 2, 136},
                                              {0x1'FFFF, 5, 6188},
                                              {~std::uint64_t{0}, 63, 64}}) {
    constexpr int kEach = 20;
    std::map<std::uint64_t, int> seen;
    for (int draw = 0; draw < kEach * subsets; ++draw) ++seen[mask_kernels().choose(among, count, &stream)];
    double chi_square = 0;
    int wrong = 0;
    for (const auto& [subset, times] : seen) {
      wrong += (subset & ~among) != 0 || std::popcount(subset) != count ? 1 : 0;
      chi_square += std::pow(times - kEach, 2) / kEach;
    }
    CHECK(wrong == 0);
    CHECK(std::ssize(seen) == subsets);
    CHECK(chi_square < subsets + 4 * std::sqrt(2 * subsets));
  }
}

}  // namespace gangq::gang::sim::test
