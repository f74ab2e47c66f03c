#include "gangq/solvers/gang/pooled/server_filling.hpp"

#include <cmath>

#include "gangq/solvers/gang/pooled/diffusion.hpp"
#include "gangq/solvers/gang/pooled/overtaking.hpp"
#include "gangq/solvers/gang/pooled/saturation.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// A prefix is a last gang and, before it, Poisson numbers of each size, conditioned on their total.
class PrefixLaw {
 public:
  /// `means` are those of the Poisson numbers, by lot.
  PrefixLaw(const Pool& coarse, const std::vector<double>& means)
      : coarse_(coarse),
        means_(means),
        weights_(means.size() + 1, std::vector<double>(coarse.processors)),
        paused_(means.size()) {
    for (std::size_t from = 0; from <= means.size(); ++from) {
      std::vector<double>& weights = weights_[from];
      weights[0] = 1;
      for (int total = 1; total < coarse.processors; ++total) {
        for (std::size_t i = from; i < means.size() && coarse.lots[i].size <= total; ++i) {
          weights[total] += means[i] * coarse.lots[i].size * weights[total - coarse.lots[i].size];
        }
        weights[total] /= total;
      }
    }
    for (std::size_t last = 0; last < means.size(); ++last) cut_smallest(last);
  }

  [[nodiscard]] double waste() const { return waste_ / mass_; }
  [[nodiscard]] double paused(std::size_t lot) const { return paused_[lot] / mass_; }

 private:
  /// The last gang is a fresh draw, and reaches past the cluster by any part of its size. Gangs are left out,
  /// the smallest first, until that excess is covered.
  void cut_smallest(std::size_t last) {
    const int others_at_none = coarse_.processors - coarse_.lots[last].size;  // Their total, less the excess.
    std::vector<double> excess(coarse_.lots[last].size);
    for (int tasks = 0; tasks < std::ssize(excess); ++tasks) {
      excess[tasks] = weights_[0][others_at_none + tasks] > 0 ? coarse_.lots[last].probability : 0;
      mass_ += excess[tasks];
    }
    for (std::size_t i = 0; i <= last; ++i) {
      const int size = coarse_.lots[i].size;
      if (size == 0) continue;
      std::vector<double> next(excess.size());
      for (int tasks = 1; tasks < std::ssize(excess); ++tasks) {
        if (excess[tasks] <= 0) continue;
        double more =
            excess[tasks];  // The probability of this excess with more than `count` gangs of the size.
        double poisson = i == last ? 0 : more / weights_[i][others_at_none + tasks];
        int left = tasks;
        for (int count = 0; left > 0; left -= size) {
          const double exactly = poisson * weights_[i + 1][others_at_none + left];
          next[left] += exactly;
          more -= exactly;
          paused_[i] += more;
          poisson *= means_[i] / ++count;
        }
        waste_ -= more * left;
      }
      excess = std::move(next);
    }
  }

  const Pool& coarse_;
  const std::vector<double>& means_;
  std::vector<std::vector<double>> weights_;  // [i][t]: of the sets of gangs from lot i up that total t.
  std::vector<double> paused_;
  double waste_ = 0;
  double mass_ = 0;
};

/// The cluster when there is always a backlog.
struct Prefix {
  double waste = 0;
  std::vector<double> pause;  ///< By lot: the mean time that a gang is in the prefix and not running.
};

Prefix saturated_prefix(const Pool& pool) {
  constexpr int kRounds = 6;
  constexpr int kMostUnits = 384;  // A larger cluster wastes no more.
  const int unit = unit_for(pool, 32, pool.processors);
  Pool coarse = coarsened(pool, unit);
  coarse.processors -= std::max(0, coarse.processors - kMostUnits) / coarse.largest() * coarse.largest();
  std::vector<double> paused(coarse.lots.size());
  double waste = 0;
  const auto rate = [&] { return (coarse.processors - waste) / coarse.work(); };
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> present = paused;
    for (std::size_t i = 0; i < present.size(); ++i)
      present[i] += rate() * coarse.lots[i].probability * coarse.lots[i].mean;
    const PrefixLaw law(coarse, present);
    waste = law.waste();
    for (std::size_t i = 0; i < paused.size(); ++i) paused[i] = std::max(0.0, law.paused(i));
  }
  Prefix prefix{waste * unit + pool.processors % unit};
  for (const Lot& lot : pool.lots) {
    const auto distance = [&](const Lot& other) {
      return other.size > 0 ? std::abs(other.size * unit - lot.size) : pool.processors;
    };
    const auto near = std::ranges::min_element(coarse.lots, {}, distance);
    prefix.pause.push_back(paused[near - coarse.lots.begin()] / (rate() * near->probability));
  }
  return prefix;
}

}  // namespace

double server_filling_waste(const Pool& pool, const Constants& constants) {
  const double most = pool.processors - least_busy(pool.processors, pool.sizes(), true);
  const double least = pool.processors - packed_processors(pool);
  return std::min(most, std::max(least, constants.prefix_excess * saturated_prefix(pool).waste));
}

Waits server_filling_waits(const Pool& pool, double usable, double load, const Constants& constants) {
  Waits waits = diffusion_waits(pool, usable, load);
  const double full = waits.mean_delayed(pool);
  std::vector<double> by_lot = saturated_prefix(pool).pause;
  for (std::size_t i = 0; i < by_lot.size(); ++i) {
    // The prefix is full only a part of the time, so a gang is left out for so much less of its stay.
    const double pause = constants.prefix_excess * by_lot[i];
    by_lot[i] = pause * full / (1 + (1 - full) * pause / pool.lots[i].mean);
  }
  // The diffusion gives all the work that waits. What is not paused is in the line.
  const double all = waits.mean(pool.gangs);
  const double in_line = all > 0 ? all * std::exp(-pool.by_work(by_lot) / all) : 0;
  for (double& wait : by_lot) wait += in_line;
  waits.spread_over(pool, by_lot);
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
