#include "gangq/solvers/gang/pooled/starvation.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// The gangs of one size, were there no end of processors: their number is Poisson.
struct Flow {
  double rate = 0;
  double running = 0;
};
using Flows = std::map<int, Flow>;

/// The mean time until the `narrower` gangs hold no more than `room` processors: the square of the
/// probability that they hold more, over the rate at which they cross that level. Both are saddle-point
/// estimates.
double time_to_room(const Flows& narrower, double room) {
  room += narrower.begin()->first / 2.0;  // Half way to the next total that they can have.
  const auto tilted = [&](double tilt, int power) {
    double sum = 0;
    for (const auto& [size, flow] : narrower)
      sum += flow.running * std::pow(size, power) * std::exp(-tilt * size);
    return sum;
  };
  const double tilt =
      queueing::find_root([&](double t) { return std::log(tilted(t, 1) / room); },
                          -30.0 / narrower.rbegin()->first, 30.0 / narrower.begin()->first, 1e-4);
  const double rarity = std::exp(-std::clamp(tilted(0, 0) - tilted(tilt, 0) - tilt * room, 0.0, 200.0));
  const double spread = std::sqrt(tilted(tilt, 2));
  const double z = std::min(std::abs(tilt) * spread / std::numbers::sqrt2, 20.0);
  const double tail = rarity * std::exp(z * z) * std::erfc(z) / 2;
  double crossings = 0;
  for (const auto& [size, flow] : narrower)
    crossings += flow.rate * (tilt == 0 ? size : -std::expm1(-tilt * size) / tilt);
  crossings *= rarity / (spread * std::sqrt(2 * std::numbers::pi));
  const double above = tilt > 0 ? 1 - tail : tail;
  // The saddle point is far too high where one rare gang is enough to pass the level.
  return std::min(above, -std::expm1(-tilted(0, 0))) * above / crossings;
}

}  // namespace

std::vector<double> starvation_waits(const Pool& pool, double rate, double usable) {
  Flows narrower;
  // Gangs that arrive together count as one that is `clump` times as large, so there are fewer to wait for.
  const double clump = std::sqrt(std::max(0.5, 1 + pool.mates() * 2 * pool.overlap()));
  for (const Lot& lot : pool.lots) {
    narrower[lot.size].rate += rate * lot.probability / clump;
    narrower[lot.size].running += rate * lot.probability * lot.mean / clump;
  }
  const double slack = usable - pool.background - rate * pool.work();
  double narrow_work = rate * pool.work();
  double wider_rate = 0;
  double behind = 0;  // The wait behind the runs of all wider sizes.
  double until_room = 0;
  int measured = 2 * pool.processors;  // Nearly equal sizes share one `until_room`.
  std::map<int, double> by_size;
  while (narrower.size() > 1) {
    const auto [size, flow] = *narrower.rbegin();
    narrower.erase(size);
    const double share = clump * size * flow.running / usable;
    narrow_work = std::max(narrow_work - share * usable, 1e-300);
    const double room = pool.processors - size;
    if (8 * (measured - size) > std::min<double>(size, room)) {
      until_room = time_to_room(narrower, std::max(0.0, room - pool.background) / clump);
      // As long as the running gangs need to end anyway, it is part of the diffusion's wait.
      const double drain =
          pool.expect(&Lot::mean) * std::log(std::numbers::e + rate * pool.expect(&Lot::mean));
      until_room *= 1 - slack / usable * drain / (drain + until_room);
      measured = size;
    }
    // A wider gang that ends leaves room too. Once in, gangs of this size run until none waits; what has
    // piled up meanwhile must clear before the next search for room begins.
    const double cycle =
        until_room / (1 + until_room * wider_rate) * (usable - pool.background - narrow_work) / slack;

    by_size[size] = behind + cycle * (1 - share);
    const double shut_out = std::max(0.0, 1 - pool.processors % size / narrow_work);
    behind += shut_out * cycle * share * share * usable / (usable - narrow_work);
    wider_rate += flow.rate;
  }
  by_size[narrower.begin()->first] = behind;
  std::vector<double> waits;
  waits.reserve(pool.lots.size());
  for (const Lot& lot : pool.lots) waits.push_back(by_size[lot.size]);
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
