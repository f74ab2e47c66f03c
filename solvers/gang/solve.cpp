#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gangq/solvers/gang/groundwork.hpp"
#include "gangq/solvers/gang/queues/queues.hpp"
#include "gangq/solvers/gang/reductions.hpp"
#include "gangq/solvers/gang/restarts.hpp"
#include "gangq/solvers/gang/solvers.hpp"
#include "gangq/solvers/gang/stability/limits.hpp"

namespace gangq::gang::solvers {
namespace {

std::vector<Row> no_method(std::string why) {
  return {no_value("rt", Kind::approximation, "none", Status::unsupported, std::move(why))};
}

bool is_proved_stable(const System& system, const pooled::Throughputs& exact) {
  const auto proves = [&](const std::optional<Limit>& limit) {
    return limit && limit->kind != Kind::upper_bound && is_below(system.bags().rate, *limit);
  };
  return proves(saturated_limit(system, exact)) || proves(drift_limit(system));
}

std::vector<Row> approximate_rows(const Groundwork& groundwork, const RunSettings& run) {
  const System& system = groundwork.system();
  if (system.dispatch.placement == Placement::pooled) {
    return groundwork.pools().rows(system.bags().rate, run.percentiles);
  }
  const std::string why = queues::unsupported(system);
  return why.empty() ? queues::solve(groundwork.regimes(), run) : no_method(why);
}

/// Whether the running time of some gang has an infinite moment of this order, were hits to fall evenly.
/// A gang of service time S that is hit at rate r runs for about exp(r S) / r.
bool restarts_diverge(const System& system, int order) {
  if (system.priority.rate == 0 || system.priority.restart != Restart::same) return false;
  return std::ranges::any_of(split(system), [&](const Stream& stream) {
    return std::ranges::any_of(stream.bags.classes, [&](const GangClass& of) {
      const double hit_rate = priority_rate_per_cluster(system) * of.tasks.max() / stream.processors;
      return std::isinf(running_time(of.service, Restart::same, order * hit_rate));
    });
  });
}

}  // namespace

std::vector<Row> solve(const System& system, const RunSettings& run) {
  return solve(Groundwork(system), run);
}

std::vector<Row> solve(const Groundwork& groundwork, const RunSettings& run) {
  const System& system = groundwork.system();
  if (system.replay() != nullptr) {
    return no_method("theory needs a model of the workload: simulate the trace, or fit a scenario to it");
  }
  if (!has_known_policy(system)) {
    return no_method(fmt::format("there is no model of policy \"{}\"", system.scheduler.policy));
  }
  std::vector<Row> rows;
  if (is_proved_stable(system, groundwork.throughputs())) rows = exact_rows(system, run.percentiles);

  // An exact row takes the place of the approximation of its metric.
  std::vector<Row> merged = approximate_rows(groundwork, run);
  for (Row& row : merged) {
    if (row.metric == "rt" && row.value && restarts_diverge(system, 2)) {
      row.note =
          "over a long enough time, rare gangs that restart again and again may make the true mean infinite";
    }
  }
  auto next = merged.begin();
  for (Row& row : rows) {
    const auto same = std::ranges::find(merged, row.metric, &Row::metric);
    next = (same != merged.end() ? (*same = std::move(row), same) : merged.insert(next, std::move(row))) + 1;
  }
  return merged;
}

std::string infinite_variance(const System& system) {
  if (system.replay() != nullptr) return {};
  const std::string placement =
      system.priority.placement == PriorityPlacement::random ? "" : " where priority jobs hit it often";
  if (restarts_diverge(system, 2)) {
    return "a gang that restarts with the same service time has a running time of infinite variance" +
           placement;
  }
  if (restarts_diverge(system, 3)) {
    return "a gang that restarts with the same service time has a running time with an infinite third "
           "moment" +
           placement + ", which can give the waits behind it an infinite variance";
  }
  return {};
}

}  // namespace gangq::gang::solvers
