#include "gangq/solvers/gang/queues/least_loaded.hpp"

#include <algorithm>
#include <cmath>

#include "gangq/solvers/gang/levelling.hpp"
#include "gangq/solvers/gang/queues/migration.hpp"
#include "gangq/solvers/gang/stability/balance.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr int kMostBalancingSteps = 24;
constexpr int kTrustingSteps = 4;
constexpr double kBalanceTolerance = 0.015;
constexpr double kNearlyEndless = 0.05;  // Closer than this to a fullness of 1, less precision is asked.
constexpr double kGridStretch = 8;       // With grid migration, a cluster's own size hardly limits its work.

bool keeps_up(const Offer& offer) { return !offer.queueing.waits.empty(); }

int cluster_size(const Offer& offer) { return offer.block * offer.stream.processors; }

double work_in(const Offer& offer) {
  const Stream& stream = offer.stream;
  return offer.block * stream.bags.rate * cost_per_bag(stream.bags, stream.processors, gang_work);
}

/// By the tasks of bags alone, so that it is 0 without them.
double fullness_in(const Offer& offer) {
  if (!keeps_up(offer)) return 1;
  double tasks = 0;
  for (std::size_t g = 0; g < offer.bands.size(); ++g) {
    const Group& group = offer.cluster.groups[g];
    tasks += group.rate * group.tasks * (group.service + offer.queueing.waits[g].mean);
  }
  return fullness_of(tasks / offer.cluster.processors);
}

double fullest(const std::vector<Offer>& offers) {
  return fullness_in(*std::ranges::max_element(offers, {}, fullness_in));
}

double half_bag_in(const Cluster& cluster) {
  return cluster.size_by_task() * (0.5 + cluster.siblings) / cluster.processors;
}

}  // namespace

// A cluster with a mean of m tasks per processor is chosen at q = m^2 / (m + half a bag). The level is the
// fullness of q.
double LeastLoaded::Kind::fullness_at(double level) const {
  if (level >= 1) return level;
  const double chosen = tasks_at(level);
  return fullness_of((chosen + std::sqrt(chosen * (chosen + 4 * half_bag))) / 2);
}

// Level the curves, solve that split, and add it to the curves, until it is where they say.
std::vector<Offer> LeastLoaded::balanced(const System& system, const Solver& solve) {
  if (std::ranges::min(system.clusters) == std::ranges::max(system.clusters)) return solve({});
  // Clusters that share their idle processors fill and fail together, so each rate has its own curves.
  const bool grid = is_grid(system);
  if (grid) kinds_.clear();
  for (const int size : system.clusters)
    kinds_.try_emplace(size, Kind{LoadCurve(size * (grid ? kGridStretch : 1))});
  const auto work_at = [&](int size, double level) {
    const Kind& kind = kinds_.at(size);
    return kind.curve.work_at(kind.fullness_at(level));
  };

  std::vector<Offer> best;
  Levelled plan = levelled(system, system.bags().rate, work_at);
  for (int step = 0; step < kMostBalancingSteps; ++step) {
    std::vector<Offer> offers = solve(plan.takes);
    if (grid && step == 0 && !std::ranges::all_of(offers, keeps_up)) return offers;
    for (const Offer& offer : offers) {
      Kind& kind = kinds_.at(cluster_size(offer));
      kind.half_bag = half_bag_in(offer.cluster);
      kind.curve.add(work_in(offer), fullness_in(offer));
      if (step >= kTrustingSteps) kind.curve.doubt();
    }
    plan = levelled(system, system.bags().rate, work_at);
    const auto is_level = [&](const Offer& offer) {
      const int size = cluster_size(offer);
      const double wanted = std::min(1.0, kinds_.at(size).fullness_at(plan.levels.at(size)));
      return std::abs(fullness_in(offer) - wanted) <=
             kBalanceTolerance * wanted * (1 - wanted + kNearlyEndless);
    };
    if (std::ranges::all_of(offers, is_level)) return offers;
    if (best.empty() || fullest(offers) < fullest(best)) best = std::move(offers);
  }
  return best;
}

}  // namespace gangq::gang::solvers::queues
