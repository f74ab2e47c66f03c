#include "gangq/sim/gang/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "gangq/sim/gang/log/journal.hpp"
#include "gangq/sim/gang/placements.hpp"
#include "gangq/sim/gang/simd/masks.hpp"

namespace gangq::gang::sim {
namespace {

/// Under an aging limit the sustained rate is lowest at about this queue length.
constexpr double kCongestedQueue = 100;
/// A held backlog is replaced many times before it has gathered at the bottleneck and in the sizes that
/// starve.
constexpr double kHeldTurnovers = 8;
constexpr double kMostPreloadedTasks = 2e6;

bool draws_nothing(const System& system, const Census& census) {
  const Dispatch& dispatch = system.dispatch;
  return !census.has_priority && (system.clusters.size() == 1 || dispatch.routing != Routing::random) &&
         (dispatch.placement == Placement::pooled ||
          (dispatch.placement == Placement::shortest && dispatch.ties == Ties::lowest));
}

}  // namespace

std::int64_t bags_for_queues_of(const System& system, double tasks) {
  const Bags& bags = system.bags();
  const double per_bag = bags.gangs.mean() * bags.tasks().mean();
  const double most = std::min(kMostPreloadedTasks / per_bag, RunRequest{}.backlog_limit / 2.0);
  return std::llround(std::max(1.0, std::min(tasks * system.processors() / per_bag, most)));
}

GangSimulation::GangSimulation(System system, Options options)
    : system_(std::move(system)), options_(std::move(options)), census_(system_) {}

Simulation::Traits GangSimulation::traits() const {
  if (system_.replay() != nullptr) {
    return {.horizon = Horizon::replay, .deterministic = draws_nothing(system_, census_)};
  }
  if (options_.held_backlog > 0) {
    return {.main_metric = "sustained_rate",
            .scale = kHeldTurnovers * static_cast<double>(options_.held_backlog)};
  }
  const Bags& bags = system_.bags();
  const bool ages = system_.scheduler.migration != Migration::none && system_.scheduler.aging_limit;
  return {.congested_backlog = ages ? bags_for_queues_of(system_, kCongestedQueue) : 0,
          .scale = std::max(1.0, bags.rate * bags.mean_service()),
          .period = bags.profile ? bags.rate * bags.profile->period : 0,
          .infinite_variance = options_.infinite_variance};
}

Replication GangSimulation::run(RunRequest request, Observer* observer) const {
  const bool held = options_.held_backlog > 0;
  if (held) request.preload = options_.held_backlog;
  if (system_.replay() != nullptr) {
    request = {.seed = request.seed,
               .replication = request.replication,
               .length = census_.trace_bags,
               .backlog_limit = std::numeric_limits<std::int64_t>::max()};
  }
  const Setup setup{system_, census_, request, held, observer};
  Replication run = system_.dispatch.placement == Placement::pooled ? run_pooled(setup)
                    : system_.processors() <= kMaskBits             ? run_on_few(setup)
                                                                    : run_on_many(setup);
  if (held) {
    std::erase_if(run.tallies, [](const Tally& tally) { return tally.metric != "throughput"; });
    for (Tally& tally : run.tallies) tally = {"sustained_rate", tally.sum / options_.share, tally.weight};
    run.samples.clear();
  }
  return run;
}

Schedule GangSimulation::log(const RunRequest& request, const LogRequest& wanted) const {
  Journal journal(system_, request, wanted);
  run(request, &journal);
  return journal.close();
}

}  // namespace gangq::gang::sim
