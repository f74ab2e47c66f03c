#include "gangq/solvers/gang/levelling.hpp"

#include <cmath>

#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/stability/balance.hpp"
#include "support/property.hpp"
#include "systems.hpp"

namespace gangq::gang::test {
namespace {

/// The utilisation of each cluster at the split that levels it; 0 for one that gets no bags.
std::vector<double> levelled_utilizations(const System& system) {
  const auto work_at = [](int processors, double level) { return processors * level; };
  std::vector<double> utilizations(system.clusters.size());
  for (const solvers::Stream& stream :
       solvers::split(system, solvers::levelled(system, system.bags().rate, work_at).takes)) {
    utilizations[stream.cluster] =
        stream.bags.rate * solvers::cost_per_bag(stream.bags, 0, solvers::gang_work) / stream.processors;
  }
  return utilizations;
}

}  // namespace

TEST_CASE("Levelling gives a small cluster all that fits it, if that is less than its share") {
  // The gangs bring 1 and 20 processors' worth of work, and only the first fit the smallest cluster.
  const std::vector<double> utilizations =
      levelled_utilizations(pooled_system({60, 4, 20}, Counts::weighted({1, 20}, {1, 1}), 2));
  CHECK(utilizations[1] == Approx(0.25));
  CHECK(utilizations[0] == Approx(0.25));
  const std::vector<double> wider =
      levelled_utilizations(pooled_system({60, 8, 20}, Counts::weighted({1, 20}, {1, 1}), 2));
  CHECK(wider[1] == Approx(0.125));
  CHECK(wider[2] == Approx(0.25));
}

TEST_CASE("Levelling keeps the work, and loads the fullest cluster as the routing bound says") {
  gangq::test::for_all(60, [] {
    using gangq::test::any_between;
    System system = pooled_system({}, {}, std::pow(10.0, any_between(-9, 2)), {}, "afcfs");
    for (int count = any_between(2, 6); count > 0; --count) system.clusters.push_back(any_between(1, 30));
    system.dispatch.routing = Routing::least_loaded;
    Bags& bags = system.bags();
    bags.gangs = Counts::uniform(1, any_between(1, 4));
    bags.classes[0].tasks = Counts::uniform(1, any_between(1, std::ranges::max(system.clusters)));
    const std::vector<double> utilizations = levelled_utilizations(system);
    double work = 0;
    for (std::size_t c = 0; c < utilizations.size(); ++c) work += utilizations[c] * system.clusters[c];
    RC_ASSERT(std::abs(work / (bags.rate * bags.gangs.mean() * bags.tasks().mean()) - 1) < 1e-6);
    RC_ASSERT(std::abs(std::ranges::max(utilizations) * limit_of(system, "routing") / bags.rate - 1) < 1e-6);
  });
}

TEST_CASE("Least-loaded routing with per-processor queues sustains what the simulator does") {
  System system = pooled_system({12, 32, 64, 128},
                                GENERATE(Counts::uniform(1, 8), Counts::weighted({5, 44}, {1, 0.4})), 1);
  system.dispatch = {.routing = Routing::least_loaded, .placement = Placement::random};
  const double limit = limit_of(system, "backlog");
  const auto bags = static_cast<std::int64_t>(limit * system.backlog_slowdown);
  const Tally held = sim::GangSimulation(system, {.held_backlog = bags})
                         .run({.warmup = 60'000, .length = 60'000})
                         .tallies.at(0);
  CHECK(limit == Approx(held.sum / held.weight).epsilon(0.06));
}

}  // namespace gangq::gang::test
