#pragma once

#include <span>
#include <string>
#include <vector>

#include "gangq/sim/engine/recorder.hpp"
#include "gangq/sim/gang/gang.hpp"
#include "gangq/sim/gang/load.hpp"
#include "gangq/sim/gang/workload.hpp"

namespace gangq::gang::sim {

/// The measurements of one run.
class Ledger {
 public:
  Ledger(const System& system, const Census& census, const RunRequest& request);

  [[nodiscard]] auto& recorder(this auto& self) { return self.recorder_; }

  /// Returns the bag's ticket.
  std::int64_t bag_arrived(double now, std::span<Load> loads) {
    const std::int64_t ticket = recorder_.arrive(now);
    if (ticket == first_ || ticket == end_) [[unlikely]]
      read_meters(now, loads, ticket == first_ ? -1 : 1);
    return ticket;
  }

  void finished(const Gang& gang, double now) {
    work_ += (gang.service - gang.remaining + (now - gang.since)) * gang.tasks;
    if (gang.is_priority()) return;
    Bag& bag = *gang.bag;
    const double response = now - gang.arrival;
    const bool last = --bag.unfinished == 0;
    const bool measured = recorder_.measured(bag.ticket);
    if (last) recorder_.complete(bag.ticket, gang.arrival, now);
    if (measured) {
      Mean& of_size = wait_by_size_[gang.tasks];
      of_size.sum += gang.waited;
      ++of_size.count;
      waits_.add(gang.waited);
      slowdown_ += std::max(1.0, response / std::max(gang.service, least_service_));
      if (last) {
        weighted_response_.sum += response * static_cast<double>(bag.tasks);
        weighted_response_.count += bag.tasks;
      }
    }
  }

  /// The progress of a running gang is lost. It counts as if it had been made in one piece.
  void lost(const Gang& gang, double now) {
    const double done = progress(gang, now);
    work_ += done * gang.tasks;
    lost_time_ += recorder_.window().overlap(now - done, now) * gang.tasks;
  }

  void moved(const Gang& gang, int tasks) { moves_ += recorder_.measured(gang.bag->ticket) ? tasks : 0; }

  /// Counts the progress of a gang that the end of the run finds in the system.
  void unfinished(const Gang& gang, double now) { work_ += progress(gang, now) * gang.tasks; }

  [[nodiscard]] Replication close(double now, std::span<Load> loads);

 private:
  struct Mean {
    double sum = 0;
    std::int64_t count = 0;
  };

  static double progress(const Gang& gang, double now) {
    return gang.service - gang.remaining + (gang.running() ? now - gang.since : 0);
  }
  void read_meters(double now, std::span<Load> loads, double sign);
  /// Adds `metric`, and `metric.size.<sizes>` for each group of sizes. Returns the number of gangs.
  double tally_by_size(const std::string& metric, const std::vector<Mean>& by_size,
                       std::vector<Tally>& tallies) const;
  void tally_recorded_waits(std::vector<Tally>& tallies) const;

  const System& system_;
  const Census& census_;
  engine::Recorder recorder_;
  std::int64_t first_;    // The ticket that opens the window,
  std::int64_t end_;      // and the one that closes it.
  double least_service_;  // The threshold of bounded slowdown.
  std::vector<Mean> wait_by_size_;
  Histogram waits_;
  Mean weighted_response_;
  double slowdown_ = 0;
  std::int64_t moves_ = 0;
  double work_ = 0;  // Processor time by the gangs' own account, over the whole run.
  // Processor time within the window:
  std::vector<double> busy_time_;
  double stranded_time_ = 0;
  double lost_time_ = 0;
};

}  // namespace gangq::gang::sim
