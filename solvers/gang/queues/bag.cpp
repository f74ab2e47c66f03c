#include "gangq/solvers/gang/queues/bag.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gangq/solvers/gang/queues/packing.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kCellGrowth = 1.1;
constexpr double kCellsBelowService = 40;
constexpr double kTailShare = 1e-7;
constexpr double kDelaysToTail = 30;
constexpr int kBacklogLevels = 24;
constexpr double kTopHazard = 9;
constexpr double kNegligibleState = 1e-12;

/// The line through (xs, ys) at x, level beyond the last point. The first x is not above any x asked for.
double line_at(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  const std::size_t above = std::ranges::upper_bound(xs, x) - xs.begin();
  if (above == xs.size()) return ys.back();
  if (above == 0) return ys.front() * std::max(0.0, x) / (xs.front() + kNegligibleState * xs.back());
  return std::lerp(ys[above - 1], ys[above], (x - xs[above - 1]) / (xs[above] - xs[above - 1]));
}

/// Cells that grow geometrically and have an edge at the mean service time.
std::vector<double> time_edges(const Bags& bags, double longest_delay) {
  const double mean = bags.mean_service();
  double shortest = mean;
  double longest = mean;
  for (const GangClass& of : bags.classes) {
    shortest = std::min(shortest, of.service.mean());
    longest = std::max(longest, of.service.quantile(1 - kTailShare));
  }
  const double below = kCellsBelowService + std::ceil(std::log(mean / shortest) / std::log(kCellGrowth));
  std::vector<double> edges{0, mean * std::pow(kCellGrowth, -below)};
  while (edges.back() < longest + kDelaysToTail * longest_delay) edges.push_back(edges.back() * kCellGrowth);
  return edges;
}

/// Element n - 1 is the mean time to the next finish when n gangs are left, E[1 / r]. The number r that run
/// is that of n fresh gangs, two of which are `apart` with this probability if placed at random.
std::vector<double> finish_spacings(const Cluster& cluster, int most, double apart, const Rules& rules) {
  const std::vector<double> fits = side_by_side(cluster, most);
  std::vector<double> spacings{1};
  std::vector<double> running(fits.size() + 1);
  running[1] = 1;
  for (int n = 1, top = 1; n < most; ++n) {
    double spacing = 0;
    for (int r = top; r >= 1; --r) {
      if (running[r] < kNegligibleState) continue;
      double joins = r + 1 < std::ssize(fits) ? std::min(1.0, fits[r + 1] / fits[r]) : 0;
      // The shortest queues are empty until some gang has had to wait.
      if (!rules.migrates && (!rules.shortest || r < n)) {
        joins = std::min(joins, std::pow(apart, rules.order == Rules::Order::in_line ? n : r));
      }
      spacing += running[r] * (joins / (r + 1) + (1 - joins) / r);
      if (joins == 0) continue;
      running[r + 1] += running[r] * joins;
      running[r] *= 1 - joins;
      top = std::max(top, r + 1);
    }
    spacings.push_back(spacing);
  }
  return spacings;
}

}  // namespace

Solitude solitude_of(const Cluster& cluster, const Counts& gangs, const Rules& rules) {
  Solitude result;
  for (const Group& group : cluster.groups)
    result.waits.push_back(conflicts_of(cluster, group.tasks).probability);
  const double conflict = std::min(1.0, cluster.average([&](auto g) { return result.waits[g]; }));
  const std::vector<double> spacings = finish_spacings(cluster, gangs.max(), 1 - conflict, rules);
  double mean_wait = 0;
  for (std::size_t i = 0; i < gangs.values.size(); ++i) {
    const int count = gangs.values[i];
    double makespan = 0;
    double parallel = 0;
    double waited = 0;
    for (int n = 1; n <= count; ++n) {
      makespan += spacings[n - 1];
      parallel += 1.0 / n;
      waited += std::max(0.0, n * spacings[n - 1] - 1);
    }
    const double serial = count == 1 ? 0 : std::clamp((makespan - parallel) / (count - parallel), 0.0, 1.0);
    // The gangs that are left are likelier to conflict than fresh ones.
    const double boost = std::pow(count / 2.0, (1 - serial) * parallel / makespan);
    result.serial.push_back(std::min(1.0, serial * boost));
    mean_wait += gangs.probabilities[i] * waited * boost / gangs.mean();
  }
  for (double& wait : result.waits) wait *= mean_wait / conflict;
  return result;
}

BagResponse::BagResponse(const Bags& bags, Counts gangs, std::vector<Band> bands, Waits delays, double common,
                         const Solitude& solitude)
    : gangs_(std::move(gangs)), bands_(std::move(bands)), delays_(std::move(delays)), common_(common) {
  double longest_delay = 0;
  for (Wait& delay : delays_) {
    delay.probability = std::clamp(delay.probability, kTailShare, 1.0);
    longest_delay = std::max(longest_delay, delay.mean / delay.probability);
  }
  edges_ = time_edges(bags, longest_delay);
  for (std::size_t i = 1; i < edges_.size(); ++i) middles_.push_back(std::midpoint(edges_[i - 1], edges_[i]));
  services_.assign(bands_.size(), Table(middles_.size(), 1));
  for (std::size_t c = 0; c < bags.classes.size(); ++c) {
    for (std::size_t i = 0; i < middles_.size(); ++i) {
      const double survival = bags.classes[c].service.survival(middles_[i]);
      for (std::size_t g = 0; g < bands_.size(); ++g) services_[g][i] -= bands_[g].classes[c] * survival;
    }
  }

  const GangTables alone = gang_response(0);
  const GangTables delayed = gang_response(1);
  const auto mean_largest = [&](const Table& first, const Table& others, int count) {
    double sum = 0;
    for (std::size_t i = 0; i < middles_.size(); ++i) {
      sum += (edges_[i + 1] - edges_[i]) * (1 - first[i] * std::pow(others[i], count - 1));
    }
    return sum;
  };
  const double service = bags.mean_service();
  const double cell_error = service - mean_largest(alone.plain, alone.plain, 1);
  const double mean_gangs = gangs_.mean();
  for (std::size_t i = 0; i < gangs_.values.size(); ++i) {
    const int count = gangs_.values[i];
    const double largest = mean_largest(alone.plain, alone.plain, count) + cell_error;
    const double turns = solitude.serial[i] * (count * service - largest);
    const double last = mean_largest(delayed.plain, delayed.plain, count) + cell_error;
    stretch_.push_back(1 + turns / last);
    largest_service_ += gangs_.probabilities[i] * largest;
    mean_ += gangs_.probabilities[i] * (last + turns);
    task_weighted_mean_ += gangs_.probabilities[i] * count / mean_gangs *
                           (mean_largest(delayed.task_weighted, delayed.plain, count) + cell_error + turns);
  }
}

// A delay is zero, or a constant plus an exponential time. What a bag's gangs have in common does not
// raise their maximum, so here it is replaced by its mean.
BagResponse::GangTables BagResponse::gang_response(double delay_factor) const {
  GangTables result{Table(middles_.size()), Table(middles_.size())};
  double mean_tasks = 0;
  for (const Band& band : bands_) mean_tasks += band.probability * band.tasks;
  std::vector<double> smeared(edges_.size());
  for (std::size_t g = 0; g < bands_.size(); ++g) {
    const double chance =
        delays_[g].mean * delay_factor > 0 ? std::pow(delays_[g].probability, 1 - common_) : 0;
    const double length = chance > 0 ? delays_[g].mean * delay_factor / chance : 0;
    const double variable = length * delays_[g].spread * std::sqrt(1 - common_);
    for (std::size_t i = 0; chance > 0 && i < middles_.size(); ++i) {
      smeared[i + 1] =
          std::lerp(services_[g][i], smeared[i], std::exp((edges_[i] - edges_[i + 1]) / variable));
    }
    // The cells shift the mean a little; the constant part takes that back.
    double shift = length;
    for (std::size_t i = 0; chance > 0 && i < middles_.size(); ++i) {
      shift -= (edges_[i + 1] - edges_[i]) * (services_[g][i] - std::midpoint(smeared[i], smeared[i + 1]));
    }
    for (std::size_t i = 0; i < middles_.size(); ++i) {
      const double late = chance > 0 ? line_at(edges_, smeared, middles_[i] - shift) : 0;
      const double done = bands_[g].probability * std::lerp(services_[g][i], late, chance);
      result.plain[i] += done;
      result.task_weighted[i] += done * bands_[g].tasks / mean_tasks;
    }
  }
  return result;
}

// The common part returns as a factor on all delays of a bag: zero, or gamma distributed.
std::function<double(double)> BagResponse::distribution() const {
  double weight = 0;
  double chance = 0;
  double spread = 0;
  for (std::size_t g = 0; g < bands_.size(); ++g) {
    weight += bands_[g].probability * delays_[g].mean;
    chance += bands_[g].probability * delays_[g].mean * std::pow(delays_[g].probability, common_);
    spread += bands_[g].probability * delays_[g].mean * delays_[g].spread * delays_[g].spread;
  }
  chance = weight > 0 ? chance / weight : 0;
  std::vector<std::pair<double, Table>> levels{{1 - chance, gang_response(0).plain}};
  if (chance > 0) {
    const double own = (1 - common_) * spread / weight;
    const Distribution factor =
        Distribution::gamma(1 / chance, std::sqrt((common_ + kTailShare) / (1 + own)));
    const auto above = [](double level) {
      return std::exp(-kTopHazard * std::pow(level / kBacklogLevels, 2));
    };
    for (int level = 0; level < kBacklogLevels; ++level) {
      const double beyond = level + 1 < kBacklogLevels ? above(level + 1) : 0;
      levels.emplace_back(chance * (above(level) - beyond),
                          gang_response(factor.quantile(1 - std::midpoint(above(level), beyond))).plain);
    }
  }
  return [levels = std::move(levels), middles = middles_, gangs = gangs_, stretch = stretch_](double time) {
    double sum = 0;
    for (const auto& [share, table] : levels) {
      for (std::size_t i = 0; i < stretch.size(); ++i) {
        sum += share * gangs.probabilities[i] *
               std::pow(line_at(middles, table, time / stretch[i]), gangs.values[i]);
      }
    }
    return sum;
  };
}

}  // namespace gangq::gang::solvers::queues
