// The volunteer model's speed (`speed`), the error that it accepts over random systems (`error`) and where
// saboteurs may win most votes (`takeover`), and the accuracy of its slowdown approximation (`accuracy`).
#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "gangq/sim/engine/random.hpp"
#include "gangq/sim/volunteer/simulation.hpp"
#include "gangq/solvers/volunteer/solvers.hpp"
#include "gangq/validation/estimate.hpp"
#include "timing.hpp"

namespace gangq::volunteer {
namespace {

constexpr std::array kPolicies{"rr", "prr-av", "prr-cr", "crr-av", "crr-cr"};

void speed() {
  fmt::print("CPU seconds of one replication\n{:>9}{:>9}", "tasks", "workers");
  for (const char* policy : kPolicies) fmt::print("{:>8}", policy);
  for (const auto& [tasks, workers] : {std::pair(10'000, 1'000),
                                       {100'000, 10'000},
                                       {1'000'000, 100'000},
                                       {1'000'000, 100},
                                       {100'000, 1'000'000}}) {
    fmt::print("\n{:>9}{:>9}", tasks, workers);
    for (std::size_t policy = 0; policy < kPolicies.size(); ++policy) {
      const auto simulation = sim::make_simulation(
          {tasks, {workers, Distribution::uniform(1, 5), 0.2, 0.5}, {}, {static_cast<Policy>(policy)}});
      Replication run;
      const double seconds = bench::cpu_seconds([&] { run = simulation->run({}); });
      fmt::print("{:>8}",
                 run.ending == Replication::Ending::complete ? fmt::format("{:.3f}", seconds) : "stall");
    }
  }
  fmt::print("\n");
}

template <typename Value>
Value pick(engine::Stream& random, std::initializer_list<Value> values) {
  return values.begin()[random.below(values.size())];
}

System random_system(std::uint32_t number) {
  engine::Stream random({.replication = number}, engine::Purpose::sizes);
  const Tolerance tolerance{
      .error = pick(random, {0.1, 0.03, 0.01, 0.003, 0.001}),
      .spot_check = pick(random, {SpotCheck::voting, SpotCheck::voting, SpotCheck::direct}),
      .spot_rate = pick(random, {0.02, 0.1, 0.3}),
      .blacklist = random.chance(0.5)};
  const Workers workers{
      pick(random, {20, 50, 100, 300}),
      pick(random, {Distribution::uniform(1, 5), Distribution::uniform(1, 5), Distribution::deterministic(1),
                    Distribution::lognormal(1, 0.5), Distribution::exponential(1)}),
      pick(random, {0.1, 0.2, 0.2, 0.3, 0.4}), pick(random, {0.03, 0.1, 0.25, 0.5, 0.75, 1.0})};
  return {static_cast<int>(workers.count * pick(random, {0.3, 1.0, 3.0, 30.0, 300.0})),
          workers,
          tolerance,
          {static_cast<Policy>(random.below(kPolicies.size())), random.chance(0.25)}};
}

/// The rows of enough runs for `tasks` tasks in all; none where a run stalls.
std::vector<Row> simulate(const System& system, std::uint64_t seed, double tasks) {
  const auto simulation = sim::make_simulation(system);
  const RunSettings settings{
      .seed = seed, .replications = std::max(3.0, tasks / std::max(system.tasks, system.workers.count))};
  const auto rows =
      validation::estimate(simulation->traits(), settings, [&](std::span<const RunRequest> requests) {
        std::vector<Replication> runs;
        for (const RunRequest& request : requests) runs.push_back(simulation->run(request));
        return runs;
      }).rows;
  return rows.front().status == Status::ok ? rows : std::vector<Row>{};
}

/// Prints the systems whose error reads above their tolerance, and a summary.
void survey(std::uint32_t count, System (*draw)(std::uint32_t), double (*tasks)(const System&)) {
  int systems = 0, above = 0, surely_above = 0;
  double worst = 0;
  for (std::uint32_t number = 0; number < count; ++number) {
    const System system = draw(number);
    const double tolerance = system.tolerance.error;
    const std::vector<Row> rows = simulate(system, number, tasks(system));
    const Row* measured = find_row(rows, "error_rate", true);
    if (measured == nullptr) continue;
    ++systems;
    if (measured->value > tolerance) {
      fmt::print("{} tasks on {} workers with cv {:.2f}, f {}, s {}, {}, {} checks: {:.2g} against {}\n",
                 system.tasks, system.workers.count, system.workers.time.cv(), system.workers.saboteur_share,
                 system.workers.sabotage_rate, kPolicies[std::to_underlying(system.scheduler.policy)],
                 system.tolerance.checks_by(SpotCheck::direct) ? "direct" : "voting",
                 measured->value.value_or(0), tolerance);
    }
    above += measured->value > tolerance;
    surely_above += measured->low > tolerance;
    worst = std::max(worst, measured->value.value_or(0) / tolerance);
  }
  fmt::print("{} systems, {} above the tolerance, {} with the whole interval; at most {:.2f} of it\n",
             systems, above, surely_above, worst);
}

void error() {
  survey(1000, random_system,
         [](const System& system) { return std::max(20'000.0, 50 / system.tolerance.error); });
}

/// A takeover spoils a whole run, so what counts is the number of runs: 10 / tolerance of them.
void takeover() {
  const auto draw = [](std::uint32_t number) {
    engine::Stream random({.replication = number}, engine::Purpose::sizes);
    const Workers workers{pick(random, {20, 50, 100}),
                          pick(random, {Distribution::uniform(1, 5), Distribution::exponential(1),
                                        Distribution::empirical({0.01, 1}, {1, 9})}),
                          pick(random, {0.2, 0.3, 0.4}), 1};
    return System{workers.count * pick(random, {1, 3, 30}),
                  workers,
                  {.error = pick(random, {0.1, 0.03}), .blacklist = random.chance(0.5)},
                  {static_cast<Policy>(random.below(kPolicies.size())), random.chance(0.25)}};
  };
  survey(100, draw, [](const System& system) { return system.tasks * 10 / system.tolerance.error; });
}

void accuracy() {
  std::vector<double> errors;
  for (std::uint32_t number = 1000; number < 1400; ++number) {
    System system = random_system(number);
    system.scheduler = {};
    const std::vector<Row> theory = solvers::solve(system);
    const std::vector<Row> rows =
        theory.front().value ? simulate(system, number, 20'000) : std::vector<Row>{};
    if (!rows.empty())
      errors.push_back(std::abs(theory.front().value.value_or(0) / rows.front().value.value_or(0) - 1));
  }
  std::ranges::sort(errors);
  fmt::print("{} systems: median error {:.1f}%, {} within 15%, {} within 25%, largest {:.0f}%\n",
             errors.size(), 100 * errors[errors.size() / 2],
             std::ranges::upper_bound(errors, 0.15) - errors.begin(),
             std::ranges::upper_bound(errors, 0.25) - errors.begin(), 100 * errors.back());
}

}  // namespace
}  // namespace gangq::volunteer

int main(int argc, char** argv) {
  const std::string_view part = argc > 1 ? argv[1] : "speed";
  if (part == "speed") {
    gangq::volunteer::speed();
  } else if (part == "error") {
    gangq::volunteer::error();
  } else if (part == "takeover") {
    gangq::volunteer::takeover();
  } else if (part == "accuracy") {
    gangq::volunteer::accuracy();
  } else {
    fmt::print(stderr, "usage: bench_volunteer [speed|error|takeover|accuracy]\n");
    return 2;
  }
}
