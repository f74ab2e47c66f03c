#pragma once
// The running gangs as a hard-core gas: disjoint sets of processors, with product-form weights.

#include <vector>

#include <Eigen/Core>

#include "gangq/solvers/gang/queues/cluster.hpp"

namespace gangq::gang::solvers::queues {

/// fit[f] = (C(f, tasks) / C(processors, tasks))^scatter: the chance that a gang fits when f processors are
/// idle. At a scatter of 1 it is tied to a random set; at 0 any idle processors will do.
std::vector<double> fit_table(int processors, int tasks, double scatter);

/// The distribution of the running set that has the most entropy, given each group's mean number running.
class HardCore {
 public:
  HardCore(const Cluster& cluster, double scatter);

  /// Finds the activities at which the groups of `cluster` carry their loads, starting from the last ones.
  /// It must have the constructor's sizes. False where no packing carries them.
  bool carry(const Cluster& cluster);

  [[nodiscard]] double scatter() const { return scatter_; }
  /// The distribution of the number of idle processors, which is negligible outside [fewest, most].
  [[nodiscard]] const Eigen::VectorXd& idle() const { return idle_; }
  [[nodiscard]] int fewest_idle() const { return fewest_idle_; }
  [[nodiscard]] int most_idle() const { return most_idle_; }

  [[nodiscard]] const Eigen::VectorXd& fit(std::size_t group) const { return fits_[group]; }
  [[nodiscard]] double activity(std::size_t group) const { return activities_[group]; }
  /// The probability that a gang of the group fits.
  [[nodiscard]] double availability(std::size_t group) const { return availabilities_[group]; }

  /// The probability that each number of processors from `fewest` up is idle, and a gang of the group fits.
  struct Starts {
    int fewest;
    Eigen::VectorXd weights;
  };
  [[nodiscard]] Starts starts_of(std::size_t group, int tasks) const;

 private:
  double weigh(const Cluster& cluster);
  [[nodiscard]] std::vector<double> newton_step(const Cluster& cluster) const;

  double scatter_;
  std::vector<Eigen::VectorXd> fits_;
  std::vector<double> activities_;
  std::vector<double> availabilities_;
  Eigen::VectorXd idle_;
  double running_ = 0;  // In the last cluster that was carried.
  int fewest_idle_ = 0;
  int most_idle_ = 0;
};

}  // namespace gangq::gang::solvers::queues
