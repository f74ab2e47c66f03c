#include "gangq/solvers/gang/pooled/overtaking.hpp"

#include <cmath>

#include "gangq/solvers/gang/pooled/diffusion.hpp"
#include "gangq/solvers/gang/pooled/loss_system.hpp"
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

/// By lot, up to a factor: the part of the wait that is spent behind other waiting gangs. It grows with how
/// often the size finds no room, and with how much of the others' room would be too little for it. The order
/// of the policy favours the narrower or the wider gangs, as in a priority queue.
std::vector<double> shares_of_wait(const Pool& pool, double usable, double load,
                                   const Constants::Overtaking& own) {
  constexpr double kPowers =
      1.5;  // With few waiting, a gang is both blocked more often and for longer as it grows.
  const LossSystem loss(pool, load * usable, std::max(0.5, 1 + pool.mates() * pool.overlap()));
  std::vector<double> shares;
  for (const Lot& lot : pool.lots) {
    const auto by_work = [&](const auto& of) {
      return pool.expect([&](const Lot& other) { return other.work() * of(other.size); }) / pool.work();
    };
    const double rivalry = by_work([&](double size) { return std::min(1.0, lot.size / size); });
    const double narrower = by_work([&](int size) {
      return size < lot.size ? 1 : size == lot.size ? 0.5 : 0;
    });
    shares.push_back(std::pow(loss.blocking(lot.size) + 1e-100, own.blocking) *
                     std::pow(rivalry, kPowers - own.blocking) * std::pow(1 - load * narrower, own.tilt));
  }
  return shares;
}

/// The probability that a reservation leaves no spare processors for a gang of `size`, because the gangs up
/// to that size need more than it leaves.
double without_spare(const Pool& pool, int size, double rate) {
  const auto square = [](const Lot& lot) { return lot.work() * lot.work(); };
  const double needed = std::max<double>(
      size, rate * pool.expect([&](const Lot& lot) { return lot.size <= size ? lot.work() : 0; }));
  return pool.expect([&](const Lot& lot) {
    return square(lot) * std::max(0.0, 1 - (pool.processors - lot.size) / needed);
  }) / pool.expect(square);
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
  std::vector<double> shares = shares_of_wait(pool, usable, load, own);
  std::vector<double> by_lot(pool.lots.size());
  if (policy == Policy::easy) {
    const double mean = pool.by_work(shares);
    for (std::size_t i = 0; i < shares.size(); ++i)
      shares[i] += mean * without_spare(pool, pool.lots[i].size, rate);
  } else {
    by_lot = starvation_waits(pool, rate, usable);
  }
  const double scale = waits.mean(pool.gangs) / pool.by_work(shares);
  const double tail = std::pow((1 + std::pow(pool.service_cv(), 2)) / 2, constants.room_tail);
  for (std::size_t i = 0; i < by_lot.size(); ++i) by_lot[i] = tail * by_lot[i] + scale * shares[i];
  waits.spread_over(pool, by_lot);
  if (policy == Policy::lgfs) waits.scatter = constants.scatter * waits.straggling;
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
