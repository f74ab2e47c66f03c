// Simulated means against closed forms and outside values.
#include <cmath>
#include <numeric>

#include "sim/gang/study_values.hpp"
#include "sim/gang/support.hpp"
#include "sim/gang/tape.hpp"
#include "support/test.hpp"

namespace gangq::gang::sim::test {
namespace {

class Runs {
 public:
  Runs(const GangSimulation& simulation, int count, std::int64_t length, std::int64_t warmup) {
    for (std::uint32_t run = 0; std::cmp_less(run, count); ++run) {
      for (const Law& law : runs_.emplace_back(simulation.run({1, run, warmup, length})).laws) {
        CHECK(law.left == Approx(law.right).epsilon(1e-9));
      }
    }
  }
  explicit Runs(const System& system, std::int64_t length = 25'000)
      : Runs(GangSimulation(system), 12, length, 2000) {}

  [[nodiscard]] Measured of(const std::string& metric) const {
    const auto count = static_cast<double>(runs_.size());
    double mean = 0;
    double squares = 0;
    for (const Replication& run : runs_) mean += value_of(run, metric) / count;
    for (const Replication& run : runs_) squares += std::pow(value_of(run, metric) - mean, 2);
    return {mean, std::sqrt(squares / (count - 1) / count)};
  }

  /// Within 4.5 standard errors, which themselves must be small enough to tell.
  void expect(const std::string& metric, Measured truth) const {
    const Measured ours = of(metric);
    CAPTURE(metric, truth.value, ours.value, ours.error);
    CHECK(std::abs(ours.value - truth.value) <= 4.5 * std::hypot(ours.error, truth.error));
    CHECK(ours.error <= 0.08 * truth.value);
  }
  void expect(const std::string& metric, double exact) const { expect(metric, {exact, 0}); }

 private:
  std::vector<Replication> runs_;
};

void check_cell(const StudyCell& cell, int runs, std::int64_t length, std::int64_t warmup, double margin) {
  CAPTURE(cell.priority_rate, cell.policy, cell.migration, cell.rate);
  const Runs ours(GangSimulation(study_system(cell.rate, cell.policy, cell.migration, cell.priority_rate)),
                  runs, length, warmup);
  // So few runs say little of their own spread. The reference's error is scaled to their number instead.
  const double scale =
      std::sqrt(1 + (warmup == 0 ? 30 * 48'000.0 : 8 * 500'000.0) / static_cast<double>(runs * length));
  CHECK(ours.of("rt").value == Approx(cell.rt.value).margin(4.5 * scale * cell.rt.error));
  CHECK(ours.of("wrt").value == Approx(cell.wrt.value).margin(4.5 * scale * cell.wrt.error));
  CHECK(ours.of("utilization.1").value == Approx(cell.first_utilization).margin(margin));
  CHECK(ours.of("utilization.2").value == Approx(cell.second_utilization).margin(margin));
}

/// One processor whose priority jobs take no time and whose gangs never meet, so only restarts count.
System restarting(Restart restart, const Distribution& service) {
  System system = single_gangs(1, 0.01, Counts::fixed(1));
  system.bags().arrival_cv = 0;
  system.bags().classes[0].service = service;
  system.priority = {0.25, Distribution::deterministic(0), restart};
  return system;
}

}  // namespace

TEST_CASE("one-task gangs are M/M/c, and under random placement many M/M/1", "[long]") {
  const Runs single(single_gangs(1, 0.5, Counts::fixed(1)));
  single.expect("rt", 2);
  single.expect("wait", 1);
  single.expect("throughput", 0.5);
  single.expect("utilization.1", 0.5);
  for (const char* policy : {"fcfs", "afcfs", "lgfs", "easy", "server-filling"}) {
    Runs(single_gangs(2, 1, Counts::fixed(1), policy)).expect("rt", 4 / 3.0);
  }
  for (const int processors : {5, 80}) {
    System system = single_gangs(processors, processors / 2.0, Counts::fixed(1));
    system.dispatch.placement = Placement::random;
    Runs(system).expect("rt", 2);
  }
}

TEST_CASE("random routing splits the load in proportion to size") {
  System system = single_gangs(1, 2, Counts::fixed(1));
  system.clusters = {1, 3};
  const Runs runs(system);
  runs.expect("utilization.1", 0.5);
  runs.expect("utilization.2", 0.5);
}

TEST_CASE("gangs as wide as the cluster are M/G/1 with batches") {
  for (const auto& [processors, placement] : {std::pair(4, Placement::pooled), {64, Placement::shortest}}) {
    System system = single_gangs(processors, 0.25, Counts::fixed(processors), "afcfs");
    system.bags().gangs = Counts::fixed(2);
    system.bags().classes[0].service = Distribution::deterministic(1);
    system.dispatch.placement = placement;
    Runs(system, 10'000).expect("rt", 3);
  }
}

TEST_CASE("smooth and bursty arrivals are G/M/1") {
  System system = single_gangs(1, 0.5, Counts::fixed(1));
  system.bags().arrival_cv = 0;  // The root of s = exp(-2 (1 - s)) is 0.20319.
  Runs(system).expect("rt", 1 / (1 - 0.203188));
  system.bags().arrival_cv = 2;  // Phases of probability p = (1 + sqrt(0.6)) / 2 and rate p; p (1 - p) = 0.1.
  Runs(system).expect("rt", 1 / std::sqrt(0.1));
}

TEST_CASE("a profile shapes the arrivals") {
  System system = single_gangs(50, 5, Counts::fixed(1));
  system.bags().profile = Profile{30, {2.4, 0, 0.6}};
  std::array<double, 3> shares{};
  const std::vector<double> arrivals = column(GangSimulation(system).log({.length = 30'000}, {}), "arrival");
  for (const double time : arrivals) shares.at(static_cast<int>(time / 10) % 3) += 1 / 30'000.0;
  CHECK(shares[0] == Approx(0.8).margin(0.01));
  CHECK(shares[1] == 0);
  CHECK(arrivals.back() == Approx(6000).epsilon(0.03));
  CHECK(GangSimulation(system).traits().period == 150);
}

TEST_CASE("each restart rule needs its known time", "[long]") {
  const Distribution fixed = Distribution::deterministic(2);
  const double repeated = std::expm1(0.25 * 2) / 0.25;
  const Runs same(restarting(Restart::same, fixed), 2000);
  same.expect("rt", repeated);
  same.expect("lost_work", 0.01 * (repeated - 2));
  CHECK(Runs(restarting(Restart::resume, fixed), 100).of("rt").value == Approx(2));
  Runs(restarting(Restart::resample, Distribution::exponential(1)), 3000).expect("rt", 1);
  Runs(restarting(Restart::same, Distribution::exponential(1)), 3000).expect("rt", 1 / 0.75);
}

TEST_CASE("a random priority job hits a gang in proportion to its tasks", "[long]") {
  for (const Placement placement : {Placement::pooled, Placement::shortest}) {
    for (const int processors : {8, 80}) {
      System system = restarting(Restart::same, Distribution::deterministic(2));
      system.clusters = {processors};
      system.bags().classes[0].tasks = Counts::fixed(processors / 4);
      system.dispatch.placement = placement;
      system.priority.rate = 1;
      system.priority.placement = PriorityPlacement::random;
      Runs(GangSimulation(system), 12, 400, 0).expect("rt", std::expm1(0.25 * 2) / 0.25);
    }
  }
}

TEST_CASE("ties go to every processor alike") {
  for (const Placement placement : {Placement::shortest, Placement::random}) {
    for (const int processors : {13, 70}) {
      System system = single_gangs(processors, 0.3, Counts::uniform(1, 12), "afcfs");
      system.dispatch.placement = placement;
      Tape tape;
      GangSimulation(system).run({.length = 6000}, &tape);
      std::vector<double> counts(processors);
      for (const Tape::Choices& choices : tape.choices) {
        for (const int processor : choices.processors.front()) ++counts[processor];
      }
      const double mean = std::reduce(counts.begin(), counts.end()) / processors;
      for (const double count : counts) CHECK(count == Approx(mean).margin(4 * std::sqrt(mean)));
    }
  }
}

TEST_CASE("pooled FCFS agrees with its Markov chain and its stability limit") {
  Runs(single_gangs(2, 0.8, Counts::uniform(1, 2))).expect("rt", 3.153377);
  System classes = single_gangs(2, 1, {});
  classes.bags().classes = {{2 / 3.0, Counts::fixed(1)},
                            {1 / 3.0, Counts::fixed(2), Distribution::exponential(2)}};
  Runs(GangSimulation(classes, {.held_backlog = 20}), 12, 20'000, 100).expect("sustained_rate", 0.9);
  Runs(GangSimulation(single_gangs(16, 1, Counts::uniform(1, 8)), {.held_backlog = 50}), 12, 20'000, 100)
      .expect("sustained_rate", 2.9968334354);
}

TEST_CASE("an open system at the rate that a held backlog sustains holds about that backlog") {
  // Were each bag replaced as it left, these gangs would keep to 16 blocks and sustain a rate of 16.
  System system = single_gangs(64, 1, Counts::fixed(4), "afcfs");
  system.dispatch.placement = Placement::shortest;
  const double rate =
      Runs(GangSimulation(system, {.held_backlog = 1000}), 3, 30'000, 5000).of("sustained_rate").value;
  system.bags().rate = rate;
  CHECK(rate * Runs(GangSimulation(system), 3, 60'000, 40'000).of("rt").value == Approx(1000).epsilon(0.25));
}

TEST_CASE("one pool agrees with mjqm-simulator", "[long]") {
  const auto pool = [](const char* policy) {
    return Runs(single_gangs(32, 4.977778, Counts::uniform(1, 8), policy), 80'000);
  };
  pool("fcfs").expect("rt", {1.3711, 0.0021});
  pool("lgfs").expect("rt", {1.2422, 0.0012});
  pool("afcfs").expect("rt", {1.2270, 0.0011});
  Runs(single_gangs(2048, 196.384, Counts::weighted({1, 64}, {9, 1})), 80'000)
      .expect("rt", {1.00235, 0.0003});
}

TEST_CASE("the study's protocol gives its published utilisations and the reference response times",
          "[long]") {
  for (const StudyCell& cell : kStudyProtocol) check_cell(cell, 2, 48'000, 0, 0.02);
}

TEST_CASE("the study's steady state agrees with the reference", "[long]") {
  for (const StudyCell& cell : kSteadyState) check_cell(cell, 2, 100'000, 30'000, 0.007);
}

}  // namespace gangq::gang::sim::test
