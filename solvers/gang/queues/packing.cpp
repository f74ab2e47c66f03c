#include "gangq/solvers/gang/queues/packing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <Eigen/Core>

namespace gangq::gang::solvers::queues {
namespace {

constexpr int kMostUnits = 512;  // A larger cluster is filled in units of several processors.
constexpr double kNegligibleFit = 1e-7;
constexpr double kNegligibleShare = 1e-30;
constexpr double kHugeWeight = 1e100;
constexpr double kLeastExcessDispersion = 1e-6;

}  // namespace

std::vector<double> side_by_side(const Cluster& cluster, int most) {
  const int units = std::min(cluster.processors, kMostUnits);
  const double rate = cluster.rate();
  std::map<int, double> steps;  // The law of a gang's units.
  for (const Group& group : cluster.groups) {
    const double width = static_cast<double>(group.tasks) * units / cluster.processors;
    const int whole = static_cast<int>(width);
    for (const int step : {whole, whole + 1}) {
      const double share = group.rate / rate * (1 - std::abs(width - step));
      if (share > 0 && step <= units) steps[step] += share;
    }
  }
  std::vector<double> fits{1};
  Eigen::VectorXd used = Eigen::VectorXd::Unit(units + 1, 0);
  Eigen::VectorXd next(units + 1);
  while (std::ssize(fits) <= most && fits.back() > kNegligibleFit) {
    next.setZero();
    for (const auto& [step, share] : steps)
      next.tail(units + 1 - step) += share * used.head(units + 1 - step);
    used = (next.array() > kNegligibleShare).select(next, 0);  // Denormal numbers are slow.
    fits.push_back(used.sum());
  }
  return fits;
}

// The time between finishes is 1 / r when the first r in line fit.
double saturated_pool(const Cluster& cluster) {
  const std::vector<double> fits = side_by_side(cluster, cluster.processors + 1);
  double spacing = 0;
  for (std::size_t r = 1; r + 1 < fits.size(); ++r) spacing += (fits[r] - fits[r + 1]) / r;
  return std::min(1 / spacing, cluster.running() / cluster.utilization());
}

// Panjer's recursion, for P(n) / P(n - 1) = a + b / n.
std::vector<double> unblocked_idle(const Cluster& cluster, double gangs, double dispersion) {
  const int processors = cluster.processors;
  const double excess = std::max(dispersion - 1, kLeastExcessDispersion);
  const double a = excess / (1 + excess);
  const double b = (gangs / excess - 1) * a;
  const double running = cluster.running();
  std::vector<double> idle(processors + 1);
  idle[processors] = 1;
  double log_scale = -gangs / excess * std::log1p(excess);
  for (int busy = 1; busy <= processors; ++busy) {
    double weight = 0;
    for (const Group& group : cluster.groups) {
      if (group.tasks > busy) continue;
      weight += (a + b * group.tasks / busy) * group.load() * idle[processors - busy + group.tasks];
    }
    idle[processors - busy] = weight / running;
    if (weight > kHugeWeight) {
      for (double& other : idle) other /= kHugeWeight;
      log_scale += std::log(kHugeWeight);
    }
  }
  const double scale = std::exp(log_scale);
  for (double& weight : idle) weight *= scale;
  return idle;
}

std::vector<double> idle_found(const Cluster& cluster, double running) {
  const double gangs = running + cluster.siblings;
  const double bunched = gangs > 0 ? (cluster.siblings + cluster.burstiness) * running / gangs : 0;
  return unblocked_idle(cluster, gangs, 1 + bunched);
}

double too_few(const std::vector<double>& idle, int tasks) {
  return std::max(0.0, 1 - std::accumulate(idle.begin() + tasks, idle.end(), 0.0));
}

}  // namespace gangq::gang::solvers::queues
