#include "gangq/solvers/gang/pooled/fcfs.hpp"

#include <cmath>

#include "gangq/solvers/gang/pooled/diffusion.hpp"
#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/gang/pooled/likeness.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

constexpr int kMostGangsPerBag = 8;

/// Each round of the matrix-analytic method takes the cube of the tight states for each gang of a bag.
Budget twin_budget(const Pool& pool) {
  const double gangs = std::clamp(pool.gangs.max(), 3, kMostGangsPerBag);
  return {.tight_states = static_cast<int>(70 * std::cbrt(3 / gangs)), .all_states = 250};
}

/// The entry of `by_size` at a size that need not be whole.
double interpolated(const std::vector<double>& by_size, double size) {
  const auto below = std::min(static_cast<std::size_t>(size), by_size.size() - 2);
  return std::lerp(by_size[below], by_size[below + 1], std::min(1.0, size - below));
}

}  // namespace

Waits fcfs_waits(const Pool& pool, double usable, double load) {
  Waits waits = diffusion_waits(pool, usable, load);
  // Towards the limit the formula is exact, and the twin slow.
  const double needed = std::min(1.0, (0.97 - load) / 0.04);
  if (needed <= 0 || pool.processors > kManyGangs * pool.largest()) return waits;
  const auto like = likeness_of(pool, twin_budget(pool));
  const auto gaps = like ? saturated_gaps(like->chain, 1e-6) : std::nullopt;
  if (!gaps) return waits;
  Pool twin = like->pool;
  const int unit = like->unit;
  twin.roughness = like->roughness(*gaps) * like->square_work / twin.expect(&Lot::square_work);
  for (int& count : twin.gangs.values) count = std::min(count, kMostGangsPerBag);
  twin.gangs = Counts::weighted(twin.gangs.values, twin.gangs.probabilities);

  const auto exact = line_waits(like->chain, twin.gangs, load / (gaps->mean * twin.gangs.mean()), 1e-3);
  if (!exact) return waits;
  const Waits rough = diffusion_waits(twin, twin.work() / gaps->mean, load);
  if (rough.by_position[0] < 1e-12 * gaps->mean) return waits;

  // The twin says less of bags that are larger than its own.
  const double trust =
      needed * twin.gangs.moment(2) / twin.gangs.mean() * pool.gangs.mean() / pool.gangs.moment(2);
  const auto step = [](const std::vector<double>& by_position, std::size_t j) {
    return by_position[j] - (j > 0 ? by_position[j - 1] : 0);
  };
  const std::vector<double> before = waits.by_position;
  for (std::size_t j = 0; j < before.size(); ++j) {
    const bool known = j < rough.by_position.size();
    const double factor = known ? std::max(0.0, step(exact->by_position, j) / step(rough.by_position, j)) : 1;
    double own = step(before, j) * std::pow(factor, trust);
    if (j > 0) own = std::min(own, pool.work() / usable);
    waits.by_position[j] = own + (j > 0 ? waits.by_position[j - 1] : 0);
  }
  const auto of_size = [&](const Lot& lot) {
    return interpolated(exact->by_size, static_cast<double>(lot.size) / unit);
  };
  const double twin_mean = pool.expect(of_size);
  const double scale = std::min(pool.work() / (usable * gaps->mean), waits.mean(pool.gangs) / twin_mean);
  for (std::size_t i = 0; i < pool.lots.size(); ++i) {
    waits.extra[i] = scale * (of_size(pool.lots[i]) - twin_mean);
    const double delayed = interpolated(exact->delayed, static_cast<double>(pool.lots[i].size) / unit);
    waits.delayed[i] = std::lerp(waits.delayed[i], delayed, trust);
  }
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
