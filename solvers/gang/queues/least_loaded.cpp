#include "gangq/solvers/gang/queues/least_loaded.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gangq::gang::solvers::queues {
namespace {

constexpr int kMostBalancingSteps = 16;
constexpr int kFullSteps = 5;  // Later ones are damped.
constexpr double kDamping = 0.4;
constexpr double kLeastKept = 0.3;
constexpr double kBalanceTolerance = 0.03;
constexpr double kHopeless = 10;
constexpr double kIdle = 1e-5;  // A utilisation at which the split does not matter.

/// The tasks per processor at which a cluster is chosen. Its mean lies higher by part of a bag.
double tasks_present(const Offer& offer) {
  const Cluster& cluster = offer.cluster;
  const double mean = offer.utilization + offer.queue();
  const double half_bag = cluster.size_by_task() * (0.5 + cluster.siblings) / cluster.processors;
  return mean * mean / (mean + half_bag);
}

bool keeps_up(const Offer& offer) { return !offer.queueing.waits.empty(); }

/// One over the level q of tasks per processor at which the flows add up to `rate`; negative if none does.
/// Each flow is taken to be linear in 1 / q, which is exact for a queue near saturation.
double inverse_level(const std::vector<Offer>& offers, double rate) {
  double most = 0;
  double slope = 0;
  for (const Offer& offer : offers) {
    const double flow = offer.stream.bags.rate * static_cast<double>(offer.members.size());
    most += flow * (1 + 1 / offer.queueing.elasticity);
    slope += flow * tasks_present(offer) / offer.queueing.elasticity;
  }
  return (most - rate) / slope;
}

}  // namespace

// Newton steps from stable states. A cluster that cannot keep up goes halfway back to its last stable flow,
// and the others wait for it.
std::vector<Offer> balanced(const Router& route, double rate, std::vector<double> weights) {
  std::vector<Offer> offers = route(rate, weights);
  if (offers.size() == 1 || std::ranges::max(offers, {}, &Offer::utilization).utilization < kIdle)
    return offers;
  std::vector<Offer> best = offers;
  std::vector<double> stable_flows(weights.size());
  double routed = rate;
  for (int step = 0; step < kMostBalancingSteps; ++step) {
    const bool stable = std::ranges::all_of(offers, keeps_up);
    const double inverse = inverse_level(offers, rate);
    const auto gap = [&](const Offer& offer) { return 1 - tasks_present(offer) * inverse; };
    if (stable && routed == rate) {
      best = offers;
      if (std::ranges::all_of(offers,
                              [&](const Offer& offer) { return std::abs(gap(offer)) < kBalanceTolerance; }))
        break;
    }
    if (stable && std::ranges::all_of(offers, [&](const Offer& offer) { return gap(offer) > kHopeless; }))
      break;
    const double length = step >= kFullSteps && std::ranges::all_of(best, keeps_up) ? kDamping : 1;
    routed = 0;
    for (const Offer& offer : offers) {
      const double flow = offer.stream.bags.rate;
      double& stable_flow = stable_flows[offer.stream.cluster];
      if (keeps_up(offer)) stable_flow = flow;
      const double factor = stable ? std::max(kLeastKept, 1 + length * gap(offer) / offer.queueing.elasticity)
                                   : std::midpoint(std::min(stable_flow / flow, 1.0), 1.0);
      for (const int cluster : offer.members) weights[cluster] *= factor;
      routed += flow * factor * static_cast<double>(offer.members.size());
    }
    if (stable) routed = rate;
    offers = route(routed, weights);
  }
  return best;
}

}  // namespace gangq::gang::solvers::queues
