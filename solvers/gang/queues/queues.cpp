#include "gangq/solvers/gang/queues/queues.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gangq/models/gang/size_groups.hpp"
#include "gangq/models/percentile_name.hpp"
#include "gangq/solvers/gang/queues/offer.hpp"
#include "gangq/solvers/gang/restarts.hpp"
#include "gangq/solvers/gang/routing.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr const char* kMethod = "mean-field";
/// The survey measures this one.
constexpr double kHighestPercentile = 95;
constexpr int kMostSolvedProcessors = 131'072;

std::vector<Row> rows_of(const System& system, const RunSettings& run, const Prediction& prediction) {
  std::vector<Row> rows;
  const auto add = [&](std::string metric, double value) {
    rows.push_back(
        {.metric = std::move(metric), .kind = Kind::approximation, .method = kMethod, .value = value});
  };
  const auto decline = [&](std::string metric, const char* why) {
    rows.push_back(no_value(std::move(metric), Kind::approximation, kMethod, Status::unsupported, why));
  };
  add("rt", prediction.response());
  add("wrt", prediction.weighted_response());
  add("wait", prediction.wait());
  for (const SizeGroup& sizes : size_groups(system.bags().tasks().values)) {
    add("wait.size." + sizes.name(), prediction.wait(sizes));
  }
  const queueing::Function survival = run.percentiles.empty() ? nullptr : prediction.survival();
  for (const double percent : run.percentiles) {
    if (percent > kHighestPercentile) {
      decline(percentile_name("rt", percent),
              "the mean field does not resolve the tail past the 95th percentile: simulate it");
      continue;
    }
    add(percentile_name("rt", percent),
        queueing::quantile_of(survival, percent / 100, prediction.response(), 1e-5));
  }
  for (std::size_t c = 0; c < prediction.utilizations.size(); ++c) {
    add(fmt::format("utilization.{}", c + 1), prediction.utilizations[c]);
  }
  return rows;
}

}  // namespace

std::string unsupported(const System& system) {
  if (system.replay() != nullptr) return "a trace has no steady state";
  if (system.dispatch.placement == Placement::pooled)
    return "the mean-field model is for per-processor queues";
  const std::string& policy = system.scheduler.policy;
  if (policy != "fcfs" && policy != "afcfs" && policy != "lgfs") {
    return fmt::format("the mean-field model does not know the policy {}", policy);
  }
  const Bags& bags = system.bags();
  if (bags.profile) return "the mean-field model needs a constant arrival rate";
  const bool grid = system.scheduler.migration == Migration::grid;
  const int widest = grid ? system.processors() : std::ranges::max(system.clusters);
  if (solved_processors(widest, bags.tasks().max()) > kMostSolvedProcessors) {
    return fmt::format("the mean-field model takes gangs this large on at most {} processors",
                       kMostSolvedProcessors);
  }
  const int smallest = std::ranges::min(system.clusters);
  for (const GangClass& of : bags.classes) {
    const double hit_rate = priority_rate_per_cluster(system) * std::min(of.tasks.max(), smallest) / smallest;
    if (hit_rate > 0 && !std::isfinite(running_time(of.service, system.priority.restart, hit_rate))) {
      return "a gang that priority jobs restart may have no finite mean running time";
    }
  }
  return {};
}

std::vector<Row> solve(const Regimes& regimes, const RunSettings& run) {
  const System& system = regimes.system();
  const Regimes::Outlook outlook = regimes.at(system.bags().rate);
  if (outlook.prediction.destinations.empty()) {
    return {no_value(
        "rt", Kind::approximation, kMethod, Status::unsupported,
        fmt::format("cluster {} cannot keep up in the mean-field model", outlook.prediction.bottleneck + 1))};
  }
  std::vector<Row> rows = rows_of(system, run, outlook.prediction);
  rows.front().note = outlook.note;
  return rows;
}

}  // namespace gangq::gang::solvers::queues
