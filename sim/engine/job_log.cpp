#include "gangq/sim/engine/job_log.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "gangq/models/errors.hpp"

namespace gangq::engine {
namespace {

enum LogColumn { kId, kArrival, kStart, kFinish, kLane, kModelColumns };

constexpr std::int64_t kMostLoggedJobs = 20'000'000;
constexpr int kMostLanesShown = 32;
constexpr std::size_t kMostJobBars = 20'000;

}  // namespace

JobLog::JobLog(const RunRequest& request, const LogRequest& wanted, const Layout& layout)
    : request_(request), rows_(wanted.rows), span_(layout.span) {
  if (rows_ && request.warmup + request.length > kMostLoggedJobs) {
    throw Unsupported(
        fmt::format("a log holds at most {} jobs, and this run has {}: set run.replications and "
                    "a shorter run.length",
                    kMostLoggedJobs, request.warmup + request.length));
  }
  if (!rows_ && !wanted.window) request_.length = std::min(request.length, 100 * std::int64_t{layout.lanes});
  schedule_.columns = {"id", "arrival", "start", "finish", layout.lane};
  schedule_.columns.append_range(layout.columns);
  const auto [from, to] = wanted.window.value_or(std::pair(kNever, kNever));
  schedule_.gantt = {layout.lane, std::min(layout.lanes, kMostLanesShown), from, to};
}

double* JobLog::row(Recorder::Ticket ticket) {
  const bool has_row = rows_ && ticket >= 0 && ticket < request_.warmup + request_.length;
  return has_row ? &schedule_.cells[ticket * schedule_.columns.size()] : nullptr;
}

void JobLog::arrive(Recorder::Ticket ticket, double now) {
  if (Gantt& gantt = schedule_.gantt; ticket == request_.warmup && gantt.from == kNever) {
    gantt.from = now;
    gantt.to = now + span_;
  }
  if (!rows_ || ticket < 0 || ticket >= request_.warmup + request_.length) return;
  schedule_.cells.resize((ticket + 1) * schedule_.columns.size(), std::numeric_limits<double>::quiet_NaN());
  row(ticket)[kId] = static_cast<double>(ticket + 1);
  row(ticket)[kArrival] = now;
}

void JobLog::serve(Recorder::Ticket ticket, int lane, double start, double now, bool done) {
  if (double* cells = row(ticket)) {
    cells[kStart] = start;
    cells[kLane] = lane + 1;
    if (done) cells[kFinish] = now;
  }
  Gantt& gantt = schedule_.gantt;
  if (lane < gantt.lanes && now > gantt.from && start < gantt.to && gantt.bars.size() < kMostJobBars)
    gantt.bars.push_back({lane, 1, start, now, std::to_string(ticket + 1)});
}

void JobLog::note(Recorder::Ticket ticket, int column, double value) {
  if (double* cells = row(ticket)) cells[kModelColumns + column] = value;
}

}  // namespace gangq::engine
