// The backlog rate against closed forms, and against the simulator.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <boost/math/special_functions/binomial.hpp>

#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/queues/fewest_moves.hpp"
#include "gangq/solvers/gang/queues/front.hpp"
#include "gangq/solvers/gang/queues/queues.hpp"
#include "support/property.hpp"

namespace gangq::gang::solvers::queues {
namespace {

System queued_cluster(int processors, Counts tasks, Placement placement, Scheduler scheduler) {
  return {.clusters = {processors},
          .workload = Bags{.rate = 1, .classes = {{.tasks = std::move(tasks)}}},
          .dispatch = {.placement = placement},
          .scheduler = std::move(scheduler)};
}

double front_of(int processors, int tasks, const Distribution& service) {
  return saturated_front({processors, {{.tasks = tasks, .rate = 1, .service = service.mean()}}},
                         {[&](double time) { return service.survival(time); }});
}

/// The relative error of the rate that theory gives for a backlog.
double error_at(const System& system, int bags) {
  const Replication run =
      sim::GangSimulation(system, {.held_backlog = bags}).run({.warmup = 30'000, .length = 30'000});
  return Regimes(system).sustained_rate(bags) / (run.tallies.at(0).sum / run.tallies.at(0).weight) - 1;
}

TEST_CASE("the front is exact for gangs that run one at a time, whatever their service") {
  const Distribution service = GENERATE(Distribution::exponential(3), Distribution::deterministic(0.01),
                                        Distribution::lognormal(50, 2));
  CHECK(front_of(9, 5, service) == Approx(1).epsilon(0.002));
  CHECK(front_of(9, 1, service) == 9);
}

TEST_CASE("the front is near the exact throughput of pairs on four processors") {
  // A third of the pairs are the last one or its complement; any other waits for both. So the line is a
  // series of rounds, each two chains side by side. `longer[a][b]` is the mean time for chains of a and b
  // exponential gangs.
  constexpr int kLongest = 30;
  std::vector longer(kLongest + 1, std::vector<double>(kLongest + 1));
  double round = 0;
  for (int a = 0; a <= kLongest; ++a) {
    for (int b = 0; a + b <= kLongest; ++b) {
      longer[a][b] = a == 0 || b == 0 ? a + b : (1 + longer[a - 1][b] + longer[a][b - 1]) / 2;
      if (a == 0) continue;
      round += longer[a][b] * boost::math::binomial_coefficient<double>(a + b - 1, b) *
               std::pow(1 / 6.0, a + b - 1) * 2 / 3;
    }
  }
  CHECK(front_of(4, 2, Distribution::exponential(1)) == Approx(1.5 / round).epsilon(0.02));
}

TEST_CASE("the front rises with every processor that is added") {
  const int largest = GENERATE(3, 8, 12);
  Cluster cluster;
  for (int tasks = 1; tasks <= largest; ++tasks) cluster.groups.push_back({.tasks = tasks, .rate = 1});
  const std::vector<queueing::Function> survivals(largest, [](double time) { return std::exp(-time); });
  double fewer = 0;
  for (cluster.processors = 60; cluster.processors <= 130; ++cluster.processors) {
    CAPTURE(largest, cluster.processors);
    const double running = saturated_front(cluster, survivals);
    CHECK(running > std::exchange(fewer, running));
  }
}

TEST_CASE("migration keeps as many gangs of one size running as fit") {
  test::for_all(40, [] {
    const int tasks = *rc::gen::resize(100, rc::gen::inRange(1, 41));
    const int processors = tasks + *rc::gen::resize(100, rc::gen::inRange(0, 3000));
    const double busy = saturated_migration({processors, {{.tasks = tasks, .rate = 1}}}) * processors;
    RC_ASSERT(std::abs(busy - (processors - processors % tasks)) < 1e-6);
  });
}

TEST_CASE("under lowest ties, gangs that tile the cluster are one-task gangs on its blocks") {
  const Scheduler scheduler{GENERATE("fcfs", "afcfs")};
  System tiled = queued_cluster(64, Counts::fixed(4), Placement::shortest, scheduler);
  tiled.dispatch.ties = Ties::lowest;
  CHECK(Regimes(tiled).limit().rate == Approx(16).epsilon(0.01));
}

TEST_CASE("under grid migration a cluster anchors one gang for each piece of the smallest size") {
  const auto [tasks, anchors] = GENERATE(std::pair{4, 2}, std::pair{3, 3}, std::pair{7, 2});
  System system = queued_cluster(8, Counts::fixed(tasks), Placement::random, {"afcfs", Migration::grid});
  system.clusters.push_back(56);
  system.bags().gangs = Counts::uniform(1, 2);
  system.dispatch.routing = Routing::by_gangs;
  system.dispatch.up_to = {1, 2};
  CHECK(Regimes(system).limit().rate == Approx(2 * anchors).epsilon(0.01));
  CHECK(std::abs(error_at(system, 100)) < 0.04);
}

TEST_CASE("the rate at a backlog is within 4% of the simulator's") {
  const Scheduler migrating{"afcfs", Migration::local};
  const Counts rare_wide = Counts::weighted({1, 10}, {5, 1});
  for (const System& system : {queued_cluster(64, Counts::fixed(4), Placement::random, {"fcfs"}),
                               queued_cluster(32, rare_wide, Placement::random, {"fcfs"}),
                               queued_cluster(32, Counts::uniform(1, 8), Placement::shortest, {"fcfs"}),
                               queued_cluster(32, Counts::uniform(1, 8), Placement::random, {"lgfs"}),
                               queued_cluster(32, Counts::uniform(1, 13), Placement::shortest, migrating),
                               queued_cluster(24, rare_wide, Placement::random, migrating)}) {
    CAPTURE(system.clusters, system.scheduler.policy, system.bags().tasks().max());
    CHECK(std::abs(error_at(system, 400)) < 0.04);
  }
}

TEST_CASE("a limit says when shortest queues stay calm beyond it") {
  CHECK(Regimes(queued_cluster(128, Counts::fixed(4), Placement::shortest, {"fcfs"})).limit().calm_beyond);
  CHECK_FALSE(
      Regimes(queued_cluster(128, Counts::fixed(4), Placement::random, {"fcfs"})).limit().calm_beyond);
  CHECK_FALSE(
      Regimes(queued_cluster(8, Counts::uniform(1, 8), Placement::shortest, {"afcfs"})).limit().calm_beyond);
}

}  // namespace
}  // namespace gangq::gang::solvers::queues
