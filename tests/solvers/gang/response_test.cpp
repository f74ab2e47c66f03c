#include <cmath>

#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/pooled/approximation.hpp"
#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/queueing/erlang.hpp"
#include "systems.hpp"

namespace gangq::gang::test {
namespace {

double exactly(const System& system, const std::string& metric, const RunSettings& run = {}) {
  const Row row = solved(solvers::solve(system, run), metric);
  CHECK(row.kind == Kind::exact);
  return *row.value;
}

/// Holds each of `metrics` against one seeded run of so many bags.
void agrees_with_simulation(const System& system, const std::vector<std::string>& metrics, double tolerance,
                            std::int64_t bags = 300'000) {
  const Replication run = sim::GangSimulation(system).run({.warmup = bags / 20, .length = bags});
  const std::vector<Row> rows = solvers::solve(system, {});
  for (const std::string& metric : metrics) {
    CAPTURE(system.scheduler.policy, metric);
    CHECK(value_of(rows, metric) == Approx(value_of(run, metric)).epsilon(tolerance));
  }
}

}  // namespace

TEST_CASE("One-task gangs are M/M/c under every pooled policy") {
  for (const char* policy : {"fcfs", "afcfs", "lgfs", "easy", "server-filling"}) {
    const System single = pooled_system({1}, {}, 0.5, {}, policy);
    CHECK(exactly(single, "rt") == Approx(2));
    CHECK(exactly(single, "wait") == Approx(1));
    CHECK(exactly(single, "rt.p95") == Approx(5.9915).epsilon(1e-5));
    CHECK(exactly(single, "utilization.1") == Approx(0.5));
  }
  const System fives = pooled_system({74}, Counts::fixed(5), 10 / 180.0, Distribution::exponential(180));
  CHECK(exactly(fives, "wait.p88.835", {.percentiles = {88.835}}) == Approx(20).epsilon(1e-4));
  CHECK(exactly(pooled_system({1'000'000}, {}, 999'000), "wait") ==
        Approx(queueing::erlang_c(1e6, 999'000) / 1000));
}

TEST_CASE("Gangs as wide as the cluster are M/G/1 with batches under every placement") {
  System system = pooled_system({4}, Counts::fixed(4), 0.2, Distribution::uniform(0, 2), "lgfs");
  system.bags().gangs = Counts::uniform(1, 3);
  // A bag's work has mean 2 and second moment 2 / 3 + 14 / 3.
  const double wait = 0.2 * (16.0 / 3) / (2 * 0.6);
  for (const Placement placement : {Placement::pooled, Placement::shortest, Placement::random}) {
    system.dispatch.placement = placement;
    CHECK(exactly(system, "rt") == Approx(wait + 2));
    CHECK(exactly(system, "wrt") == Approx(wait + 7.0 / 3));
    CHECK(exactly(system, "wait") == Approx(wait + 2.0 / 3));
  }
}

TEST_CASE("One-task gangs placed at random are a queue for each processor") {
  System system = pooled_system({4, 12}, {}, 12);
  system.dispatch.placement = Placement::random;
  CHECK(exactly(system, "rt") == Approx(4));
}

TEST_CASE("The chain of a small cluster has the reference values") {
  CHECK(exactly(pooled_system({2}, Counts::uniform(1, 2), 0.4), "rt") == Approx(1.480884).epsilon(1e-6));
  CHECK(exactly(pooled_system({2}, Counts::uniform(1, 2), 0.8), "rt") == Approx(3.153377).epsilon(1e-6));
}

TEST_CASE("The chain gives the wait of M/G/1 with batches") {
  for (const Distribution& service : {Distribution::erlang(1, 3), Distribution::hyperexponential(1, 2)}) {
    const auto chain = solvers::pooled::exact_chain(5, {{1, Counts::uniform(3, 4), service}},
                                                    solvers::pooled::Extent::whole, 99);
    const auto waits = solvers::pooled::line_waits(chain.value(), Counts::fixed(3), 0.3, 1e-13).value();
    const double first = 0.3 * (3 * service.moment(2) + 6) / (2 * 0.1);
    CHECK(waits.by_position[0] == Approx(first).epsilon(1e-9));
    CHECK(waits.by_position[2] == Approx(first + 2).epsilon(1e-9));
    CHECK(waits.by_size[4] == Approx(first + 1).epsilon(1e-9));
  }
}

TEST_CASE("The chain agrees with the simulator on bags, classes and phases") {
  System system = pooled_system({4}, {}, 0.3);
  system.bags().gangs = Counts::uniform(1, 3);
  system.bags().classes = {{0.7, Counts::uniform(1, 2), Distribution::hyperexponential(1, 1.5)},
                           {0.3, Counts::fixed(3), Distribution::erlang(0.5, 2)}};
  CHECK(exactly(system, "wait.size.3") > exactly(system, "wait.size.1"));
  CHECK(solved(solvers::solve(system, {}), "rt").kind == Kind::approximation);
  agrees_with_simulation(system, {"wait.size.1", "wait.size.3", "rt", "wrt", "utilization.1"}, 0.03, 600'000);
}

TEST_CASE("Largest first on two sizes is a priority queue where gangs run one at a time") {
  System system = pooled_system({4}, {}, 0.4, {}, "lgfs");
  system.bags().classes = {{0.75, Counts::fixed(3)}, {0.25, Counts::fixed(4), Distribution::exponential(2)}};
  // Cobham's formula: the work in service is 0.3 + 0.4, and the loads are 0.2 and 0.3.
  CHECK(exactly(system, "wait.size.4") == Approx(0.7 / 0.8).epsilon(1e-7));
  CHECK(exactly(system, "wait.size.3") == Approx(0.7 / (0.8 * 0.5)).epsilon(1e-7));

  const System two = pooled_system({2}, Counts::uniform(1, 2), 0.8, {}, "lgfs");
  CHECK(solved(solvers::solve(two, {}), "rt").method == "truncated-chain");
  agrees_with_simulation(two, {"rt", "wait.size.1", "wait.size.2"}, 0.03);
}

TEST_CASE("An empty system takes a bag's largest service time") {
  for (const char* policy : {"fcfs", "lgfs", "server-filling"}) {
    System system = pooled_study(1e-9);
    system.scheduler.policy = policy;
    CHECK(value_of(solvers::solve(system, {}), "rt") == Approx(1.6042).epsilon(2e-4));
  }
}

TEST_CASE("The approximations agree with the values of mjqm-simulator") {
  const auto rt = [](const char* policy) {
    return value_of(solvers::solve(pooled_system({32}, Counts::uniform(1, 8), 4.977778, {}, policy), {}),
                    "rt");
  };
  CHECK(rt("fcfs") == Approx(1.3711).epsilon(0.01));
  CHECK(rt("lgfs") == Approx(1.2422).epsilon(0.03));
  CHECK(rt("afcfs") == Approx(1.2270).epsilon(0.03));
  const System large = pooled_system({2048}, Counts::weighted({1, 64}, {9, 1}), 196.384);
  CHECK(value_of(solvers::solve(large, {}), "rt") == Approx(1.00235).margin(0.0006));
}

TEST_CASE("The approximations agree with the simulator on the study's clusters") {
  System system = pooled_study(2.8);
  system.priority.rate = 0.2;
  for (const char* policy : {"fcfs", "afcfs", "lgfs", "easy", "server-filling"}) {
    system.scheduler.policy = policy;
    agrees_with_simulation(system, {"rt", "wrt", "utilization.2"}, 0.1, 100'000);
  }
  system.scheduler.policy = "fcfs";
  system.dispatch.routing = Routing::least_loaded;
  agrees_with_simulation(system, {"rt"}, 0.05, 100'000);
}

TEST_CASE("Each size waits as in the simulator under every policy") {
  for (const char* policy : {"fcfs", "afcfs", "lgfs", "easy", "server-filling"}) {
    agrees_with_simulation(pooled_system({32}, Counts::uniform(1, 8), 4.977778, {}, policy),
                           {"wait.size.1", "wait.size.2", "wait.size.5", "wait.size.8"}, 0.25);
  }
}

TEST_CASE("Renewal arrivals at one exponential server wait as in GI/M/1") {
  System system = pooled_system({4}, Counts::fixed(3), 0.5);
  system.bags().arrival_cv = 0;
  const double root = 0.20318787;  // Of x = exp(2 (x - 1)).
  CHECK(value_of(solvers::solve(system, {}), "wait") == Approx(root / (1 - root)).epsilon(1e-3));
}

TEST_CASE("FCFS agrees with the simulator on wide gangs with any service", "[long]") {
  for (const Distribution& service : {Distribution::lognormal(1, 1.5), Distribution::gamma(1, 2),
                                      Distribution::uniform(0, 2), Distribution::deterministic(1)}) {
    System system = pooled_system({24}, Counts::uniform(1, 18), 1, service);
    system.bags().rate = 0.75 * limit_of(system, "backlog");
    agrees_with_simulation(system, {"rt"}, 0.05, 1'500'000);
  }
}

TEST_CASE("A rare gang of the whole cluster waits for the longest of many under FCFS", "[long]") {
  System system =
      pooled_system({128}, Counts::weighted({1, 128}, {300, 1}), 1, Distribution::lognormal(1, 1.5));
  system.bags().rate = 0.6 * limit_of(system, "backlog");
  agrees_with_simulation(system, {"rt"}, 0.15, 3'000'000);
}

TEST_CASE("A gang that needs the whole cluster starves under first fit, but not under backfilling") {
  System system = pooled_system({8}, Counts::weighted({1, 8}, {30, 1}), 4.5, {}, "afcfs");
  agrees_with_simulation(system, {"wait.size.8"}, 0.3);
  const double starved = value_of(solvers::solve(system, {}), "wait.size.8");
  system.scheduler.policy = "easy";
  CHECK(value_of(solvers::solve(system, {}), "wait.size.8") < starved / 3);
}

TEST_CASE("A cluster that almost no bag fits hardly changes least-loaded routing") {
  System system = pooled_system({64, 192}, Counts::uniform(1, 65), 1);
  system.bags().gangs = Counts::fixed(3);
  system.dispatch.routing = Routing::least_loaded;
  const double without = limit_of(system, "backlog");
  system.clusters.push_back(8);
  CHECK(limit_of(system, "backlog") == Approx(without).epsilon(0.01));
}

TEST_CASE("Percentiles are those of the service time where waits are too rare for a double") {
  const System system =
      pooled_system({540}, Counts::uniform(2, 4), std::pow(10.0, GENERATE(range(-6, 2))), {}, "easy");
  CHECK(value_of(solvers::solve(system, {}), "rt.p95") == Approx(std::log(20)).epsilon(0.01));
}

TEST_CASE("At a light load a gang waits only for the one other that it may meet") {
  // Of two sizes from 1 to 16, 136 pairs in 256 do not fit together. The other gang runs for a mean time
  // of 1.
  const double rate = GENERATE(1e-6, 1e-4, 1e-2);
  const System system =
      pooled_system({16}, Counts::uniform(1, 16), rate, {}, GENERATE("fcfs", "afcfs", "lgfs"));
  CHECK(value_of(solvers::solve(system, {}), "wait") == Approx(rate * 136 / 256).epsilon(0.3));
}

TEST_CASE("A choice of clusters does not lengthen the waits of regular arrivals") {
  System system = pooled_system({11, 22, 127}, Counts::uniform(1, 105), 1e-4, {}, "afcfs");
  system.bags().arrival_cv = 0.5;
  system.dispatch.routing = Routing::least_loaded;
  CHECK(value_of(solvers::solve(system, {}), "rt") == Approx(1).epsilon(0.01));
}

TEST_CASE("A profile whose peak is past the capacity builds a backlog each period") {
  System system = pooled_system({16}, Counts::uniform(1, 4), 4);
  system.bags().profile = Profile{100, {0, 0.8, 2.4, 0.8}};
  agrees_with_simulation(system, {"rt"}, 0.1);
  CHECK(find_row(solvers::solve(system, {}), "rt.p95", false) == nullptr);
}

TEST_CASE("At the backlog rate rt is the chosen multiple of the service time") {
  CHECK(limit_of(pooled_system({1}, {}, 0.5), "backlog") == Approx(1 - 1 / 500.0).epsilon(1e-5));
  System system = pooled_study(1);
  system.backlog_slowdown = 5;
  system.bags().rate = limit_of(system, "backlog");
  CHECK(value_of(solvers::solve(system, {}), "rt") == Approx(5 * 1.6042).epsilon(0.03));
}

}  // namespace gangq::gang::test
