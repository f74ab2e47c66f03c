// The kernel of moves.hpp. masks.cpp includes it once for each instruction set, after its own helpers.

constexpr int kGridCost = 2 * kMaskBits;
constexpr int kImpossible = 2 * kGridCost;

/// A mask's moves, plus a penalty where they leave its clusters. It needs a target for each busy processor,
/// and cannot use those that it has. All clusters together must have enough.
HWY_INLINE uint64_t move_cost(uint64_t mask, const Moves& moves) {
  const uint64_t needs = mask & (moves.busy | moves.targets);
  int lack = 0;  // Negative if a cluster has too few targets.
  for (const uint64_t cluster : moves.clusters)
    lack |= std::popcount(moves.targets & cluster) - std::popcount(needs & cluster);
  return std::popcount(mask & moves.busy) | (lack >> 31 & (moves.grid ? kGridCost : kImpossible));
}

/// The slot of least cost, and then turn, among those that it has seen.
struct Cheapest {
  Turn key{uint64_t{kImpossible} << (64 - kCostBits), 0};
  uint64_t slot = 0;

  [[nodiscard]] int cost() const { return static_cast<int>(key.high >> (64 - kCostBits)); }

  /// Without a branch, which would be mispredicted.
  HWY_INLINE void see(const MoveTable& table, uint64_t at, const Moves& moves) {
    __extension__ using Wide = unsigned __int128;
    const MoveEntry& entry = table.entries[at];
    const Turn next{entry.turn.high | move_cost(entry.mask, moves) << (64 - kCostBits), entry.turn.low};
    const uint64_t better = -uint64_t{(Wide{next.high} << 64 | next.low) < (Wide{key.high} << 64 | key.low)};
    key = {key.high ^ ((key.high ^ next.high) & better), key.low ^ ((key.low ^ next.low) & better)};
    slot ^= (slot ^ at) & better;
  }
};

constexpr hn::RebindToSigned<decltype(kWords)> kCounts;

/// The set bits of each word. Under AVX2 it is far shorter to add those of bytes, and to compare as signed.
HWY_INLINE auto count_bits(hn::Vec<decltype(kWords)> words) {
#if HWY_TARGET == HWY_AVX2
  const hn::Repartition<std::uint8_t, decltype(kWords)> bytes;
  return hn::BitCast(kCounts, hn::SumsOf8(hn::PopulationCount(hn::BitCast(bytes, words))));
#else
  return hn::BitCast(kCounts, hn::PopulationCount(words));
#endif
}

/// The slots of the row whose masks have an idle processor and enough targets.
HWY_INLINE uint64_t movable(const MaskRow& row, const Moves& moves) {
  constexpr std::size_t kShortQueue = 16;  // A loop over just the used slots would be mispredicted.
  const auto no_room = hn::Set(kCounts, std::popcount(moves.targets) + 1);
  const auto can_move = [&](auto masks) HWY_ATTR {
    return hn::And(
        hn::RebindMask(
            kWords, hn::Lt(count_bits(hn::And(masks, hn::Set(kWords, moves.busy | moves.targets))), no_room)),
        hn::Ne(hn::And(masks, hn::Set(kWords, ~moves.busy)), hn::Zero(kWords)));
  };
  return row.used &
         (row.used >> kShortQueue == 0
              ? bits_where(kWords, row.masks.data(), kShortQueue, can_move)
              : bits_where(kWords, row.masks.data(), row.used >> 32 == 0 ? 32 : kMaskBits, can_move));
}

/// A number of `kBits` for each slot in one vector of a page, in binary. It begins as the slot's size.
template <int kBits>
class Counters {
 public:
  HWY_INLINE Counters(const MaskPage& page, std::size_t word) : page_(page), word_(word) {
    for (int bit = 0; bit < kBits; ++bit)
      hn::Store(hn::Load(kWords, &page.sizes[bit][word]), kWords, planes_[bit].data());
  }

  /// Takes off the slot's tasks that are on `processors`. Returns the slots that have any.
  HWY_INLINE auto subtract(uint64_t processors) {
    auto any = hn::Zero(kWords);
    for (; processors != 0; processors &= processors - 1) {
      auto borrow = hn::Load(kWords, &page_.at[std::countr_zero(processors)][word_]);
      any = hn::Or(any, borrow);
      for (MaskPage::Bitmap& plane : planes_) {
        const auto before = hn::Load(kWords, plane.data());
        hn::Store(hn::Xor(before, borrow), kWords, plane.data());
        borrow = hn::AndNot(before, borrow);
      }
    }
    return any;
  }

  [[nodiscard]] HWY_INLINE auto at_most(int most) const {
    const auto bound = static_cast<uint64_t>(std::min(most, (1 << kBits) - 1));
    auto above = hn::Zero(kWords);
    for (int bit = 0; bit < kBits; ++bit) {
      const auto plane = hn::Load(kWords, planes_[bit].data());
      above = hn::OrAnd(hn::And(plane, above), hn::Or(plane, above), hn::Set(kWords, (bound >> bit & 1) - 1));
    }
    return hn::Not(above);
  }

  /// Of the slots in `among`, those with the least number.
  template <typename Slots>
  [[nodiscard]] HWY_INLINE Slots least(Slots among) const {
    for (int bit = kBits; bit-- > 0;) {
      const auto plane = hn::Load(kWords, planes_[bit].data());
      const bool some_lower = !hn::AllTrue(kWords, hn::Eq(hn::AndNot(plane, among), hn::Zero(kWords)));
      among = hn::AndNot(hn::And(plane, hn::Set(kWords, -uint64_t{some_lower})), among);
    }
    return among;
  }

 private:
  alignas(64) std::array<MaskPage::Bitmap, kBits> planes_;
  const MaskPage& page_;
  std::size_t word_;
};

/// Of the slots in `among`, sees those with the fewest moves while they may beat `best` after a `penalty`.
template <int kBits, typename Slots>
HWY_INLINE void see_nearest(const Counters<kBits>& tasks, Slots among, int penalty, const MoveTable& table,
                            std::size_t first, const Moves& moves, Cheapest& best) {
  const auto any = [](auto bits) HWY_ATTR { return hn::Ne(bits, hn::Zero(kWords)); };
  while (best.cost() >= penalty && !hn::AllFalse(kWords, any(among))) {
    alignas(64) MaskPage::Bitmap hits;
    const auto nearest = tasks.least(among);
    hn::Store(nearest, kWords, hits.data());
    for (uint64_t lanes = bits_where(kWords, hits.data(), 1, any); lanes != 0; lanes &= lanes - 1) {
      const std::size_t lane = std::countr_zero(lanes);
      for (uint64_t rest = hits[lane]; rest != 0; rest &= rest - 1)
        best.see(table, first + lane * kMaskBits + std::countr_zero(rest), moves);
    }
    // More are left only if those were spread over clusters, and could not stay in them.
    among = hn::And(hn::AndNot(nearest, among), tasks.at_most(best.cost() - penalty));
  }
}

template <int kBits>
HWY_INLINE void search_page(const MoveTable& table, std::size_t page, const Moves& moves, Cheapest& best) {
  const uint64_t idle = table.labels[page].among & ~moves.busy;
  for (std::size_t word = 0; word < kPageSlots / kMaskBits; word += hn::Lanes(kWords)) {
    const std::size_t first = kMaskBits + page * kPageSlots + word * kMaskBits;
    Counters<kBits> tasks(table.pages[page], word);
    const auto on_closed = tasks.subtract(idle & ~moves.targets);
    const bool leaves = moves.grid && best.cost() >= kGridCost;
    const auto at_home = tasks.at_most(std::popcount(idle & moves.targets));
    const auto abroad = leaves ? tasks.at_most(std::popcount(moves.targets)) : at_home;
    const auto exposed = hn::Or(on_closed, tasks.subtract(idle & moves.targets));
    see_nearest(tasks, hn::And(hn::And(at_home, exposed), tasks.at_most(best.cost())), 0, table, first, moves,
                best);
    if (!leaves || best.cost() < kGridCost) continue;
    see_nearest(tasks, hn::And(hn::And(abroad, exposed), tasks.at_most(best.cost() - kGridCost)), kGridCost,
                table, first, moves, best);
  }
}

HWY_NOINLINE Cheapest search_pages(const MoveTable& table, const Moves moves, Cheapest best) {
  for (std::size_t page = 0; page < table.labels.size(); ++page) {
    const auto [among, least_size, most_size] = table.labels[page];
    const uint64_t idle = among & ~moves.busy;
    const int needs = least_size - std::popcount(idle & ~moves.targets);
    const int penalty = needs <= std::popcount(idle & moves.targets) ? 0
                        : moves.grid                                 ? kGridCost
                                                                     : 2 * kImpossible;
    if (idle == 0 || needs > std::popcount(moves.targets) ||
        std::max(0, least_size - std::popcount(idle)) + penalty > best.cost())
      continue;
    most_size < 16 ? search_page<4>(table, page, moves, best)
                   : search_page<kSizeBits>(table, page, moves, best);
  }
  return best;
}

Candidate nearest(const MoveTable& table, const Moves& moves) {
  Cheapest best;
  // From both ends, since there are mostly one or two.
  for (uint64_t rest = movable(*table.row, moves); rest != 0;) {
    const int last = 63 - std::countl_zero(rest);
    best.see(table, std::countr_zero(rest), moves);
    best.see(table, last, moves);
    rest &= (rest - 1) & ~(uint64_t{1} << last);
  }
  if (!table.labels.empty()) best = search_pages(table, moves, best);
  if (best.cost() >= kImpossible) return {};
  return {table.entries[best.slot].gang, best.cost() < kGridCost, best.cost() % kGridCost};
}
