#include "gangq/solvers/gang/pooled/diffusion.hpp"

#include <cmath>
#include <utility>

#include "gangq/solvers/gang/pooled/loss_system.hpp"
#include "gangq/solvers/queueing/erlang.hpp"
#include "gangq/solvers/queueing/numeric.hpp"
#include "gangq/solvers/queueing/transform.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// E[k^2 S^2], with the variability of service that shows while a queue relaxes at the rate s. The gangs that
/// follow each other on the same processors are a renewal process.
double square_work_at(const Pool& pool, double usable, double s) {
  const Distribution* last = nullptr;
  double calmed = 0;
  return pool.expect([&](const Lot& lot) {
    if (std::exchange(last, lot.service) != lot.service)
      calmed = (1 + queueing::dispersion(*last, s)) / (1 + last->cv() * last->cv());
    return lot.square_work() * std::lerp(calmed, 1, std::min(1.0, lot.size / usable));
  });
}

}  // namespace

Waits diffusion_waits(const Pool& pool, double usable, double load) {
  const double work = pool.work();
  const double size = pool.expect(&Lot::size);
  const double count = pool.gangs.mean();
  const double mates = pool.gangs.moment(2) / count - 1;
  const double turn = work / usable;
  const Distribution gaps =
      Bags{.rate = load / (turn * count * pool.arrival_share), .arrival_cv = pool.arrival_cv}.interarrival();
  // The gangs that arrive along with a gang, over times near 1 / s, because arrivals are not Poisson.
  const auto bunched = [&](double s) {
    return pool.arrival_share * (queueing::dispersion(gaps, s) - 1) * count;
  };

  // The time that the cluster needs for the bag that a random piece of work belongs to.
  const auto clearing_at = [&](double s) {
    return pool.roughness * square_work_at(pool, usable, s) / (work * usable) + mates * turn;
  };
  const double clearing = clearing_at(std::pow(1 - load, 2) / clearing_at(0));
  // As in GI/M/1, the wait of those who wait is exponential with the rate `decay`, and `again` is the
  // probability that a bag which waits is not the first in the line.
  const double decay = queueing::find_root(
      [&](double s) { return s * (clearing + bunched(s) * turn) - 2 * (1 - load); }, 0, 2 / clearing, 1e-9);
  const double again = std::max(0.0, 1 - decay * clearing / 2);

  // Were there no end of processors, the busy ones would have `lump` times their mean as their variance.
  const double peak = std::max(0.1, 1 + (mates + bunched(1 / pool.expect(&Lot::mean))) * pool.overlap());
  const double lump =
      pool.expect([](const Lot& lot) { return lot.size * lot.work(); }) / work + (peak - 1) * size;
  double fills = 1;
  if (pool.processors <= kManyGangs * pool.largest()) {
    fills = LossSystem(pool, load * usable, peak).filling();
  } else if (const double servers = usable / std::max(lump, size / 10); servers > 1) {
    fills = queueing::erlang_b(servers - 1, load * servers);
  }
  // `peak` has the arrivals' effect on many servers, and `again` that on one.
  const double odds =
      fills * load / (1 - load) * std::pow(again * (1 - load) / (load * (1 - again)), std::sqrt(fills));
  const double full = odds / (1 + odds);
  Waits waits;
  waits.by_position = {full / decay};

  // The probability that fewer than `tasks` processors are idle. Below full, the busy ones are normal.
  const double spread = std::sqrt(2 * std::max(lump, size / 10) * load * usable);
  const auto below = [&](double busy) { return std::erfc((load * usable - busy) / spread); };
  const auto short_of = [&](double tasks) {
    const double between = below(usable) - below(0);
    return full + (1 - full) * (below(usable) - below(std::clamp(usable - tasks, 0.0, usable))) / between;
  };
  for (int ahead = 1; ahead < pool.gangs.max(); ++ahead) {
    waits.by_position.push_back(waits.by_position.back() + turn * short_of(ahead * size));
  }
  const double ahead = size * mates / 2;
  const double mean = std::min(turn * short_of(ahead), waits.mean(pool.gangs));
  for (const Lot& lot : pool.lots) {
    waits.extra.push_back(mean * (lot.size / size - 1));
    waits.delayed.push_back(short_of(ahead + lot.size - size));
  }
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
