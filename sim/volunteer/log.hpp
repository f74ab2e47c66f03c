#pragma once

#include "gangq/models/simulation.hpp"
#include "gangq/models/volunteer/system.hpp"

namespace gangq::volunteer::sim {

/// The log of the run that `request` names.
Schedule log_batch(const System& system, const RunRequest& request, const LogRequest& wanted);

}  // namespace gangq::volunteer::sim
