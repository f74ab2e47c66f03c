#pragma once
// A few exponential phases that stand for any law of service.

#include <vector>

#include "gangq/solvers/gang/pooled/pool.hpp"
#include "gangq/solvers/queueing/transform.hpp"

namespace gangq::gang::solvers::pooled {

/// At most `most` phases, with a mean of 1, among which a blocked gang of `pool` waits about as long as among
/// gangs with `service`. With `nil`, their entries need not add up to 1: the rest takes no time, and may be
/// negative where service is more regular than the phases.
std::vector<queueing::Phase> fitted_phases(const Distribution& service, const Pool& pool, int most, bool nil);

}  // namespace gangq::gang::solvers::pooled
