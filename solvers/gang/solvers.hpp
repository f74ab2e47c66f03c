#pragma once
// The mathematics of the gang model. docs/methods/ derives each method.

#include <string>
#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/results.hpp"
#include "gangq/models/settings.hpp"

namespace gangq::gang::solvers {

class Groundwork;

/// `max_rate` by every method that applies, and the verdict.
Assessment check(const System& system);

/// Response times, waits and utilisations. For each metric the best method comes first.
std::vector<Row> solve(const System& system, const RunSettings& run);

/// The same, sooner where both are wanted.
Assessment check(const Groundwork& groundwork);
std::vector<Row> solve(const Groundwork& groundwork, const RunSettings& run);

/// Why the response time may have no finite variance, or "".
std::string infinite_variance(const System& system);

}  // namespace gangq::gang::solvers
