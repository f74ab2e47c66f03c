#pragma once
// Simulated pooled systems: those of the accuracy survey, and some with very wide gangs.

#include <cmath>
#include <fstream>
#include <map>
#include <random>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "../survey/systems.hpp"
#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/pooled/bag_time.hpp"
#include "gangq/solvers/gang/solvers.hpp"
#include "gangq/validation/measure.hpp"

namespace gangq::bench {

/// One run. At `rate` 0 the system was held at a backlog, and `values` has its `sustained_rate`.
struct PooledRun {
  std::string scenario;
  std::string policy;
  double load = 0;  ///< The share of the backlog rate.
  double rate = 0;
  std::map<std::string, double> values;

  [[nodiscard]] gang::System system() const {
    gang::System system = gang::read_system(Scenario::parse(scenario).at(), gang::sim::policy_names());
    system.scheduler.policy = policy;
    if (rate > 0) system.bags().rate = rate;
    return system;
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PooledRun, scenario, policy, load, rate, values)

inline std::vector<PooledRun> read_runs(const std::string& file) {
  std::vector<PooledRun> runs;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);)
    runs.push_back(nlohmann::json::parse(line).get<PooledRun>());
  return runs;
}

/// One cluster whose largest gangs take half of it or more, which the survey seldom draws.
inline std::string wide_scenario(std::uint32_t seed, int index) {
  std::mt19937 engine(seed * 1000 + index);
  const auto pick = [&](const auto& values) { return values[engine() % values.size()]; };
  const int processors = 8 << index % 6;
  const int top = processors / pick(std::array{2, 1, 1});
  const int largest = top - pick(std::array{0, top / 4});
  std::vector<int> sizes{1};
  std::vector<double> weights{1};
  for (const double decay = 0.35 + 0.1 * (engine() % 6); sizes.back() < top;) {
    sizes.push_back(2 * sizes.back());
    weights.push_back(decay * weights.back());
  }
  const std::string powers =
      fmt::format("values = [{}], weights = [{:.3g}]", fmt::join(sizes, ", "), fmt::join(weights, ", "));
  const int smallest = std::max(1, top / pick(std::array{8, 16}));
  const std::string two =
      fmt::format("values = [{}, {}], weights = [{}, 1]", smallest, largest, pick(std::array{3, 9, 30}));
  const std::string tasks = pick(std::array{powers, powers, two, fmt::format("min = 1, max = {}", largest)});
  const int gangs = pick(std::array{4, 1, 1});
  return fmt::format(
      "[system]\nclusters = [{}]\n[bags]\nrate = 1\ngangs = {{ min = 1, max = {} }}\ntasks = {{ {} }}\n"
      "service = {{ mean = 1, dist = {} }}\n",
      processors, gangs, tasks,
      pick(std::array{R"("exponential")", R"("exponential")", R"("erlang", phases = 3)",
                      R"("lognormal", cv = 1.5)", R"("hyperexponential", cv = 2)"}));
}

/// The bags per unit time that `system` sustains while it holds so many, measured over so many `gangs`.
inline double sustained_rate(const gang::System& system, double held_bags, double gangs) {
  const auto held = static_cast<std::int64_t>(std::ceil(held_bags));
  const auto length = std::max(4 * held, static_cast<std::int64_t>(gangs / system.bags().gangs.mean()));
  const Tally tally =
      gang::sim::GangSimulation(system, {.held_backlog = held})
          .run({.warmup = 8 * held + length / 30, .length = length, .backlog_limit = 2 * held + 1})
          .tallies.at(0);
  return tally.sum / tally.weight;
}

/// The simulated backlog rate, or a proved limit where that is lower.
inline double backlog_rate(const gang::System& system) {
  const double service =
      gang::solvers::pooled::ServiceTable(system.bags().classes).largest(system.bags().gangs);
  const double rough = sustained_rate(system, gang::sim::bags_for_queues_of(system, 20), 5000);
  double limit = sustained_rate(system, rough * system.backlog_slowdown * service, 1e6);
  // Where routing is blind, a backlog gathers in the slowest cluster too slowly to show its limit.
  if (system.clusters.size() > 1 && gang::solvers::has_fixed_split(system)) {
    for (const gang::solvers::Stream& stream : gang::solvers::split(system)) {
      gang::System alone{{stream.processors}, stream.bags, system.priority, {}, system.scheduler};
      alone.priority.rate = gang::solvers::priority_rate_per_cluster(system);
      limit = std::min(limit,
                       sustained_rate(alone, rough * system.backlog_slowdown * service, 1e6) / stream.share);
    }
  }
  for (const Row& row : gang::solvers::check(system).rows) {
    if (row.value && (row.kind == Kind::exact || row.kind == Kind::upper_bound))
      limit = std::min(limit, *row.value);
  }
  return limit;
}

/// How long to simulate: until the 95% half-width of `rt` is `precision` of it, or for `most_gangs`.
struct Effort {
  double precision;
  double most_gangs;
};

/// The steady state, from independent runs; "error" is the relative half-width of `rt`. Nothing where the
/// backlog overflows.
inline std::map<std::string, double> steady_state(const gang::System& system, double load, Effort effort) {
  constexpr std::size_t kLeastRuns = 12;
  const gang::sim::GangSimulation simulation(system);
  const double gangs = std::min(4000 / std::pow(1 - load, 2), effort.most_gangs / kLeastRuns);
  const auto length = static_cast<std::int64_t>(gangs / system.bags().gangs.mean());
  std::map<std::string, std::vector<validation::Fraction>> runs;
  const auto error = [&] { return validation::ratio("rt", runs["rt"]).relative_half_width(0.95); };
  for (std::uint32_t done = 0;
       done < kLeastRuns || (error() > effort.precision && done * gangs < effort.most_gangs); ++done) {
    const Replication run = simulation.run(
        {.replication = done, .warmup = length / 8, .length = length, .backlog_limit = 100'000});
    if (run.ending != Replication::Ending::complete) return {};
    for (const Tally& tally : run.tallies) runs[tally.metric].push_back({tally.sum, tally.weight});
  }
  std::map<std::string, double> values{{"error", error()}};
  for (const auto& [metric, parts] : runs) {
    if (metric.ends_with("rt") || metric.starts_with("wait") || metric.starts_with("utilization"))
      values[metric] = validation::ratio(metric, parts).value;
  }
  return values;
}

/// Appends a run for each load. One cluster under a policy that keeps arrival order gets its saturated rate
/// too.
inline void measure(PooledRun run, const std::vector<double>& loads, Effort effort, std::ostream& out) {
  const gang::System system = run.system();
  if (system.clusters.size() == 1 && (run.policy == "fcfs" || run.policy == "server-filling")) {
    run.values = {{"sustained_rate", sustained_rate(system, 2000, effort.most_gangs / 10)}};
    out << nlohmann::json(run) << '\n';
  }
  const double limit = backlog_rate(system);
  for (const double load : loads) {
    run.load = load;
    run.rate = load * limit;
    run.values = steady_state(run.system(), load, effort);
    out << nlohmann::json(run) << '\n' << std::flush;
  }
}

/// `count` scenarios: the pooled ones of the survey, with a wide one after every third.
inline std::vector<std::string> pooled_scenarios(std::uint32_t seed, std::size_t count) {
  std::vector<std::string> scenarios;
  for (int index = 0; scenarios.size() < count; ++index) {
    const auto specimen = survey::Sampler(seed, index).draw();
    if (scenarios.size() % 4 == 3) scenarios.push_back(wide_scenario(seed, scenarios.size() / 4));
    if (specimen.system.dispatch.placement == gang::Placement::pooled) scenarios.push_back(specimen.scenario);
  }
  scenarios.resize(count);
  return scenarios;
}

}  // namespace gangq::bench
