#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/sim/engine/random.hpp"
#include "gangq/sim/gang/gang.hpp"
#include "gangq/sim/gang/held_backlog.hpp"

namespace gangq::gang::sim {

/// What is known of a workload before it runs.
struct Census {
  explicit Census(const System& system);

  std::vector<int> sizes;  ///< The gang sizes that occur, in increasing order.
  std::int64_t trace_bags = 0;
  bool has_priority = false;
};

/// The bags of one run, drawn at random or read from a trace.
class Workload {
 public:
  /// `request.preload` bags come at time zero. In a `held` run the others keep that backlog.
  Workload(const System& system, const RunRequest& request, bool held);

  [[nodiscard]] double next_time() const { return next_time_; }
  /// Whether the next arrival is a trace's priority job, which is read like a bag of one gang.
  [[nodiscard]] bool next_is_priority() const { return !trace_.empty() && trace_[row_].priority; }

  /// The number of gangs in the next bag. `describe` each of them, then `advance`.
  int open_bag() { return trace_.empty() ? gangs_() : gangs_in_trace_bag(); }

  /// Sets the size, service, estimate and origin.
  void describe(Gang& gang) {
    if (trace_.empty()) {
      gang.origin = mixed_ ? class_() : 0;
      Class& of = classes_[gang.origin];
      gang.tasks = of.tasks();
      gang.estimate = gang.service = of.service();
    } else {
      const TraceJob& job = trace_[row_];
      gang.origin = static_cast<int>(row_++);
      gang.tasks = job.tasks;
      gang.service = job.runtime;
      gang.estimate = std::max(job.estimate, job.runtime);
    }
  }

  void advance() {
    if (plain_) {
      next_time_ = clock_ += gap_();
    } else {
      advance_in_general();
    }
  }

  void bag_left(double now) {
    if (!held_) return;
    held_->left();
    if (next_time_ == kNever) next_time_ = held_->next_arrival(now, gap_());
  }

  /// A new service time for a gang that restarts.
  double resample(const Gang& gang);

 private:
  struct Class {
    engine::Sampler<int> tasks;
    engine::Sampler<double> service;
    std::optional<engine::Sampler<double>> resample;
  };

  [[nodiscard]] int gangs_in_trace_bag() const;
  [[gnu::noinline]] void advance_in_general();
  [[nodiscard]] double under_profile(double clock) const;

  double next_time_ = 0;
  double clock_ = 0;    // The next arrival's time if the rate were constant.
  bool plain_ = false;  // There is nothing to do but add a gap.
  bool mixed_ = false;  // There are several classes.
  std::optional<HeldBacklog> held_;
  std::int64_t owed_;  // Bags that arrive at this instant.
  std::span<const TraceJob> trace_;
  std::size_t row_ = 0;
  double load_factor_ = 1;
  double period_ = 0;
  std::vector<double> shares_;  // The share of a period's arrivals before each of its parts, then 1.
  std::vector<Class> classes_;
  engine::Sampler<double> gap_{nullptr};
  engine::Sampler<int> gangs_{nullptr};
  engine::Sampler<int> class_{nullptr};
};

}  // namespace gangq::gang::sim
