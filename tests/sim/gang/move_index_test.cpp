#include "gangq/sim/gang/queues/move_index.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <random>
#include <tuple>

#include "support/property.hpp"

namespace gangq::gang::sim::test {
namespace {

using Masks = std::map<Gang*, std::uint64_t>;

Candidate nearest_of_all(const Masks& waiting, const Moves& moves) {
  const auto key = [](const Candidate& of) {
    return std::tuple(!of.local, of.moves, of.gang->order.rank, of.gang->order.number);
  };
  Candidate best;
  for (const auto& entry : waiting) {
    const std::uint64_t mask = entry.second;
    const auto has_targets = [&](std::uint64_t among) {
      return std::popcount(mask & moves.busy & among) <= std::popcount(moves.targets & ~mask & among);
    };
    if ((mask & ~moves.busy) == 0 || !has_targets(~std::uint64_t{0})) continue;
    const Candidate next{entry.first, std::ranges::all_of(moves.clusters, has_targets),
                         std::popcount(mask & moves.busy)};
    if ((next.local || moves.grid) && (best.gang == nullptr || key(next) < key(best))) best = next;
  }
  return best;
}

}  // namespace

// The backlog rises until sizes get pages of their own, turns over until those are sparse, and drains.
TEST_CASE("the index of a long backlog finds the gang that a plain search finds") {
  const std::vector<std::uint64_t> clusters{0xFFFF, 0xFFFF'FFFF'FFFF'0000};
  std::mt19937_64 random(1);
  const auto some_of = [&](std::uint64_t among, int count) {
    std::uint64_t mask = 0;
    while (std::popcount(mask) < count) mask |= among & std::uint64_t{1} << random() % 64;
    return mask;
  };
  MoveIndex index(clusters);
  std::deque<Gang> gangs;
  Masks waiting;
  int wrong = 0;
  int found = 0;
  for (int step = 0; step < 30'000 || !waiting.empty(); ++step) {
    while (std::ssize(waiting) < (step < 3000 ? step : step < 30'000 ? 300 : 0)) {
      const int kind = static_cast<int>(random() % 20);
      const std::uint64_t among = kind == 0 ? ~std::uint64_t{0} : clusters[kind < 5 ? 0 : 1];
      const int tasks = kind > 12 ? 8 : 1 + static_cast<int>(random() % (kind == 5 ? 40 : 12));
      Gang& gang =
          gangs.emplace_back(Gang{{0.5 * static_cast<int>(random() % 3) - 0.5, std::ssize(gangs)}, tasks});
      index.add(gang, waiting[&gang] = some_of(among, tasks));
    }
    const std::uint64_t idle = some_of(~std::uint64_t{0}, 1 + static_cast<int>(random() % 48));
    const Moves moves{~idle, random() % 2 == 0 ? idle : idle & random(), clusters, random() % 3 > 0};
    const Candidate next = index.nearest(moves);
    if (step % 61 == 0 || waiting.size() < 70) {
      const Candidate plain = nearest_of_all(waiting, moves);
      found += plain.gang != nullptr ? 1 : 0;
      wrong += next.gang != plain.gang ||
                       (next.gang != nullptr && (next.local != plain.local || next.moves != plain.moves))
                   ? 1
                   : 0;
    }
    if (next.gang == nullptr) continue;
    index.remove(*next.gang);
    waiting.erase(next.gang);
  }
  CHECK(wrong == 0);
  CHECK(found > 200);
  CHECK(index.empty());
}

}  // namespace gangq::gang::sim::test
