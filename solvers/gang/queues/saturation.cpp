#include "gangq/solvers/gang/queues/saturation.hpp"

#include <algorithm>

#include "gangq/solvers/gang/queues/fewest_moves.hpp"
#include "gangq/solvers/gang/queues/front.hpp"
#include "gangq/solvers/gang/queues/heap.hpp"
#include "gangq/solvers/gang/queues/migration.hpp"
#include "gangq/solvers/gang/queues/offer.hpp"
#include "gangq/solvers/gang/stability/packing.hpp"

namespace gangq::gang::solvers::queues {
namespace {

/// The gas diverges at the best packing.
Saturation with_migration(const Cluster& cluster) {
  Demand demand;
  for (const Group& group : cluster.groups) demand[group.tasks] += group.load() / cluster.utilization();
  return {std::min(1.0, saturated_migration(cluster) / pack({{cluster.processors, 1}}, demand, 0).rate)};
}

Saturation in_line(const Offer& offer) {
  std::vector<queueing::Function> survivals;
  survivals.reserve(offer.bands.size());
  for (const Band& band : offer.bands)
    survivals.emplace_back([&](double time) { return band.survival(offer.stream.bags, time); });
  const double pole = heap_pole(offer.cluster) * offer.cluster.running();
  return {saturated_front(offer.cluster, survivals) / pole, pole};
}

}  // namespace

std::vector<Saturation> saturations_of(const System& system, const Rules& rules) {
  std::vector<Saturation> saturations(system.clusters.size());
  if (!rules.migrates && rules.order != Rules::Order::in_line) return saturations;
  if (is_grid(system)) {
    const Offer pool = offer_of({.processors = system.processors(), .bags = system.bags()}, {});
    std::ranges::fill(saturations, with_migration(pool.cluster));
    return saturations;
  }
  for (const Offer& full : offers_of(system, {}, saturations)) {
    const Offer offer = offer_of(full.stream, {});
    const Saturation saturation = rules.migrates ? with_migration(offer.cluster) : in_line(offer);
    for (const int cluster : full.members) saturations[cluster] = saturation;
  }
  return saturations;
}

}  // namespace gangq::gang::solvers::queues
