#include "gangq/solvers/gang/queues/queues.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/queues/hard_core.hpp"
#include "support/property.hpp"

namespace gangq::gang::solvers::queues {
namespace {

System one_cluster(int processors, Counts tasks, double rate, const std::string& policy) {
  return {.clusters = {processors},
          .workload = Bags{.rate = rate, .classes = {{.tasks = std::move(tasks)}}},
          .dispatch = {.placement = Placement::random},
          .scheduler = {.policy = policy}};
}

System study(double rate, const std::string& policy, Migration migration) {
  return {
      .clusters = {16, 32},
      .workload =
          Bags{.rate = rate, .gangs = Counts::uniform(1, 4), .classes = {{.tasks = Counts::uniform(1, 8)}}},
      .priority = {.rate = 0.1},
      .dispatch = {.routing = Routing::by_gangs, .up_to = {2, 4}, .placement = Placement::shortest},
      .scheduler = {policy, migration, 0.05, 0.1, 20}};
}

/// NaN where there is no value.
double value_of(const System& system, const std::string& metric) {
  const std::vector<Row> rows = solve(Regimes(system), {.percentiles = {95}});
  const Row* row = find_row(rows, metric, false);
  return row != nullptr ? row->value.value_or(NAN) : NAN;
}

TEST_CASE("the hard-core gas has the weights of an enumeration") {
  // On 4 processors there are 6 pairs and 3 ways to run two: Z = 1 + 6x + 3x^2. At x = 1, 1.2 run.
  const Cluster cluster{4, {{.tasks = 2, .rate = 1.2}}};
  HardCore gas(cluster, 1);
  REQUIRE(gas.carry(cluster));
  CHECK(gas.activity(0) == Approx(6));
  CHECK(gas.availability(0) == Approx(0.2));
  CHECK(gas.idle()[0] == Approx(0.3));
}

TEST_CASE("the hard-core gas carries no load past the best packing") {
  const Cluster cluster{16, {{.tasks = 5, .rate = 3}}};
  CHECK(HardCore(cluster, 1).carry(cluster.scaled(0.99)));
  CHECK_FALSE(HardCore(cluster, 1).carry(cluster.scaled(1.01)));
}

TEST_CASE("one-task gangs placed at random are M/G/1 queues") {
  System system = one_cluster(20, Counts::fixed(1), 10, GENERATE("fcfs", "afcfs", "lgfs"));
  CHECK(value_of(system, "rt") == Approx(2).epsilon(0.005));
  CHECK(value_of(system, "rt.p95") == Approx(5.9915).epsilon(0.08));
  CHECK(value_of(system, "utilization.1") == Approx(0.5));
  CHECK(Regimes(system).limit().rate == Approx(20 * (1 - 1.0 / 500)).epsilon(0.002));
  CHECK(Regimes(system).sustained_rate(20) == Approx(20.0 * 20 / 39).epsilon(0.005));
  system.bags().classes[0].service = Distribution::hyperexponential(1, 2);
  CHECK(value_of(system, "wait") == Approx(2.5).epsilon(0.005));
}

TEST_CASE("gangs as wide as the cluster are M/M/1 with batch arrivals") {
  System system = one_cluster(8, Counts::fixed(8), 0.4, GENERATE("fcfs", "afcfs"));
  system.dispatch.placement = GENERATE(Placement::random, Placement::shortest);
  system.bags().gangs = Counts::fixed(2);
  // A bag waits 0.4 E[(S1 + S2)^2] / (2 (1 - 0.8)) = 6.
  CHECK(value_of(system, "rt") == Approx(8).epsilon(0.05));
  CHECK(value_of(system, "wait") == Approx(6.5).epsilon(0.05));
}

TEST_CASE("an empty system takes a bag's largest service time, and longer where its gangs conflict") {
  System system = study(1e-6, "afcfs", Migration::none);
  system.priority.rate = 0;
  CHECK(value_of(system, "rt") == Approx(1.6042).epsilon(0.005));
  system.dispatch.placement = Placement::random;
  CHECK(value_of(system, "rt") == Approx(2.02).epsilon(0.04));
}

TEST_CASE("the far tail has no value") {
  const std::vector<Row> rows = solve(Regimes(study(2.6, "afcfs", Migration::grid)), RunSettings{});
  CHECK(find_row(rows, "rt.p95", false) != nullptr);
  CHECK(find_row(rows, "rt.p99", false) == nullptr);
}

TEST_CASE("under migration the smallest gangs wait for their own processor, and the largest for room") {
  const System system = study(2.6, "afcfs", Migration::grid);
  const Replication run = sim::GangSimulation(system).run({.warmup = 1000, .length = 40'000});
  for (const char* metric : {"wait.size.1", "wait.size.4", "wait.size.8"}) {
    CAPTURE(metric);
    const Tally& simulated = *std::ranges::find(run.tallies, metric, &Tally::metric);
    CHECK(value_of(system, metric) == Approx(simulated.sum / simulated.weight).epsilon(0.3));
  }
  CHECK(value_of(system, "wait.size.1") > value_of(system, "wait.size.4"));
}

TEST_CASE("the study's response times are within 15% of an independent simulator's") {
  struct Reference {
    double rate;
    const char* policy;
    Migration migration;
    double rt, wrt, utilization;
  };
  for (const auto& [rate, policy, migration, rt, wrt, utilization] :
       {Reference{2.6, "afcfs", Migration::none, 58.84, 86.71, 0.6431},
        Reference{2.9, "afcfs", Migration::none, 191.72, 291.00, 0.7176},
        Reference{2.6, "lgfs", Migration::none, 45.77, 66.93, 0.643},
        Reference{2.9, "lgfs", Migration::none, 143.12, 216.58, 0.7175},
        Reference{2.6, "afcfs", Migration::grid, 2.040, 2.309, 0.6226},
        Reference{2.9, "lgfs", Migration::grid, 2.309, 2.671, 0.6938}}) {
    CAPTURE(rate, policy, migration);
    const System system = study(rate, policy, migration);
    CHECK(value_of(system, "rt") == Approx(rt).epsilon(0.15));
    CHECK(value_of(system, "wrt") == Approx(wrt).epsilon(0.15));
    CHECK(value_of(system, "utilization.2") == Approx(utilization).margin(0.015));
  }
}

TEST_CASE("the study's second cluster limits it to a rate of about 3.2") {
  const Limit limit = Regimes(study(1, "afcfs", Migration::none)).limit();
  CHECK(limit.rate == Approx(3.2).epsilon(0.04));
  CHECK(limit.cluster == 1);
  CHECK_FALSE(limit.uncongested_rate);
}

TEST_CASE("an aging limit lets a backlog persist below the rate that migration can carry") {
  System system = study(3.1, "afcfs", Migration::grid);
  system.priority.rate = 0.2;
  for (const auto& [bags, rate] : {std::pair{30, 3.69}, {100, 3.09}, {300, 3.00}, {1000, 3.13}}) {
    CHECK(Regimes(system).sustained_rate(bags) == Approx(rate).epsilon(0.07));
  }
  const Limit limit = Regimes(system).limit();
  CHECK(limit.relapse_rate.value_or(0) == Approx(3.0).epsilon(0.06));
  CHECK(limit.uncongested_rate.value_or(0) > 1.1 * limit.rate);
  CHECK_THAT(solve(Regimes(system), {}).front().note, test::contains("persist"));
  system.scheduler.aging_limit = 3;
  CHECK(value_of(system, "rt") > 100);
}

TEST_CASE("a cluster of 100,000 processors behaves as a multiple of a large one") {
  const double large = value_of(one_cluster(2000, Counts::uniform(1, 8), 150, "afcfs"), "rt");
  CHECK(value_of(one_cluster(100'000, Counts::uniform(1, 8), 7500, "afcfs"), "rt") ==
        Approx(large).epsilon(0.05));
}

TEST_CASE("an aging limit changes nothing for one-task gangs, which cannot move") {
  System system = one_cluster(2, Counts::fixed(1), 1.96, "afcfs");
  system.scheduler.migration = Migration::local;
  const double unlimited = value_of(system, "rt");
  system.scheduler.aging_limit = 26;
  CHECK(value_of(system, "rt") >= 0.99 * unlimited);
}

TEST_CASE("grid migration does not fill a small cluster past its size") {
  System system = one_cluster(2, Counts::fixed(29), 1, "fcfs");
  system.clusters = {2, 198, 92};
  system.scheduler = {"fcfs", Migration::grid, 0, 0};
  system.bags().rate = 0.98 * Regimes(system).limit().rate;
  double busy = 0;
  for (const int cluster : {1, 2, 3}) {
    const double utilization = value_of(system, "utilization." + std::to_string(cluster));
    CHECK(utilization < 1);
    busy += utilization * system.clusters[cluster - 1];
  }
  CHECK(busy == Approx(29 * system.bags().rate));
}

TEST_CASE("the local overhead counts under grid migration too") {
  System system = study(1, "afcfs", Migration::grid);
  system.scheduler = {"afcfs", Migration::grid, 0, 0};
  const double free = Regimes(system).limit().rate;
  system.scheduler.local_overhead = 0.5;
  CHECK(Regimes(system).limit().rate < 0.9 * free);
}

TEST_CASE("what the model does not cover is refused with the reason") {
  System system = study(2, "afcfs", Migration::none);
  CHECK(unsupported(system).empty());
  system.bags().classes[0].service = Distribution::lognormal(1, 2);
  CHECK_THAT(unsupported(system), test::contains("no finite mean"));
  system.bags().profile = Profile{10, {0.5, 1.5}};
  CHECK_THAT(unsupported(system), test::contains("constant arrival rate"));
  CHECK_THAT(unsupported(one_cluster(500'000, Counts::fixed(1000), 1, "fcfs")), test::contains("131072"));
  CHECK(solve(Regimes(study(2, "fcfs", Migration::none)), {}).front().status == Status::unsupported);
}

TEST_CASE("below the backlog rate every value is finite, and rt grows with the rate") {
  test::for_all(60, [] {
    const auto between = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
    };
    const int processors = between(1, 40);
    System system = one_cluster(processors, Counts::uniform(1, between(1, processors)), 1,
                                *rc::gen::element<std::string>("fcfs", "afcfs", "lgfs"));
    if (between(0, 1) == 1) system.clusters.push_back(between(1, 40));
    system.bags().gangs = Counts::uniform(1, between(1, 6));
    system.bags().classes[0].service = Distribution::gamma(1, between(1, 8) / 4.0);
    system.bags().arrival_cv = between(0, 4) / 2.0;
    system.dispatch.routing = *rc::gen::element(Routing::random, Routing::least_loaded);
    system.dispatch.placement = *rc::gen::element(Placement::random, Placement::shortest);
    system.dispatch.ties = *rc::gen::element(Ties::random, Ties::lowest);
    system.scheduler.migration = *rc::gen::element(Migration::none, Migration::local, Migration::grid);
    const double limit = Regimes(system).limit().rate;
    double least = 0.999;
    for (const double load : {0.05, 0.5, 0.9}) {
      system.bags().rate = load * limit;
      const std::vector<Row> rows = solve(Regimes(system), {});
      for (const Row& row : rows) {
        const bool declined = row.metric == "rt.p99";
        RC_ASSERT(declined == (row.status == Status::unsupported));
        if (!declined) RC_ASSERT(std::isfinite(row.value.value_or(NAN)) && row.value >= 0);
      }
      RC_ASSERT(rows.front().value.value_or(0) >= least);
      least = 0.999 * rows.front().value.value_or(0);
    }
  });
}

}  // namespace
}  // namespace gangq::gang::solvers::queues
