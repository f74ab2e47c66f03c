#pragma once
// Response times and sustainable rates where each processor has its own queue.
// docs/methods/gang-queues.md derives the model. Every value is an approximation.

#include <string>
#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/results.hpp"
#include "gangq/models/settings.hpp"
#include "gangq/solvers/gang/queues/regimes.hpp"

namespace gangq::gang::solvers::queues {

/// Why the model does not cover `system`, or "". Regimes needs a system that it covers.
std::string unsupported(const System& system);

/// rt, wrt, wait, wait.size.*, the percentiles of rt and utilization.*; or a row that says why there is no
/// rt.
std::vector<Row> solve(const Regimes& regimes, const RunSettings& run);

}  // namespace gangq::gang::solvers::queues
