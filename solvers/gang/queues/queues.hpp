#pragma once
// Response times and sustainable rates where each processor has its own queue.
// docs/methods/gang-queues.md derives the model. Every value is an approximation.

#include <optional>
#include <string>
#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/results.hpp"
#include "gangq/models/settings.hpp"
#include "gangq/solvers/gang/queues/corrections.hpp"

namespace gangq::gang::solvers::queues {

/// Why the model does not cover `system`, or "". The functions below need a system that it covers.
std::string unsupported(const System& system);

/// rt, wrt, wait, wait.size.*, the percentiles of rt and utilization.*; or a row that says why there is no
/// rt.
std::vector<Row> solve(const System& system, const RunSettings& run, const Corrections& fitted = {});

struct Limit {
  double rate = 0;
  int cluster = 0;  ///< The bottleneck, from 0.
  /// Migration with an aging limit has two regimes, and `rate` holds for the congested one. This is the
  /// same limit before it congests,
  std::optional<double> uncongested_rate;
  /// and above this rate a backlog can persist.
  std::optional<double> relapse_rate;
  /// Whether shortest queues that start empty are still mostly short at this rate.
  bool calm_beyond = false;
};

/// The bag rate at which rt reaches `backlog_slowdown` times the mean of a bag's largest service time.
Limit backlog(const System& system, const Corrections& fitted = {});

/// The bag rate of the system when it always holds `bags` bags, at least 1.
double sustained_rate(const System& system, double bags, const Corrections& fitted = {});

}  // namespace gangq::gang::solvers::queues
