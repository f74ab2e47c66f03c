#pragma once
// The file of `--schedule`.

#include <filesystem>

#include "gangq/models/simulation.hpp"

namespace gangq::study {

/// Throws EnvironmentError if `file` exists and is no schedule that gangq wrote, or has no folder.
void check_schedule_target(const std::filesystem::path& file);
/// Replaces `file` in one step, after `check_schedule_target`.
void write_schedule(const std::filesystem::path& file, const Schedule& schedule);

}  // namespace gangq::study
