#include "gangq/solvers/gang/pooled/saturated_fcfs.hpp"

#include <cmath>

#include <gsl/gsl_sf_gamma.h>

#include "gangq/solvers/gang/pooled/diffusion.hpp"
#include "gangq/solvers/gang/pooled/emptying.hpp"
#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/gang/pooled/likeness.hpp"
#include "gangq/solvers/gang/pooled/saturation.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// The wider the gangs, the more the details of the chain matter.
Budget saturated_budget(const Pool& pool, std::size_t clusters) {
  const double width = std::clamp(2.0 * pool.largest() / pool.processors, 0.25, 1.0) /
                       std::sqrt(std::min<double>(clusters, 9));
  return {static_cast<int>(width * (has_many_sizes(pool) ? 1200 : 3000))};
}

/// The gangs narrower than `size` that fit in `room`.
double spared_in(double room, const Pool& pool, int size) {
  return room * pool.expect([&](const Lot& lot) { return lot.size > 0 && lot.size < size ? 1 : 0; }) /
         (pool.expect([&](const Lot& lot) { return lot.size < size ? lot.size : 0; }) + 1e-300);
}

/// What the likeness misses, per gang, of the waits for a nearly empty cluster. The closed form for equal
/// rates already has what it would miss of them under exponential service.
Emptying::Cost missed_emptying(const Pool& pool, const Likeness& like) {
  constexpr int kMostSpared = 32;
  const int widest = pool.largest();
  const int room = pool.processors - widest;
  Pool narrower = pool;
  std::erase_if(narrower.lots, [&](const Lot& lot) { return lot.size == widest; });
  if (narrower.lots.empty() ||
      (room > 0 && (8 * room > pool.processors || 4 * narrower.largest() > 3 * widest)))
    return {};
  const Emptying cycle(pool, pool.processors - equal_rate_waste(narrower));
  const double spared = spared_in(room, pool, widest);
  if (cycle.share() < 1e-9 || spared > kMostSpared) return {};

  const auto real = [&](double t) {
    return narrower.expect(
        [&](const Lot& lot) { return lot.service->survival(t * lot.service->mean() / lot.mean); });
  };
  const int rounded = widest / like.unit;  // Or one more.
  const auto copied = [&](double t) {
    double sum = 0;
    for (const Stage& stage : like.stages) {
      if (stage.holds() && stage.size < rounded && stage.entry != 0)
        sum += stage.entry * gsl_sf_gamma_inc_Q(stage.left + 1, std::min(t / stage.mean, 100.0));
    }
    return sum;
  };
  const auto exponential = [mean = pool.work() / pool.expect(&Lot::size)](double share) {
    return [=](double t) { return share * std::exp(-t / mean); };
  };
  Emptying::Cost missed = cycle.cost(real, spared);
  missed.wait -= cycle.cost(exponential(1 - cycle.share()), spared).wait;
  const double kept =
      1 - cycle.share() - like.pool.expect([](const Lot& lot) { return lot.size == 0 ? 1 : 0; });
  const double up = static_cast<double>(widest % like.unit) / like.unit;
  for (const auto& [size, weight] : {std::pair{rounded, 1 - up}, {rounded + 1, up}}) {
    if (weight == 0) continue;
    const double beside = spared_in(std::max(0, like.pool.processors - size), like.pool, rounded);
    const Emptying::Cost cost = cycle.cost(copied, beside);
    missed.wait -= weight * (cost.wait - cycle.cost(exponential(kept), beside).wait);
    missed.variance -= weight * cost.variance;
  }
  return {cycle.share() * missed.wait, cycle.share() * missed.variance};
}

double equal_rate_gap(const Pool& pool) { return pool.work() / (pool.processors - equal_rate_waste(pool)); }

}  // namespace

double equal_rate_waste(const Pool& pool) {
  const Counts sizes = pool.sizes();
  return std::max(0.0, pool.processors - equal_rate_throughput(pool.processors, sizes) * sizes.mean());
}

Saturated saturated_fcfs(const Pool& pool, std::size_t clusters) {
  const auto like = pool.processors <= kManyGangs * pool.largest()
                        ? likeness_of(pool, saturated_budget(pool, clusters))
                        : std::nullopt;
  const auto gaps = like ? saturated_gaps(like->chain, 1e-3) : std::nullopt;
  if (!gaps) return {equal_rate_waste(pool)};

  const Emptying::Cost missed = missed_emptying(pool, *like);
  const double work = pool.work();
  const double scale = work /
                       (pool.processors - pool.processors % unit_for(pool, pool.largest(), pool.processors)) /
                       (like->pool.work() / like->pool.processors);
  const double gap = equal_rate_gap(pool) + scale * (gaps->mean - equal_rate_gap(like->pool)) + missed.wait;
  // Each second moment is relative to its mean squared. The coarse sizes are more variable than the real
  // ones.
  const double fluid =
      pool.expect([](const Lot& lot) { return lot.square_work() / lot.spread; }) / (work * work);
  const double variance =
      std::pow(scale * gaps->mean, 2) * (like->roughness(*gaps) * fluid - 1) + missed.variance;
  const double most = pool.processors - least_busy(pool.processors, pool.sizes(), false);
  return {std::clamp(pool.processors - work / gap, 0.0, most),
          (1 + std::max(0.0, variance) / (gap * gap)) / fluid};
}

}  // namespace gangq::gang::solvers::pooled
