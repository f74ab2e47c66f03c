#pragma once

#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/study/model.hpp"

namespace gangq::study {

/// Case::held_backlogs of a gang system with a model of its bags. Throws Unsupported for too many unlike
/// clusters.
std::vector<Case::HeldBacklog> held_gang_backlogs(const gang::System& system);

}  // namespace gangq::study
