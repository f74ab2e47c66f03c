#pragma once
// The waits in one cluster under each placement, policy and kind of migration.

#include "gangq/solvers/gang/queues/cluster.hpp"
#include "gangq/solvers/gang/queues/corrections.hpp"

namespace gangq::gang::solvers::queues {

/// The waits that other bags cause. `waits` is empty where the cluster cannot keep up.
struct Queueing {
  Waits waits;
  double common = 0;  ///< From 0, where the gangs of a bag wait independently, to 1, where all wait alike.
};

/// With migration these are only the waits for enough idle processors.
Queueing queueing_in(const Cluster& cluster, const Rules& rules, const Corrections& fitted);

}  // namespace gangq::gang::solvers::queues
