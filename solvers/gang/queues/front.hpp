#pragma once
// The throughput of strict FCFS on random sets of processors, under an endless backlog.

#include <vector>

#include "gangq/solvers/gang/queues/cluster.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::queues {

/// The mean number running. `survivals` has P(service > t) for each group. The value is exact for one-task
/// gangs and for gangs that run one at a time.
double saturated_front(const Cluster& cluster, const std::vector<queueing::Function>& survivals);

}  // namespace gangq::gang::solvers::queues
