#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "gangq/models/histogram.hpp"
#include "gangq/models/simulation.hpp"
#include "gangq/sim/engine/calendar.hpp"

namespace gangq::engine {

/// The time over which time averages are taken. An end that has not come yet is kNever.
struct Window {
  double open = kNever;
  double close = kNever;

  /// How much of a past interval lies inside.
  [[nodiscard]] double overlap(double from, double to) const {
    return std::max(0.0, std::min(to, close) - std::max(from, open));
  }
  [[nodiscard]] bool contains(double now) const { return now >= open && now < close; }
  [[nodiscard]] double length() const { return close - open; }
};

/// Follows the arrivals of a steady-state run. It picks the measured ones by arrival order, knows when
/// the run may end, and records `rt`, `throughput`, the course of the run and Little's law.
///
/// The model first calls `arrive(0)` for each of `request.preload`, then runs while `running()`.
class Recorder {
 public:
  /// An arrival's number: from 0, and negative for preloaded work.
  using Ticket = std::int64_t;

  explicit Recorder(const RunRequest& request);

  Ticket arrive(double now) {
    if (next_ == milestone_) [[unlikely]]
      pass_milestone(now);
    advance(now);
    found_ += present_++;
    measured_present_ += measured(next_) ? 1 : 0;
    if (present_ > request_.backlog_limit) [[unlikely]]
      abandon();
    return next_++;
  }

  /// The work is done. `arrived` is the time that was given to `arrive`.
  void complete(Ticket ticket, double arrived, double now) {
    const bool counts = measured(ticket);
    leave(counts, now);
    ++completions_;
    if (counts) {
      response_.sum += now - arrived;
      response_.weight += 1;
      responses_.add(now - arrived);
    } else if (static_cast<std::uint64_t>(ticket) >= static_cast<std::uint64_t>(end_)) {
      return;
    }
    Stretch& stretch = course_[ticket >> shift_];
    stretch.sum += now - arrived;
    stretch.weight += 1;
  }

  /// The work leaves without being done.
  void lose(Ticket ticket, double arrived, double now) {
    if (measured(ticket)) time_of_lost_ += now - arrived;
    leave(measured(ticket), now);
  }

  /// Ends the run as overflowed.
  void abandon() {
    overflowed_ = true;
    awaited_ = std::numeric_limits<Ticket>::min();
  }

  [[nodiscard]] bool measured(Ticket ticket) const {
    return static_cast<std::uint64_t>(ticket - request_.warmup) < static_cast<std::uint64_t>(request_.length);
  }
  /// Whether a measured arrival is still to come. It is the usual reason to be running, and quick to ask.
  [[nodiscard]] bool awaits_arrival() const { return next_ < awaited_; }
  [[nodiscard]] bool running() const { return (measured_present_ > 0 || next_ <= end_) && !overflowed_; }
  /// From the first measured arrival to the first arrival after the measured ones.
  [[nodiscard]] const Window& window() const { return window_; }
  [[nodiscard]] std::int64_t present() const { return present_; }

  /// The run's record, to which the model adds its own tallies and laws.
  [[nodiscard]] Replication finish() const;

 private:
  void pass_milestone(double now);
  void advance(double now) {
    area_ += static_cast<double>(measured_present_) * (now - clock_);
    clock_ = now;
  }
  void leave(bool counts, double now) {
    advance(now);
    --present_;
    measured_present_ -= counts ? 1 : 0;
  }

  RunRequest request_;
  Ticket end_;             // The first arrival after the measured ones.
  Ticket awaited_ = end_;  // The same, until the run is abandoned.
  Ticket next_;
  Ticket milestone_ = 0;  // The next arrival that begins a stretch, opens or closes the window, or gives up.
  int shift_ = 0;         // A stretch has 2^shift_ arrivals.
  std::int64_t present_ = 0;
  std::int64_t measured_present_ = 0;
  std::int64_t found_ = 0;        // The backlogs that this stretch's arrivals found.
  std::int64_t completions_ = 0;  // Since the window opened.
  std::int64_t completions_in_window_ = 0;
  bool overflowed_ = false;
  double clock_ = 0;
  double area_ = 0;  // The integral of measured_present_ over time.
  double time_of_lost_ = 0;
  Window window_;
  Tally response_{"rt", 0, 0};
  Histogram responses_;
  std::vector<Stretch> course_;
};

}  // namespace gangq::engine
