#include "gangq/sim/service/simulation.hpp"

#include <cmath>
#include <map>

#include "gangq/models/errors.hpp"
#include "gangq/solvers/service/solvers.hpp"
#include "support/measure.hpp"
#include "support/property.hpp"
#include "support/service_reference.hpp"

namespace gangq::service::sim {
namespace {

using gangq::test::value_of;

Replication simulate(const System& system, std::int64_t length, std::uint32_t replication = 0) {
  return make_simulation(system)->run({.replication = replication, .warmup = length / 4, .length = length});
}

/// Whether the mean of independent `runs` is within five standard errors of `truth`, and precise to 5%.
void check_mean(const std::vector<Replication>& runs, const std::string& metric, double truth) {
  const auto count = static_cast<double>(runs.size());
  double mean = 0;
  double squares = 0;
  for (const Replication& run : runs) mean += value_of(run, metric) / count;
  for (const Replication& run : runs) squares += std::pow(value_of(run, metric) - mean, 2);
  const double error = std::sqrt(squares / (count - 1) / count);
  CAPTURE(metric, mean, truth, error);
  CHECK(std::abs(mean - truth) <= 5 * error + 1e-4);
  CHECK(error <= 0.05 * truth + 5e-3);
}

std::vector<Replication> replications(const System& system, std::int64_t length) {
  std::vector<Replication> runs(10);
  for (std::uint32_t i = 0; i < runs.size(); ++i) runs[i] = simulate(system, length, i);
  return runs;
}

/// The hundred providers of the references, half of them ten times less reliable.
System mixed_pool(Layout layout) {
  return {.groups = {{50, 1, 1, 0.1, 1}, {50, 1, 1, 1, 1}},
          .service = Distribution::exponential(0.1),
          .rate = 680,
          .layout = layout,
          .capacity = 10};
}

TEST_CASE("simulation agrees with the reference chains", "[long]") {
  for (const test::Reference& known : test::kReferences) {
    CAPTURE(known.layout, known.rate, known.failure_rate, known.repair_rate);
    const double load = known.rate / value_of(solvers::check(known.system()).rows, "max_throughput");
    const bool critical = known.layout == Layout::single && std::abs(load - 1) < 0.02;
    const std::vector<Replication> runs = replications(known.system(), critical ? 1'000'000 : 40'000);
    check_mean(runs, "rt", known.rt);
    check_mean(runs, "loss", known.loss);
  }
}

TEST_CASE("simulation agrees with the exact values for unequal groups and other laws") {
  const std::vector<Group> groups{{2, 2, 3, 0.2, 0.5}, {3, 0.5, 1, 0, 1}, {1, 1, 1, 1, 0}, {1, 1, 0, 0, 1}};
  const Distribution skewed = Distribution::lognormal(1, 1.5);
  const System system =
      GENERATE_COPY(System{.groups = groups, .rate = 3, .layout = Layout::multi},
                    System{.groups = groups,
                           .rate = 5,
                           .layout = Layout::multi,
                           .capacity = 3,
                           .failed_queue = FailedQueue::kept},
                    System{.groups = {{3, 1, 1, 0.5, 1}, {2, 1, 1, 1, 0}}, .rate = 1.4},
                    System{.groups = {{2}}, .service = skewed, .rate = 1, .layout = Layout::multi},
                    System{.groups = {{4}}, .service = skewed, .rate = 5, .capacity = 1});
  const std::vector<Replication> runs = replications(system, 40'000);
  for (const Row& row : solvers::solve(system)) {
    REQUIRE(row.kind == Kind::exact);
    check_mean(runs, row.metric, *row.value);
  }
}

TEST_CASE("late notices and restarts cost what theory says") {
  // With kept, unbounded queues the only loss is by routing, for which the solver's formula is exact.
  const System late{.groups = {{3, 1, 2, 0.5, 1}, {2, 1, 1, 0.1, 0.4}},
                    .layout = Layout::multi,
                    .failed_queue = FailedQueue::kept,
                    .notice = GENERATE(0.0, 0.5)};
  check_mean(replications(late, 20'000), "loss", value_of(solvers::solve(late), "loss"));

  const System full{
      .groups = {{3, 2, 1, 1, 1}}, .service = Distribution::erlang(1, 4), .rate = 9, .capacity = 9};
  check_mean(replications(full, 20'000), "throughput", value_of(solvers::check(full).rows, "max_throughput"));
}

TEST_CASE("resubmitted jobs go to the other providers") {
  System system{.groups = {{1, 1, 1, 1, 1}, {1}}, .rate = 0.5, .layout = Layout::multi};
  system.failed_queue = FailedQueue::resubmitted;
  // Only new jobs that are sent to the first provider while it is down are lost.
  check_mean(replications(system, 20'000), "loss", 0.25);
}

TEST_CASE("a single queue prefers the fastest free provider") {
  const System system{
      .groups = {{1, 1}, {1, 4}, {1, 2}}, .service = Distribution::deterministic(1), .rate = 1e-4};
  CHECK(value_of(simulate(system, 1000), "rt") == Approx(0.25).epsilon(0.01));
}

TEST_CASE("the adaptive layout halves both multi's loss and single's jobs at the dispatcher") {
  System adaptive = mixed_pool(Layout::adaptive);
  adaptive.target.value = 0.05;
  System informed = mixed_pool(Layout::multi);
  informed.notice = 0;
  const Replication run = simulate(adaptive, 400'000);
  CHECK(value_of(run, "loss") < value_of(simulate(informed, 400'000), "loss") / 2);
  CHECK(value_of(run, "held") < value_of(simulate(mixed_pool(Layout::single), 400'000), "held") / 2);
}

TEST_CASE("the adaptive layout uses up its target and stays within it") {
  System system = mixed_pool(Layout::adaptive);
  system.target = GENERATE(Target{Target::Measure::loss, 0.005}, Target{Target::Measure::loss, 0.02});
  const double outcome = value_of(simulate(system, 500'000), "loss");
  CHECK(outcome <= system.target.value);
  CHECK(outcome >= 0.7 * system.target.value);
}

TEST_CASE("the adaptive layout meets a response time that long queues would miss") {
  System system{.groups = {{10, 1}, {10, 0.1}}, .rate = 10, .layout = Layout::adaptive, .capacity = 50};
  system.target = {Target::Measure::rt, 1e3};
  const double loose = value_of(simulate(system, 300'000), "rt");
  system.target.value = 0.85 * loose;
  const double tight = value_of(simulate(system, 300'000), "rt");
  CHECK(tight <= system.target.value);
  CHECK(tight >= 0.85 * system.target.value);
}

TEST_CASE("with no loss allowed the adaptive layout is a single queue") {
  System adaptive = mixed_pool(Layout::adaptive);
  adaptive.target.value = 0;
  CHECK(value_of(simulate(adaptive, 20'000), "rt") ==
        value_of(simulate(mixed_pool(Layout::single), 20'000), "rt"));
}

TEST_CASE("each job is completed or lost, once, and a provider serves one at a time") {
  gangq::test::for_all(200, [] {
    const auto group = [] {
      return Group{*rc::gen::element(1, 2, 5), *rc::gen::element(0.5, 1.0), *rc::gen::element(1.0, 3.0),
                   *rc::gen::element(0.0, 0.2, 2.0), *rc::gen::element(0.5, 3.0)};
    };
    const System system{
        .groups = {group(), group(), group()},
        .service = *rc::gen::element(Distribution::exponential(1), Distribution::deterministic(1)),
        .rate = *rc::gen::element(1.0, 8.0),
        .layout = *rc::gen::element(Layout::single, Layout::multi, Layout::adaptive),
        .capacity = *rc::gen::element(1, 2, 6),
        .failed_queue = *rc::gen::element(FailedQueue::lost, FailedQueue::kept, FailedQueue::resubmitted),
        .notice = *rc::gen::element<std::optional<double>>(std::nullopt, 0.0, 1.0),
        .target = {Target::Measure::loss, 0.5}};
    const RunRequest request{.seed = *rc::gen::arbitrary<std::uint16_t>(), .length = 300};
    const Replication run = make_simulation(system)->run(request);
    for (const Law& law : run.laws) RC_ASSERT(law.left == Approx(law.right));

    const Schedule log = make_simulation(system)->log(request, {});
    RC_ASSERT(log.cells.size() == 300 * log.columns.size());
    std::map<std::pair<double, double>, double> finishes;  // By provider and start.
    for (const double* row = log.cells.data(); row != log.cells.data() + log.cells.size(); row += 6) {
      RC_ASSERT(std::isnan(row[3]) != std::isnan(row[5]));
      if (!std::isnan(row[3])) finishes[{row[4], row[2]}] = row[3];
    }
    RC_ASSERT(static_cast<double>(finishes.size()) == Approx(300 * (1 - value_of(run, "loss"))));
    const auto overlap = [](const auto& a, const auto& b) {
      return a.first.first == b.first.first && a.second > b.first.second;
    };
    RC_ASSERT((std::ranges::adjacent_find(finishes, overlap) == finishes.end()));
  });
}

TEST_CASE("a run that would be nothing but failures is refused") {
  CHECK_THROWS_AS(make_simulation({.groups = {{1, 1, 1, 1e9, 1e9}}}), Unsupported);
}

}  // namespace
}  // namespace gangq::service::sim
