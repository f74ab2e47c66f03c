#include "gangq/sim/gang/router.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace gangq::gang::sim {

Router::Router(const System& system, const RunRequest& request)
    : routing_(system.dispatch.routing),
      stream_(request, engine::Purpose::routing),
      largest_first_(system.clusters.size()) {
  for (int cluster = 0; cluster < std::ssize(system.dispatch.up_to); ++cluster) {
    const int most = std::min(system.dispatch.up_to[cluster], kMaxGangsPerBag);
    if (most >= std::ssize(by_gangs_)) by_gangs_.resize(most + 1, cluster);
  }
  std::ranges::iota(largest_first_, 0);
  std::ranges::stable_sort(largest_first_, std::greater{}, [&](int c) { return system.clusters[c]; });
  int room = 0;
  for (const int cluster : largest_first_) room_.push_back(room += system.clusters[cluster]);
}

int Router::at_random(int widest, std::span<const Load> loads) {
  const auto able =
      std::ranges::partition_point(largest_first_, [&](int c) { return loads[c].processors >= widest; }) -
      largest_first_.begin();
  const auto processor = static_cast<int>(stream_.below(room_.at(able - 1)));
  return largest_first_[std::ranges::upper_bound(room_, processor) - room_.begin()];
}

int Router::least_loaded(int widest, std::span<const Load> loads) {
  const Load* best = nullptr;
  for (const Load& load : loads) {
    if (load.processors < widest) continue;
    if (best == nullptr || load.present() * best->processors < best->present() * load.processors)
      best = &load;
  }
  return static_cast<int>(best - loads.data());
}

}  // namespace gangq::gang::sim
