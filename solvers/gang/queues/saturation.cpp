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
double reach_of_migration(const Cluster& cluster) {
  Demand demand;
  for (const Group& group : cluster.groups) demand[group.tasks] += group.load() / cluster.utilization();
  return std::min(1.0, saturated_migration(cluster) / pack({{cluster.processors, 1}}, demand, 0).rate);
}

double reach_in_line(const Offer& offer) {
  std::vector<queueing::Function> survivals;
  survivals.reserve(offer.bands.size());
  for (const Band& band : offer.bands)
    survivals.emplace_back([&](double time) { return band.survival(offer.stream.bags, time); });
  return saturated_front(offer.cluster, survivals) / (heap_pole(offer.cluster) * offer.cluster.running());
}

}  // namespace

std::vector<double> reaches_of(const System& system, const Rules& rules) {
  std::vector<double> reaches(system.clusters.size(), 1);
  if (!rules.migrates && rules.order != Rules::Order::in_line) return reaches;
  if (is_grid(system)) {
    const Offer pool = offer_of({.processors = system.processors(), .bags = system.bags()}, {});
    std::ranges::fill(reaches, reach_of_migration(pool.cluster));
    return reaches;
  }
  for (const Offer& full : offers_of(system, {}, reaches)) {
    const Offer offer = offer_of(full.stream, {});
    const double reach = rules.migrates ? reach_of_migration(offer.cluster) : reach_in_line(offer);
    for (const int cluster : full.members) reaches[cluster] = reach;
  }
  return reaches;
}

}  // namespace gangq::gang::solvers::queues
