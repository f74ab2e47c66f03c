#include "gangq/solvers/gang/pooled/phases.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "gangq/solvers/queueing/broken_line.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

using queueing::Phase;

/// The mean time that a blocked gang waits among gangs that are part way through `service`, in means. It
/// waits until a share exp(-depth) of them is left. The depth is an order statistic of exponential times, for
/// which three points stand. The widest gangs cause most of the waste, so they weigh most.
double drain_time(const Distribution& service, const Pool& pool) {
  constexpr int kSteps = 100;
  // From the far tail down: `unfinished` is the mean times the share that still runs after each time.
  const double mean = service.mean();
  std::vector<double> times{std::max(mean, service.quantile(1 - 1e-10))};
  std::vector<double> unfinished{0};
  const double ratio = std::pow(1e-3 * mean / times[0], 1.0 / kSteps);
  for (int step = 0; step <= kSteps; ++step) {
    const double next = step < kSteps ? times.back() * ratio : 0;
    unfinished.push_back(unfinished.back() +
                         (times.back() - next) * service.survival((times.back() + next) / 2));
    times.push_back(next);
  }
  const double size = pool.work() / pool.expect(&Lot::mean);  // Of a running gang.
  const double running = pool.processors / size + 1;
  return pool.expect([&](const Lot& lot) {
    const double left = running - lot.size / size;
    const double depth = std::log(running / left);
    const double spread = std::sqrt(std::log1p((1 / left - 1 / running) / (depth * depth)));
    double time = 0;
    for (const auto& [weight, z] :
         {std::pair{1.0, -std::numbers::sqrt3}, {4.0, 0.0}, {1.0, std::numbers::sqrt3}}) {
      const double share = std::exp(-depth * std::exp(spread * (z - spread / 2)));
      time += weight * queueing::on_line(unfinished, times, unfinished.back() * share);
    }
    return std::pow(lot.size, 4) * time / mean;
  });
}

/// Two phases side by side that have the first two moments of `service` and its Laplace transform at `slow`
/// and `fast` over the mean: a Pade approximant of the transform of the survival function. None where its
/// poles or residues are not those of a mixture.
std::vector<Phase> mixture(const Distribution& service, double slow, double fast) {
  const double mean = service.mean();
  const double residual = service.moment(2) / (2 * mean * mean);
  // g(s) (1 + a s + b s^2) = 1 + (a - residual) s is a line in a and b: a x + b y = z.
  const auto line = [&](double s) -> std::array<double, 3> {
    if (std::isinf(s)) return {-1, 1, -residual};
    const double g = queueing::discounted_mean(service, s / mean) / mean;
    return {g - 1, g * s, (1 - g) / s - residual};
  };
  const auto [x1, y1, z1] = line(slow);
  const auto [x2, y2, z2] = line(fast);
  const double a = (z1 * y2 - z2 * y1) / (x1 * y2 - x2 * y1);
  const double b = (x1 * z2 - x2 * z1) / (x1 * y2 - x2 * y1);
  const double longer = (a + std::sqrt(a * a - 4 * b)) / 2;
  const double shorter = b / longer;
  const double share = (residual - shorter) / (longer - shorter);  // Of the work, in the longer phase.
  if (!(shorter > 1e-6 && share > 1e-9 && share < 1 - 1e-9)) return {};
  return {{(1 - share) / shorter, 1 / shorter}, {share / longer, 1 / longer}};
}

}  // namespace

std::vector<Phase> fitted_phases(const Distribution& service, const Pool& pool, int most, bool nil) {
  constexpr double kMostTimed = 2.5;
  std::vector<Phase> phases = queueing::phases_of(service, most);
  for (Phase& phase : phases) phase.rate *= service.mean();
  const double scv = service.cv() * service.cv();
  if (phases.empty() && scv > 1 && most > 1)
    phases = nil ? mixture(service, 0.3, 3) : mixture(service, 0.5, HUGE_VAL);
  if (!phases.empty()) return phases;

  const auto count = static_cast<int>(std::lround(std::clamp<double>(1 / scv, 1, most)));
  const Distribution erlang = Distribution::erlang(1, count);
  const double timed = nil ? std::min(drain_time(erlang, pool) / drain_time(service, pool), kMostTimed) : 1;
  phases = queueing::phases_of(erlang, count);
  for (Phase& phase : phases) phase = {timed * phase.entry, timed * phase.rate, phase.last};
  return phases;
}

}  // namespace gangq::gang::solvers::pooled
