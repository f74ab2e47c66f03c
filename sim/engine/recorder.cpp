#include "gangq/sim/engine/recorder.hpp"

#include <fmt/core.h>

namespace gangq::engine {
namespace {

constexpr std::int64_t kMostStretches = 256;

/// The arrival at which a run stops waiting for measured work that starves.
std::int64_t last_arrival(const RunRequest& request) {
  return 10 * (request.warmup + request.length) + 10'000'000;
}

}  // namespace

Recorder::Recorder(const RunRequest& request)
    : request_(request), end_(request.warmup + request.length), next_(-request.preload) {
  while ((end_ >> shift_) > kMostStretches) ++shift_;
  for (Ticket begin = 0; begin < end_; begin += Ticket{1} << shift_) {
    course_.push_back({.end = std::min(end_, begin + (Ticket{1} << shift_))});
  }
}

void Recorder::pass_milestone(double now) {
  if (next_ == request_.warmup) {
    window_.open = now;
    completions_ = 0;
  }
  if (next_ == end_) {
    window_.close = now;
    completions_in_window_ = completions_;
  }
  if (next_ == last_arrival(request_)) abandon();
  if (next_ == 0) found_ = 0;
  if (next_ > 0 && next_ <= end_) {
    const Ticket index = (next_ - 1) >> shift_;
    if (course_[index].end == next_) {
      course_[index].backlog =
          static_cast<double>(std::exchange(found_, 0)) / static_cast<double>(next_ - (index << shift_));
    }
  }
  milestone_ = next_ < end_ ? course_[next_ >> shift_].end : last_arrival(request_);
  if (next_ < request_.warmup) milestone_ = std::min(milestone_, request_.warmup);
}

Replication Recorder::finish() const {
  Replication run{.arrivals = next_ + request_.preload, .course = course_};
  std::erase_if(run.course, [&](const Stretch& stretch) { return stretch.end >= next_; });
  if (overflowed_) {
    run.ending = Replication::Ending::overflowed;
    run.note = next_ > last_arrival(request_)
                   ? fmt::format("measured work was still waiting after {} arrivals", next_)
                   : fmt::format("the backlog passed {} after {} arrivals", request_.backlog_limit, next_);
    return run;
  }
  run.tallies = {response_, {"throughput", static_cast<double>(completions_in_window_), window_.length()}};
  run.samples = {{"rt", responses_.bins()}};
  run.laws = {{"Little's law", area_, response_.sum + time_of_lost_}};
  return run;
}

}  // namespace gangq::engine
