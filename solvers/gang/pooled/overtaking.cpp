#include "gangq/solvers/gang/pooled/overtaking.hpp"

#include <cmath>

#include "gangq/solvers/gang/pooled/diffusion.hpp"
#include "gangq/solvers/gang/pooled/saturation.hpp"
#include "gangq/solvers/gang/pooled/starvation.hpp"
#include "gangq/solvers/gang/stability/packing.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// The more gangs wait, the better some of them fill the cluster: the waste falls from that of FCFS to that
/// of the best packing. This is the diffusion at the waste that its own queue gives.
Waits settled_waits(const Pool& pool, double usable, double busy, double settling,
                    const Constants& constants) {
  constexpr int kMostProcessors = 4096;  // The waste of FCFS is the same on any larger cluster of many gangs.
  const double rate = (busy - pool.background) / pool.work();
  const Counts sizes = pool.sizes();
  const int surplus =
      std::max(0, pool.processors - std::max(kMostProcessors, 16 * sizes.max())) / sizes.max() * sizes.max();
  const double in_order =
      std::min(usable, surplus + equal_rate_throughput(pool.processors - surplus, sizes) * sizes.mean());
  // The share of time in which a gang over half the cluster must run. Near 1, each needs just the right
  // partner.
  const double unpaired = usable / pool.work() * pool.expect([&](const Lot& lot) {
    return 2 * lot.size > pool.processors ? lot.mean : 0;
  });
  const double speed = settling * std::exp(-constants.pairing * unpaired * unpaired);
  const auto waits_at = [&](double used) {
    return diffusion_waits(pool, used, std::min(busy / used, 1 - 1e-12));
  };
  const auto excess = [&](double used) {
    const double waiting = rate * waits_at(used).mean(pool.gangs);
    return used - std::lerp(usable, in_order, std::pow(1 + speed * waiting, -constants.waste_decay));
  };
  return waits_at(queueing::find_root(excess, std::max(busy, in_order), usable, 1e-4 * (1 - busy / usable)));
}

}  // namespace

double packed_processors(const Pool& pool) {
  Demand demand;
  for (const Lot& lot : pool.lots) {
    if (lot.size > 0) demand[lot.size] += lot.probability * lot.mean;
  }
  return pack({{pool.processors, 1}}, demand, pool.background).rate * pool.work() + pool.background;
}

Waits overtaking_waits(Policy policy, const Pool& pool, double usable, double load,
                       const Constants& constants) {
  const Constants::Overtaking& own = policy == Policy::afcfs  ? constants.afcfs
                                     : policy == Policy::lgfs ? constants.lgfs
                                                              : constants.easy;
  const double rate = (load * usable - pool.background) / pool.work();
  Waits waits = settled_waits(pool, usable, load * usable, own.settling, constants);

  // The diffusion gives the work that waits. The policy decides which sizes it consists of.
  const double by_work = waits.mean(pool.gangs);
  const double length = std::log1p(rate * by_work);
  const double power = constants.size_power + own.tilt * length / (1 + length / 5);
  const double scale = by_work * pool.work() /
                       pool.expect([&](const Lot& lot) { return lot.work() * std::pow(lot.size, power); });
  std::vector<double> by_lot(pool.lots.size());
  if (policy != Policy::easy) by_lot = starvation_waits(pool, rate, usable);
  const double tail = std::pow((1 + std::pow(pool.service_cv(), 2)) / 2, constants.room_tail);
  for (std::size_t i = 0; i < by_lot.size(); ++i)
    by_lot[i] = tail * by_lot[i] + scale * std::pow(pool.lots[i].size, power);
  waits.spread_over(pool, by_lot);
  if (policy == Policy::lgfs) waits.scatter = constants.scatter * waits.straggling;
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
