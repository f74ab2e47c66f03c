#include "gangq/solvers/gang/queues/overtaking.hpp"

#include <algorithm>
#include <cmath>

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kTinyRate = 1e-200;

/// The gas as seen at the moments when a tagged gang fits.
struct Opening {
  std::vector<double> closing;  ///< Per group: the rate at which its starts end the opening.
  double total_closing = kTinyRate;
  double by_arrivals = kTinyRate;  ///< The part of that rate which is due to gangs that never waited.
  double blocker_service = 0;      ///< The mean service time of the gangs that end it.
  double finishes = kTinyRate;     ///< The rate at which running gangs finish,
  double freed = 0;                ///< and the processors that they free per unit time.
  double idle = 0;
};

Opening opening_of(const Cluster& cluster, const HardCore& gas, const std::vector<HardCore::Starts>& starts,
                   std::size_t tagged) {
  const Eigen::VectorXd& own_fit = gas.fit(tagged);
  const double available = gas.availability(tagged);
  Opening result;
  for (Eigen::Index i = 0; i < starts[tagged].weights.size(); ++i)
    result.idle += starts[tagged].weights[i] * static_cast<double>(starts[tagged].fewest + i);
  result.idle /= available;
  for (std::size_t g = 0; g < cluster.groups.size(); ++g) {
    const Group& group = cluster.groups[g];
    const auto& [fewest, weights] = starts[g];
    const auto after = own_fit.segment(fewest - group.tasks, weights.size());
    const double over = weights.dot(own_fit.segment(fewest, weights.size()) - after);
    const double beside = weights.dot(after);
    const double attempts = gas.activity(g) / (group.service * available);
    result.closing.push_back(attempts * over + kTinyRate);
    result.total_closing += result.closing.back();
    result.by_arrivals += result.closing.back() * gas.availability(g);
    result.blocker_service += result.closing.back() * group.service;
    result.finishes += attempts * beside;
    result.freed += attempts * beside * group.tasks;
  }
  result.blocker_service /= result.total_closing;
  return result;
}

/// The chance that a finish lets a waiting gang start on one of the tagged gang's idle processors.
double refill_hit(const Cluster& cluster, const HardCore& gas, const Opening& opening, int tasks) {
  const double freed = std::max(1.0, opening.freed / opening.finishes);
  const double idle = opening.idle + freed;
  double hit = 0;
  for (std::size_t g = 0; g < cluster.groups.size(); ++g) {
    const Group& group = cluster.groups[g];
    // One of its processors is among those just freed, or it would have started before.
    const double misses = std::pow(1 - tasks / idle, (group.tasks - 1) * gas.scatter());
    hit += group.rate * (1 - gas.availability(g)) * (1 - misses);
  }
  return hit / cluster.rate();
}

/// Shares of the rivals for an opening.
struct Rank {
  double overtakes = 0;  ///< Those that the tagged gang goes before, though they came first.
  double overtaken = 0;  ///< Those that go before it, though they came later.
};

/// In order of age, a gang gains on those that wait less than it does.
Rank rank_of(const Cluster& cluster, const std::vector<double>& odds, const Opening& opening,
             std::size_t tagged, Rules::Order order, double looseness, const Corrections& fitted) {
  const double outranked = std::min(1.0, fitted.outranked * std::sqrt(looseness));
  Rank rank;
  for (std::size_t g = 0; g < odds.size(); ++g) {
    const double share = opening.closing[g] / opening.total_closing;
    const double age = std::pow((odds[g] + kTinyRate) / (odds[tagged] + kTinyRate), fitted.seniority);
    const int larger = cluster.groups[g].tasks - cluster.groups[tagged].tasks;
    const int ahead = order == Rules::Order::largest ? larger : order == Rules::Order::smallest ? -larger : 0;
    rank.overtakes += share * (1 - std::min(1.0, age) * (ahead < 0 ? outranked : 1));
    if (ahead >= 0) rank.overtaken += share * (ahead > 0 ? 1 : std::max(0.0, 1 - 1 / age));
  }
  return rank;
}

}  // namespace

// W = (1 / A - 1) t. The turn t lies between that of a gang that wins every opening, and that of one
// that is offered only the openings which the waiting gangs leave over.
Waits overtaking_waits(const Cluster& cluster, HardCore& gas, Rules::Order order, const Corrections& fitted) {
  if (!gas.carry(cluster)) return {};
  const std::size_t count = cluster.groups.size();

  Waits waits(count);
  std::vector<double> odds(count);
  std::vector<HardCore::Starts> starts;
  for (std::size_t k = 0; k < count; ++k) {
    starts.push_back(gas.starts_of(k, cluster.groups[k].tasks));
    for (int f = gas.fewest_idle(); f <= gas.most_idle(); ++f) {
      waits[k].probability += gas.idle()[f] * (1 - gas.fit(k)[f]);
    }
    odds[k] = waits[k].probability / gas.availability(k);
  }
  for (std::size_t k = 0; k < count; ++k) {
    Wait& wait = waits[k];
    const Opening opening = opening_of(cluster, gas, starts, k);
    const double by_finishes = opening.finishes * refill_hit(cluster, gas, opening, cluster.groups[k].tasks);
    const double left_over = std::min(opening.by_arrivals + by_finishes, opening.total_closing);
    wait.looseness = by_finishes / (opening.by_arrivals + by_finishes);
    const double alone = 1 / (1 + opening.finishes * opening.blocker_service);

    const Rank rank = rank_of(cluster, odds, opening, k, order, wait.looseness, fitted);
    const double spared = std::lerp(1, left_over / opening.total_closing, std::min(1.0, rank.overtaken));
    const double won =
        std::lerp(left_over, opening.total_closing, rank.overtakes) * std::pow(spared, 1 - wait.looseness);
    // Where any processors will do, openings come in bursts as the number idle drifts.
    const double drift = std::pow(1 - gas.scatter(), fitted.drift_scatter) * (1 - alone) *
                         opening.blocker_service *
                         std::pow(std::exp(fitted.drift) * wait.probability, 1 - alone) /
                         std::pow(1 + std::log1p(odds[k]), fitted.drift_depth);
    // Where few gangs run, the same idle sets come back to a gang that they have already failed.
    const double clumping =
        fitted.repeats * std::pow(alone, 3) * std::log1p(odds[k]) - fitted.clumping * alone;
    wait.mean = odds[k] * (wait.probability / won * std::exp(wait.looseness * clumping) + drift);
    // The gas gives every size its share of the idle processors, but these gangs take theirs first.
    if (order == Rules::Order::smallest) wait.mean *= std::exp(-fitted.favoured * rank.overtakes);
    wait.spread = std::pow(std::min(1.0, won / opening.total_closing), fitted.regularity * wait.looseness);
  }
  return waits;
}

}  // namespace gangq::gang::solvers::queues
