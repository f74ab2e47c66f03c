#pragma once
// One pooled cluster under its policy, with its priority jobs, at any arrival rate.

#include <optional>

#include "gangq/solvers/gang/pooled/constants.hpp"
#include "gangq/solvers/gang/pooled/overtaking.hpp"
#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

/// It refers to the classes of its stream.
class Cluster {
 public:
  struct State {
    Pool pool;  ///< With the running times that restarts give at this rate.
    Waits waits;
  };

  /// `fcfs_throughput` is the exact one without priority jobs, where that is known.
  Cluster(const System& system, const Stream& stream, std::optional<double> fcfs_throughput,
          const Constants& constants);

  /// The gangs per unit time that it sustains with an endless backlog.
  [[nodiscard]] double limit() const {
    return std::max(0.0, usable_ - saturated_.background) / saturated_.work();
  }
  /// The processors that gangs then keep busy.
  [[nodiscard]] double capacity() const { return limit() * saturated_.work(); }

  [[nodiscard]] double mean_running_time() const { return saturated_.expect(&Lot::mean); }

  /// The steady state at the `share` of the limit. Least-loaded routing lets `sharing` such clusters, this
  /// one included, even out their queues. Nothing from a share of 1.
  [[nodiscard]] std::optional<State> at(double share, double sharing) const;

 private:
  double saturate(const System& system);
  void share_queue(const Pool& pool, double load, double sharing, Waits& waits) const;
  void add_interruptions(const Pool& pool, double crowded, Waits& waits) const;

  Constants constants_;
  Policy policy_;
  Pool unhit_;
  Pool saturated_;
  double usable_ = 0;  // With an endless backlog: the processors that gangs and priority jobs keep busy.
  std::vector<double> full_;  // And by lot, the probability that none is idle while such a gang runs.
  double priority_rate_;
  bool hits_only_when_full_;
};

}  // namespace gangq::gang::solvers::pooled
