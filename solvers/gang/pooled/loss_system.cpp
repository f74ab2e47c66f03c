#include "gangq/solvers/gang/pooled/loss_system.hpp"

#include <cmath>
#include <numeric>

namespace gangq::gang::solvers::pooled {
namespace {

double time_held(const Lot& lot) { return lot.size > 0 ? lot.mean : 0; }

std::vector<double> summed(std::vector<double> weights) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return weights;
}

}  // namespace

LossSystem::LossSystem(const Pool& pool, double busy, double peak)
    : unit_(unit_for(pool, 64, 256)), coarse_(coarsened(pool, unit_)) {
  const double time = coarse_.expect(time_held);
  beta_ = 1 - 1 / (1 + (peak - 1) * time / coarse_.expect(&Lot::mean));
  order_ = (1 - beta_) * busy / unit_ * time / coarse_.work();
  held_ = held(order_);
}

/// Panjer's recursion; for Poisson numbers, that of Kaufman and Roberts.
std::vector<double> LossSystem::held(double order) const {
  const double time = coarse_.expect(time_held);
  std::vector<double> weights(coarse_.processors + 1);
  weights[0] = 1;
  for (int total = 1; total <= coarse_.processors; ++total) {
    const double sum = coarse_.expect([&](const Lot& lot) {
      return lot.size > total
                 ? 0
                 : (beta_ * total + (order - beta_) * lot.size) * time_held(lot) * weights[total - lot.size];
    });
    weights[total] = std::max(0.0, sum / (total * time));
  }
  return weights;
}

double LossSystem::blocking(int size) const {
  const double units = static_cast<double>(size) / unit_;
  double blocked = 0;
  for (int idle = 0; idle < units; ++idle)
    blocked += std::min(1.0, units - idle) * held_[coarse_.processors - idle];
  return blocked / std::accumulate(held_.begin(), held_.end(), 0.0);
}

double LossSystem::filling() const {
  const std::vector<double> all = summed(held_);
  const std::vector<double> others = summed(held(order_ + beta_));  // Those that a gang finds.
  // A gang holds up others as the square of its work, and the next gang is that of a random task.
  const auto square = [](const Lot& lot) { return lot.work() * lot.work(); };
  const double leaves_room = coarse_.expect([&](const Lot& next) {
    const int room = coarse_.processors - next.size;
    return next.size / all[room] * coarse_.expect([&](const Lot& lot) {
      return lot.size <= room ? square(lot) * others[room - lot.size] : 0;
    });
  });
  return std::clamp(1 - (1 - beta_) * leaves_room / (coarse_.expect(square) * coarse_.expect(&Lot::size)),
                    0.0, 1.0);
}

}  // namespace gangq::gang::solvers::pooled
