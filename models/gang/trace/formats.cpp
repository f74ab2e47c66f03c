#include "gangq/models/gang/trace/formats.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace gangq::gang {
namespace {

std::optional<Skip> fault_of(const Record& record) {
  if (record.arrival < 0) return Skip::no_arrival;
  if (record.runtime < 0) return Skip::no_runtime;
  if (record.tasks <= 0) return Skip::no_size;
  const double latest = std::max({record.arrival, record.runtime, record.estimate, record.recorded_wait});
  if (latest > kMaxTraceSeconds || record.tasks != std::floor(record.tasks)) return Skip::bad_value;
  if (record.tasks > INT32_MAX) return Skip::too_large;
  if (record.priority && record.tasks > 1) return Skip::wide_priority;
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> Header::find(std::initializer_list<std::string_view> choices) const {
  for (const std::string_view name : choices) {
    if (const auto found = std::ranges::find(names, name); found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

bool Header::is_repeated_in(const input::Csv& csv) const {
  return std::ranges::equal(csv.fields(), names, {}, input::normalised);
}

bool enter_row(const TraceRow& row, const input::Lines& lines, JobLog& log) {
  const Record* record = std::get_if<Record>(&row);
  const Unreadable* unreadable = std::get_if<Unreadable>(&row);
  const std::optional<Skip> fault = record != nullptr       ? fault_of(*record)
                                    : unreadable != nullptr ? Skip::bad_value
                                                            : std::get<Skip>(row);
  if (fault) {
    JobLog::Skipped& skipped = log.skipped[*fault];
    if (skipped.rows == 0)
      skipped = {0, lines.number(), unreadable != nullptr ? input::excerpt(unreadable->value) : ""};
    ++skipped.rows;
    return false;
  }
  if (log.jobs.size() == kMaxTraceJobs) {
    lines.fail(
        fmt::format("the trace has more than the limit of {} jobs; split it by period", kMaxTraceJobs));
  }
  // Growing by doubling would touch three times the memory that a long trace needs.
  if (log.jobs.size() == log.jobs.capacity() && log.jobs.size() >= 1 << 17) {
    const double expected = static_cast<double>(log.jobs.size()) * std::max(1.5, 1.2 / lines.progress());
    log.jobs.reserve(static_cast<std::size_t>(std::min<double>(expected, kMaxTraceJobs)));
  }
  log.jobs.push_back({.arrival = record->arrival,
                      .runtime = record->runtime,
                      .estimate = std::max(record->estimate, record->runtime),
                      .recorded_wait = record->recorded_wait,
                      .tasks = static_cast<std::int32_t>(record->tasks),
                      .id = static_cast<std::int32_t>(log.jobs.size() + 1),
                      .priority = record->priority});
  return true;
}

void start_clock(JobLog& log) {
  if (log.jobs.empty()) return;
  log.clock = std::ranges::min(log.jobs, {}, &TraceJob::arrival).arrival;
  for (TraceJob& job : log.jobs) job.arrival -= *log.clock;
}

void sort_by_arrival(std::vector<TraceJob>& jobs) {
  const auto key = [](const TraceJob& job) { return std::pair(job.arrival, job.id); };
  if (!std::ranges::is_sorted(jobs, {}, key)) std::ranges::sort(jobs, {}, key);
}

}  // namespace gangq::gang
