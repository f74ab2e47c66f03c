#pragma once
// Waits under strict FCFS, where the gangs present form a heap of pieces.

#include <Eigen/Core>

#include "gangq/solvers/gang/queues/cluster.hpp"
#include "gangq/solvers/gang/queues/corrections.hpp"

namespace gangq::gang::solvers::queues {

/// The factor on the cluster's rates at which the heaps' generating function diverges.
double heap_pole(const Cluster& cluster);

class Heap {
 public:
  Heap(const Cluster& cluster, const Rules& rules, const Corrections& fitted);

  /// The waits of Poisson gangs with exponential service, at `factor` times the cluster's rates.
  [[nodiscard]] Waits waits(double factor) const;

 private:
  const Cluster& cluster_;
  const Corrections& fitted_;
  bool shortest_;
  Eigen::MatrixXd terms_;
  double pole_;
  double limit_;      ///< The factor at which the cluster saturates.
  double looseness_;  ///< 0 where the heap is exact: one gang runs at a time, or each has one task.
};

}  // namespace gangq::gang::solvers::queues
