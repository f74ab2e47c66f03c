#pragma once

#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/solvers/gang/queues/cluster.hpp"

namespace gangq::gang::solvers::queues {

/// One for each cluster.
std::vector<Saturation> saturations_of(const System& system, const Rules& rules);

}  // namespace gangq::gang::solvers::queues
