#include "gangq/solvers/gang/queues/heap.hpp"

#include <algorithm>
#include <cmath>

#include "gangq/solvers/gang/queues/hard_core.hpp"
#include "gangq/solvers/gang/queues/packing.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::queues {

namespace {

constexpr double kTinyPolynomial = 1e-100;
constexpr double kPoleTolerance = 1e-7;
constexpr double kMostCv = 3;  // The corrections were fitted below it.

/// Entry (k, m) is load_k (k / m) fit_k(m).
Eigen::MatrixXd terms_of(const Cluster& cluster) {
  Eigen::MatrixXd terms = Eigen::MatrixXd::Zero(std::ssize(cluster.groups), cluster.processors + 1);
  for (int g = 0; g < terms.rows(); ++g) {
    const Group& group = cluster.groups[g];
    const std::vector<double> fit = fit_table(cluster.processors, group.tasks, 1);
    for (int m = cluster.processors; m > 0 && fit[m] > 0; --m)
      terms(g, m) = group.load() * group.tasks * fit[m] / m;
  }
  return terms;
}

// I_m is the independence polynomial of m processors, at minus the loads:
//   I_m = I_{m-1} - sum_k load_k (k / m) fit_k(m) I_{m-k}.
// No gang of the heap touches a given set of k with probability I_P / I_{P-k}. Empty past the pole.
std::vector<double> clear_chances(const Cluster& cluster, const Eigen::MatrixXd& terms, double factor) {
  const int processors = cluster.processors;
  const int largest = cluster.largest();
  std::vector<double> padded(largest + processors + 1, 1);
  double* const polynomial = &padded[largest];
  for (int m = 1; m <= processors; ++m) {
    double taken = 0;
    // From the largest down, so that only the last terms wait for the step before.
    for (Eigen::Index g = terms.rows(); g-- > 0;)
      taken += terms(g, m) * polynomial[m - cluster.groups[g].tasks];
    polynomial[m] = polynomial[m - 1] - factor * taken;
    if (polynomial[m] <= 0) return {};
    if (polynomial[m] > kTinyPolynomial) continue;
    for (int kept = std::max(0, m - largest); kept <= m; ++kept) polynomial[kept] /= kTinyPolynomial;
  }
  std::vector<double> chances;
  chances.reserve(cluster.groups.size());
  for (const Group& group : cluster.groups)
    chances.push_back(polynomial[processors] / polynomial[processors - group.tasks]);
  return chances;
}

double pole_of(const Cluster& cluster, const Eigen::MatrixXd& terms) {
  const auto least_chance = [&](double factor) {
    const std::vector<double> chances = clear_chances(cluster, terms, factor);
    return chances.empty() ? -1 : std::ranges::min(chances);
  };
  const double known = cluster.saturation.pole / cluster.running();
  if (known > 0 && least_chance(known * (1 - 2 * kPoleTolerance)) > 0 &&
      least_chance(known * (1 + 2 * kPoleTolerance)) < 0)
    return known;
  return queueing::find_root(least_chance, 1 / cluster.running(), 1 / cluster.utilization(), kPoleTolerance);
}

/// The logarithm of what shortest queues sustain over what random ones do, where `front` gangs run on those.
/// They keep neighbours in the line apart, and the gangs of a bag above all. But they also hand the
/// processors of gangs that finished in quick succession to the next arrivals, which makes long chains.
double even_gain(const Cluster& cluster, double front, double cv, const Rules& rules,
                 const Corrections& fitted) {
  const double fullness = front * cluster.mean_size() / cluster.processors;
  const double room = std::max(0.0, -std::log(fullness));
  const double single = cluster.average([&](auto g) { return cluster.groups[g].tasks == 1 ? 1 : 0; });
  // Least-loaded routing sends a bag just as another leaves, before the queues are level again.
  const double apart =
      std::pow(room, 1.5) / std::pow(rules.choices, fitted.apart_choice) *
      (fitted.apart + std::log1p(cluster.siblings) * (fitted.apart_bags + fitted.apart_regular * (1 - cv)));
  const double chains = std::pow(std::log(front), 1.5) *
                        (fitted.chains * cv / (cv + 0.5) + fitted.chains_single * std::pow(single, 3));
  if (!rules.lowest) return apart - chains;
  // Gangs of equal length that lie side by side stay in step, as in a pool.
  const double in_step = std::pow(std::max(0.0, 1 - cv) * (1 - fullness), 4) * std::pow(1 - 1 / front, 2);
  return std::lerp(fitted.apart_lowest * apart / std::sqrt(front) - chains, room, in_step);
}

/// The number that run at saturation, where `front` would by saturated_front and `pool` in a pool.
/// Each term vanishes where the front is exact.
double saturated(const Cluster& cluster, double front, double pool, const Rules& rules,
                 const Corrections& fitted) {
  const double running = cluster.running();
  const double second_moment =
      cluster.sum([](const Group& g) { return 2 * g.load() * g.service * g.residual; });
  const double cv =
      std::sqrt(std::clamp(second_moment * cluster.rate() / (running * running) - 1, 0.0, kMostCv * kMostCv));
  const double unevenness = std::log(cluster.size_by_task() / cluster.mean_size());
  double gain = std::log(front) / front * (fitted.front_regular * (1 - cv) + fitted.front_sizes * unevenness);
  if (rules.shortest) gain += even_gain(cluster, std::max(1.0, front * std::exp(gain)), cv, rules, fitted);
  return std::clamp(front * std::exp(gain * (1 - std::pow(front / pool, 8))), 1.0, pool);
}

}  // namespace

double heap_pole(const Cluster& cluster) { return pole_of(cluster, terms_of(cluster)); }

Heap::Heap(const Cluster& cluster, const Rules& rules, const Corrections& fitted)
    : cluster_(cluster),
      fitted_(fitted),
      shortest_(rules.shortest),
      terms_(terms_of(cluster)),
      pole_(pole_of(cluster, terms_)) {
  const double running = cluster.running();
  const double pool = std::max({1.0, pole_ * running, saturated_pool(cluster)});
  const double front = std::clamp(pole_ * running * cluster.saturation.reach, 1.0, pool);
  looseness_ = std::max(0.0, 1 - 1 / (pole_ * running)) * (1 - pole_ * running / pool);
  limit_ = saturated(cluster, front, pool, rules, fitted) / running;
}

Waits Heap::waits(double factor) const {
  const double fullness = factor / limit_;
  if (fullness >= 1) return {};
  // The pole at saturation; under random placement, the true load where it is light.
  const double stretch = std::pow(pole_ / limit_, shortest_ ? 1 : std::sqrt(fullness));
  const std::vector<double> chances = clear_chances(cluster_, terms_, factor * stretch);
  Waits waits;
  for (std::size_t g = 0; g < chances.size(); ++g) {
    const double chance = chances[g];
    const double service = conflicts_of(cluster_, cluster_.groups[g].tasks).service;
    waits.push_back({.mean = service * (1 / chance - 1),
                     .probability = 1 - chance,
                     .spread = std::pow(chance, fitted_.regularity * looseness_),
                     .looseness = looseness_ * (1 - chance)});
  }
  return waits;
}

}  // namespace gangq::gang::solvers::queues
