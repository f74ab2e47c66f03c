#pragma once
// Where each cluster saturates. That takes longer to find than the waits and does not depend on the rate.

#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/solvers/gang/queues/cluster.hpp"

namespace gangq::gang::solvers::queues {

/// Cluster::reach for each cluster, from its bags alone.
std::vector<double> reaches_of(const System& system, const Rules& rules);

}  // namespace gangq::gang::solvers::queues
