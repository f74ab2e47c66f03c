#include "gangq/solvers/gang/queues/hard_core.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <gsl/gsl_linalg.h>

namespace gangq::gang::solvers::queues {
namespace {

constexpr int kMostNewtonSteps = 60;
constexpr int kMostHalvings = 12;
constexpr double kLongestStep = 4;  // In the logarithm of an activity.
constexpr double kLoadTolerance = 1e-8;
constexpr double kRidge = 1e-11;
constexpr double kLeastAvailability = 1e-30;
constexpr double kNegligibleWeight = 1e-60;

}  // namespace

std::vector<double> fit_table(int processors, int tasks, double scatter) {
  std::vector<double> fit(processors + 1);
  fit[processors] = 1;
  for (int idle = processors; idle > tasks && fit[idle] > kNegligibleWeight; --idle) {
    const double kept = 1 - static_cast<double>(tasks) / idle;
    fit[idle - 1] = fit[idle] * (scatter == 0 ? 1 : scatter == 1 ? kept : std::pow(kept, scatter));
  }
  return fit;
}

HardCore::HardCore(const Cluster& cluster, double scatter)
    : scatter_(scatter), availabilities_(cluster.groups.size()), idle_(cluster.processors + 1) {
  for (const Group& group : cluster.groups) {
    const std::vector<double> fit = fit_table(cluster.processors, group.tasks, scatter);
    fits_.emplace_back(Eigen::VectorXd::Map(fit.data(), std::ssize(fit)));
    activities_.push_back(group.load());
  }
}

// Sets idle_ and availabilities_ from the activities z by the Kaufman-Roberts recursion
//   b p(f) = sum_k k z_k fit_k(f + k) p(f + k),  b = P - f,
// and returns ln Z - sum_k load_k ln z_k, which is convex in ln z and least where the loads are carried.
double HardCore::weigh(const Cluster& cluster) {
  const int processors = cluster.processors;
  const int largest = cluster.largest();
  idle_.setZero();
  idle_[processors] = 1;
  most_idle_ = fewest_idle_ = processors;
  double objective = 0;
  for (int idle = processors - 1; idle >= std::max(0, fewest_idle_ - largest); --idle) {
    double weight = 0;
    for (std::size_t g = 0; g < fits_.size(); ++g) {
      const int tasks = cluster.groups[g].tasks;
      if (idle + tasks <= most_idle_) {
        weight += tasks * activities_[g] * fits_[g][idle + tasks] * idle_[idle + tasks];
      }
    }
    idle_[idle] = weight / (processors - idle);
    if (idle_[idle] > kNegligibleWeight) fewest_idle_ = idle;
    if (idle_[idle] * kNegligibleWeight > 1) {
      const double scale = idle_[idle];
      for (int f = idle; f <= most_idle_; ++f) idle_[f] /= scale;
      while (idle_[most_idle_] < kNegligibleWeight * kNegligibleWeight) idle_[most_idle_--] = 0;
      objective += std::log(scale);
    }
  }
  auto likely = idle_.segment(fewest_idle_, most_idle_ + 1 - fewest_idle_);
  const double total = likely.sum();
  likely *= 1 / total;
  for (std::size_t g = 0; g < fits_.size(); ++g) {
    availabilities_[g] = likely.dot(fits_[g].segment(fewest_idle_, likely.size()));
    objective -= cluster.groups[g].load() * std::log(activities_[g]);
  }
  return objective + std::log(total);
}

HardCore::Starts HardCore::starts_of(std::size_t group, int tasks) const {
  const int fewest = std::max(fewest_idle_, tasks);
  const int count = std::max(0, most_idle_ + 1 - fewest);
  return {fewest, idle_.segment(fewest, count).cwiseProduct(fits_[group].segment(fewest, count))};
}

// The Hessian is the covariance of the numbers running. Scaled to a unit diagonal, it stays well conditioned
// when the loads differ by orders of magnitude.
std::vector<double> HardCore::newton_step(const Cluster& cluster) const {
  const std::size_t count = fits_.size();
  std::vector<double> hessian(count * count);
  std::vector<double> step(count);
  std::vector<double> scale(count);
  for (std::size_t g = 0; g < count; ++g) {
    const int tasks = cluster.groups[g].tasks;
    const double carried =
        activities_[g] * availabilities_[g] + kLeastAvailability * cluster.groups[g].load();
    scale[g] = std::sqrt(carried);
    step[g] = (cluster.groups[g].load() - carried) / scale[g];
    const Starts starts = starts_of(g, tasks);
    for (std::size_t h = 0; h <= g; ++h) {
      const double both = starts.weights.dot(fits_[h].segment(starts.fewest - tasks, starts.weights.size()));
      const double covariance =
          activities_[g] * activities_[h] * (both - availabilities_[g] * availabilities_[h]);
      hessian[g * count + h] = covariance / (scale[g] * scale[h]) + (g == h ? 1 + kRidge : 0);
      hessian[h * count + g] = hessian[g * count + h];
    }
  }
  gsl_matrix_view matrix = gsl_matrix_view_array(hessian.data(), count, count);
  gsl_vector_view vector = gsl_vector_view_array(step.data(), count);
  gsl_linalg_ldlt_decomp(&matrix.matrix);
  gsl_linalg_ldlt_svx(&matrix.matrix, &vector.vector);
  for (std::size_t g = 0; g < count; ++g) step[g] /= scale[g];
  return step;
}

bool HardCore::carry(const Cluster& cluster) {
  if (cluster.utilization() >= 1) return false;
  // An activity is at least its load, and close to it in an almost empty cluster.
  if (cluster.running() < std::exchange(running_, cluster.running()) / 2) {
    for (std::size_t g = 0; g < fits_.size(); ++g) activities_[g] = cluster.groups[g].load();
  }
  double objective = weigh(cluster);
  for (int iteration = 0; iteration < kMostNewtonSteps; ++iteration) {
    double misfit = 0;
    for (std::size_t g = 0; g < fits_.size(); ++g) {
      if (activities_[g] * kLeastAvailability > cluster.groups[g].load()) return false;
      misfit = std::max(misfit, std::abs(activities_[g] * availabilities_[g] / cluster.groups[g].load() - 1));
    }
    if (misfit < kLoadTolerance) return true;
    const std::vector<double> step = newton_step(cluster);
    const std::vector<double> start = activities_;
    const double before = objective;
    const double longest = std::abs(std::ranges::max(step, {}, [](double x) { return std::abs(x); }));
    if (!std::isfinite(longest)) return false;
    // The step is linear in loads that grow as exponentials: the logarithm undoes the overshoot.
    double length = std::min(std::log1p(longest), kLongestStep) / longest;
    for (int halving = 0; halving < kMostHalvings; ++halving, length /= 2) {
      for (std::size_t g = 0; g < fits_.size(); ++g) activities_[g] = start[g] * std::exp(length * step[g]);
      objective = weigh(cluster);
      if (objective <= before + kLoadTolerance * (1 + std::abs(before))) break;
    }
  }
  return false;
}

}  // namespace gangq::gang::solvers::queues
