#include "gangq/sim/gang/simd/masks.hpp"

#include <algorithm>
#include <bit>

#include "gangq/sim/gang/simd/moves.hpp"
#include "gangq/sim/gang/simd/subsets.hpp"

// Highway compiles the rest of this file once for each instruction set.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gangq/sim/gang/simd/masks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gangq::gang::sim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::uint64_t;

constexpr hn::CappedTag<std::uint32_t, 16> kHalves;
constexpr hn::CappedTag<uint64_t, 8> kWords;

HWY_INLINE uint64_t lowest_bits(int count) {
  return count >= kMaskBits ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Highway keeps mask bits in bytes, lowest first.
static_assert(std::endian::native == std::endian::little);

/// Bit i is set where `test` holds for values[i]. It looks at whole vectors, and at least `count` values.
template <typename Tag, typename Test>
HWY_INLINE uint64_t bits_where(Tag tag, const hn::TFromD<Tag>* values, std::size_t count, const Test& test) {
  uint64_t bits = 0;
  for (std::size_t at = 0; at < count; at += hn::Lanes(tag)) {
    uint64_t lanes = 0;
    hn::StoreMaskBits(tag, test(hn::Load(tag, values + at)), reinterpret_cast<std::uint8_t*>(&lanes));
    bits |= lanes << at;
  }
  return bits;
}

/// Spreads the low bits of `bits` over the set bits of `mask`.
HWY_INLINE uint64_t deposit(uint64_t bits, uint64_t mask) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _pdep_u64(bits, mask);
#else
  uint64_t spread = 0;
  for (; bits != 0 && mask != 0; bits >>= 1, mask &= mask - 1) spread |= mask & -mask & -(bits & 1);
  return spread;
#endif
}

// Floyd's method, for the chosen or for the others if they are fewer.
HWY_NOINLINE uint64_t draw_subset(int size, int count, engine::Stream& stream) {
  const int draws = std::min(count, size - count);
  uint64_t drawn = 0;
  int last = size - draws;
  do {  // The unwanted ones of four draws are masked off without a branch.
    for (const int end = last + 4; last < end; ++last) {
      const uint64_t bit = uint64_t{last < size} << stream.below(last + 1) % kMaskBits;
      drawn |= bit | uint64_t{(drawn & bit) != 0} << last % kMaskBits;
    }
  } while (last < size);
  return drawn ^ -uint64_t{draws != count};
}

HWY_INLINE uint64_t choose(uint64_t among, int count, engine::Stream* stream) {
  if (stream == nullptr) return deposit(lowest_bits(count), among);
  const int size = std::popcount(among);
  if (size > Subsets::kMostThings) return deposit(draw_subset(size, count, *stream), among);
  const Subsets& all = subsets();
  return deposit(all.at(count, stream->below(all.count(size, count))), among);
}

// A radix selection from the top bit down, which leaves only the last level of equal lengths to draw from.
uint64_t shortest(const Lengths& lengths, uint64_t among, int count, engine::Stream* stream) {
  uint64_t taken = 0;
  std::int64_t wanted = count;
  const auto select = [&](uint64_t plane) HWY_ATTR {
    const uint64_t shorter = among & ~plane;
    const std::int64_t size = std::popcount(shorter);
    const std::int64_t too_few = (size - wanted) >> 63;
    taken |= shorter & too_few;
    wanted -= size & too_few;
    among = shorter ^ (among & too_few);
  };
  // Mostly enough queues are shorter than 4, and then all higher planes go in one step.
  uint64_t longer = lengths.planes[2] | lengths.planes[3] | lengths.planes[4];
  for (std::size_t bit = 5; bit < lengths.width; ++bit) longer |= lengths.planes[bit];
  if (std::popcount(among & ~longer) >= count) {
    among &= ~longer;
  } else {
    for (std::size_t bit = lengths.width; bit-- > 2;) select(lengths.planes[bit]);
  }
  select(lengths.planes[1]);
  select(lengths.planes[0]);
  return taken | choose(among, static_cast<int>(wanted), stream);
}

uint64_t equal(const MaskBlock& block, uint64_t mask) {
  return bits_where(kWords, block.masks.data(), kMaskBits,
                    [&](auto masks) HWY_ATTR { return hn::Eq(masks, hn::Set(kWords, mask)); });
}

/// Sets `bits` to the lanes of `test(at)`, for the vectors at each `at` of one block.
template <typename Test>
HWY_INLINE void mark_lanes(uint64_t& bits, const Test& test) {
#if HWY_TARGET == HWY_AVX2
  // Leaving the vector unit is the slow step, so four results are narrowed to bytes first.
  const auto four = [&](std::size_t at) HWY_ATTR {
    const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(test(at).raw, test(at + 8).raw),
                                             _mm256_packs_epi32(test(at + 16).raw, test(at + 24).raw));
    const __m256i in_order = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    return uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(in_order))};
  };
  bits = four(0) | four(32) << 32;
#else
  uint64_t joined = 0;
  for (std::size_t at = 0; at < kMaskBits; at += hn::Lanes(kHalves)) {
    uint64_t lanes = 0;
    hn::StoreMaskBits(kHalves, test(at),
                      hn::Lanes(kHalves) >= 8 ? reinterpret_cast<std::uint8_t*>(&bits) + at / 8
                                              : reinterpret_cast<std::uint8_t*>(&lanes));
    joined |= lanes << at;
  }
  if (hn::Lanes(kHalves) < 8) bits = joined;
#endif
}

/// Marks in `hits` the slots of `count` blocks whose masks avoid `busy`, which has only low bits unless
/// `kWide`.
template <bool kWide>
HWY_INLINE void mark_avoiding(const SplitMasks& list, int first, int count, uint64_t busy, uint64_t* hits) {
  const auto low_busy = hn::Set(kHalves, static_cast<std::uint32_t>(busy));
  const auto high_busy = hn::Set(kHalves, static_cast<std::uint32_t>(busy >> 32));
  const HalfBlock* low = list.low + first;
  const HalfBlock* high = list.high + first;
  for (int block = 0; block < count; ++block) {
    mark_lanes(hits[block], [&](std::size_t at) HWY_ATTR {
      auto clashes = hn::And(hn::Load(kHalves, &low[block].of[at]), low_busy);
      if (kWide) clashes = hn::OrAnd(clashes, hn::Load(kHalves, &high[block].of[at]), high_busy);
      return hn::Eq(clashes, hn::Zero(kHalves));
    });
  }
}

// Branches on the data would be mispredicted, so each loop here runs straight through. Where the hits are
// many and starts have made most of them void, it filters again.
int scan(const SplitMasks& list, uint64_t busy, bool start, int* slots) {
  constexpr int kMostVoidHits = 24;
  int found = 0;
  for (int first = 0; first < list.blocks;) {
    const uint64_t filtered = busy;
    const int count = std::min(kMaskBits, list.blocks - first);
    std::array<uint64_t, kMaskBits> hits;
    if (busy >> 32 == 0) {
      mark_avoiding<false>(list, first, count, busy, hits.data());
    } else {
      mark_avoiding<true>(list, first, count, busy, hits.data());
    }
    uint64_t blocks = 0;
    for (int block = count; block-- > 0;) blocks = 2 * blocks + uint64_t{hits[block] != 0};
    for (int tried = 0; blocks != 0 && (tried < kMostVoidHits || busy == filtered); ++tried) {
      const int block = std::countr_zero(blocks);
      const int slot = std::countr_zero(hits[block]);
      hits[block] &= hits[block] - 1;
      blocks &= blocks - uint64_t{hits[block] == 0};
      const uint64_t mask = list.low[first + block].of[slot] | uint64_t{list.high[first + block].of[slot]}
                                                                   << 32;
      const uint64_t taken = uint64_t{(mask & busy) == 0} & uint64_t{mask != kHole};
      slots[found] = (first + block) * kMaskBits + slot;
      found += static_cast<int>(taken);
      busy |= mask & -(taken & uint64_t{start});
    }
    first += std::countr_zero(blocks);
  }
  return found;
}

int avoiding(const MaskTable& table, uint64_t busy, int* slots) {
  const auto avoids = [&](auto masks) HWY_ATTR {
    return hn::Eq(hn::And(masks, hn::Set(kWords, busy)), hn::Zero(kWords));
  };
  int found = 0;
  for (int first = 0; first < table.count; first += kMaskBits) {
    const int count = std::min(kMaskBits, table.count - first);
    uint64_t blocks = bits_where(kWords, table.common[first / kMaskBits].masks.data(), count, avoids);
    for (blocks &= lowest_bits(count); blocks != 0; blocks &= blocks - 1) {
      const int block = first + std::countr_zero(blocks);
      const uint64_t used = table.used[block];
      uint64_t hits =
          used & bits_where(kWords, table.blocks[block].masks.data(), std::bit_width(used), avoids);
      for (; hits != 0; hits &= hits - 1) slots[found++] = block * kMaskBits + std::countr_zero(hits);
    }
  }
  return found;
}

#include "gangq/sim/gang/simd/moves-inl.hpp"

MaskKernels kernels() { return {choose, shortest, equal, scan, avoiding}; }
NearestKernel nearest_pointer() { return nearest; }

}  // namespace
}  // namespace gangq::gang::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gangq::gang::sim {

HWY_EXPORT(kernels);
HWY_EXPORT(nearest_pointer);
NearestKernel nearest_kernel() { return HWY_DYNAMIC_DISPATCH(nearest_pointer)(); }

MaskKernels mask_kernels() { return HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace gangq::gang::sim
#endif
