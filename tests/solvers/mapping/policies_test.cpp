#include <numeric>

#include "support/planning.hpp"
#include "support/property.hpp"

namespace gangq::mapping {
namespace {

using planning::makespan;
using test::plan_by;

/// The textbook loop: in each round every task finds its completion on every machine.
Plan textbook(const System& system, std::string_view policy) {
  std::vector<int> open(system.tasks());
  std::ranges::iota(open, 0);
  std::vector<double> ready(system.machines());
  Plan plan;
  while (!open.empty()) {
    Slot chosen;
    double highest = -kForbidden;
    for (const int task : open) {
      std::vector<std::pair<double, int>> ends{{kForbidden, -1}};
      for (int machine = 0; machine < system.machines(); ++machine)
        ends.emplace_back(ready[machine] + system.time(task, machine), machine);
      std::ranges::sort(ends);
      const auto [end, machine] = ends[0];
      const double score = policy == "min-min" ? -end : policy == "max-min" ? end : ends[1].first - end;
      if (score <= highest) continue;
      highest = score;
      chosen = {task, machine, ready[machine], end};
    }
    ready[chosen.processor] = chosen.finish;
    plan.push_back(chosen);
    std::erase(open, chosen.task);
  }
  return plan;
}

double exhaustive_optimum(const System& system) {
  std::vector<int> assignment(system.tasks());
  double best = kForbidden;
  do {
    std::vector<double> loads(system.machines());
    for (int task = 0; task < system.tasks(); ++task)
      loads[assignment[task]] += system.time(task, assignment[task]);
    best = std::min(best, std::ranges::max(loads));
  } while (test::next_assignment(assignment, system.machines()));
  return best;
}

TEST_CASE("the fast heuristics give the textbook loop's plan, ties and levels included") {
  test::for_all(100, [](std::uint64_t seed) {
    planning::Dice dice(seed);
    System system = test::random_mapping(dice, 1 + dice.below(20), 1 + dice.below(18), 1 + dice.below(30));
    for (const char* policy : {"min-min", "max-min", "sufferage"})
      RC_ASSERT(plan_by(policy, system) == textbook(system, policy));
  });
}

TEST_CASE("the other heuristics follow their rules") {
  System system = test::mapping_system(2, {4, 2, 9, 3, 5, 4});
  CHECK(plan_by("olb", system) == Plan{{0, 0, 0, 4}, {1, 1, 0, 3}, {2, 1, 3, 7}});
  CHECK(plan_by("met", system) == Plan{{0, 1, 0, 2}, {1, 1, 2, 5}, {2, 1, 5, 9}});
  CHECK(plan_by("mct", system) == Plan{{0, 1, 0, 2}, {1, 1, 2, 5}, {2, 0, 0, 5}});
  system.scheduler.segments = 3;
  CHECK(plan_by("segmented-min-min", system) == Plan{{1, 1, 0, 3}, {2, 0, 0, 5}, {0, 1, 3, 5}});
  system.scheduler.key = SortKey::min;
  CHECK(plan_by("segmented-min-min", system).front().task == 2);
  system.task_levels = {1, 1, 2};
  system.machine_levels = {1, 2};
  CHECK(plan_by("qos-min-min", system) == Plan{{2, 1, 0, 4}, {0, 0, 0, 4}, {1, 1, 4, 7}});

  System one = test::mapping_system(2, {8, 8});
  one.scheduler.pieces = 2;
  CHECK(makespan(plan_by("segmented-min-min", one)) == 4);
  one.divisible = {false};
  CHECK(makespan(plan_by("segmented-min-min", one)) == 8);
}

TEST_CASE("on small systems best finds the optimum, and no bound is above it") {
  test::for_all(60, [](std::uint64_t seed) {
    planning::Dice dice(seed);
    System system = test::random_mapping(dice, 1 + dice.below(7), 1 + dice.below(3), 50);
    system.scheduler.budget = 1'000'000;
    const double optimum = exhaustive_optimum(system);
    RC_ASSERT(makespan(plan_by("best", system)) == optimum);
    for (const Row& bound : solvers::check(system, solvers::relax(system)).rows)
      RC_ASSERT(bound.value <= optimum * (1 + 1e-12));
  });
}

TEST_CASE("the bound of lengths over speeds is the total length over the total speed") {
  for (const int tasks : {50, 20000}) {
    const System system = test::mapping_system(fmt::format(
        "etc = {{ tasks = {}, lengths = {{ dist = 'exponential', mean = 9 }}, speeds = [1, 2, 5] }}", tasks));
    double length = 0;
    for (int task = 0; task < tasks; ++task) length += system.time(task, 0);
    CHECK(solvers::relax(system).bound == Approx(length / 8).epsilon(1e-9));
  }
}

TEST_CASE("best is near the bound on a fresh matrix, and repeatable") {
  System system = test::mapping_system(
      "etc = { tasks = 512, machines = 16, consistency = 'consistent', seed = 77 }\nscheduler.budget = 2e6");
  const Plan plan = plan_by("best", system);
  CHECK(makespan(plan) < 1.01 * solvers::relax(system).bound);
  CHECK(plan == plan_by("best", system));
}

TEST_CASE("the benchmark's makespans and bounds are matched") {
  struct Reference {
    const char* file;
    std::array<double, 4> makespans;
    double bound;
  };
  const std::vector<Reference> references{
      {"u_c_hihi.0", {8460675.0, 12385671.8, 10249172.9, 8391795.4}, 7346524.18},
      {"u_c_hilo.0", {161805.4, 204054.6, 168982.6, 158799.3}, 152700.37},
      {"u_c_lohi.0", {275837.4, 392566.7, 337121.5, 267342.6}, 238138.12},
      {"u_c_lolo.0", {5441.4, 6945.4, 5658.5, 5343.9}, 5132.83},
      {"u_i_hihi.0", {3513919.3, 8018378.1, 3306818.9, 3249836.1}, 2909326.60},
      {"u_i_hilo.0", {80755.7, 151923.8, 77589.1, 77108.2}, 73057.94},
      {"u_i_lohi.0", {120517.7, 251528.8, 114578.9, 112165.9}, 101063.39},
      {"u_i_lolo.0", {2785.6, 5177.7, 2639.3, 2662.5}, 2529.03},
      {"u_s_hihi.0", {5160342.8, 9208811.5, 5121953.6, 4577170.0}, 4063563.72},
      {"u_s_hilo.0", {104375.2, 172822.7, 102499.9, 100338.1}, 95418.96},
      {"u_s_lohi.0", {140284.5, 282085.7, 150297.1, 135113.2}, 120452.28},
      {"u_s_lolo.0", {3806.8, 6232.2, 3846.5, 3615.1}, 3414.81},
  };
  for (const Reference& reference : references) {
    const auto path = test::public_data(fmt::format("etc/{}", reference.file));
    if (!path) return;
    INFO(reference.file);
    System system(std::make_shared<const Matrix>(read_matrix(*path)));
    const double* expected = reference.makespans.data();
    for (const char* policy : {"min-min", "max-min", "sufferage", "segmented-min-min"})
      CHECK(std::abs(makespan(plan_by(policy, system)) - *expected++) <= 0.051);
    const solvers::Relaxation relaxation = solvers::relax(system);
    CHECK(relaxation.optimal);
    CHECK(std::abs(relaxation.bound - reference.bound) <= 0.0051);
  }
}

TEST_CASE("a planned makespan is exact only where nothing varies") {
  const auto first_row = [](const std::string& more) {
    System system = test::mapping_system("etc.lengths = [1, 2]\netc.speeds = [1, 1]\n" + more);
    const Row row = solvers::solve(system, solvers::relax(system), plan_by("mct", system)).front();
    return fmt::format("{} {}", row.metric, name_of(row.kind));
  };
  CHECK(first_row("") == "makespan exact");
  CHECK(first_row("etc.noise = 0.2") == "makespan lower-bound");
  CHECK(first_row("machines = { variation = 0.2, period = 1 }") == "planned_makespan exact");
}

}  // namespace
}  // namespace gangq::mapping
