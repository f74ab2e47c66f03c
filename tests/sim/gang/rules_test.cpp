// The simulator against the reference scheduler. Times are whole numbers, so events often coincide.
#include <cmath>
#include <random>

#include "gangq/sim/gang/policy.hpp"
#include "sim/gang/reference.hpp"
#include "sim/gang/support.hpp"
#include "support/property.hpp"

namespace gangq::gang::sim::test {
namespace {

/// A policy from outside, whose order is not that of arrival within a size.
struct ShortestFirst : OrderPolicy {
  [[nodiscard]] double rank(const Gang& gang) const override { return gang.service; }
};

void register_shortest_first() {
  static const bool once = (register_policy<ShortestFirst>("shortest-first"), true);
  (void)once;
}

using gangq::test::any_between;

template <typename Value>
Value one_of(const std::vector<Value>& values) {
  return values[any_between(0, static_cast<int>(values.size()) - 1)];
}

struct Shape {
  int least_processors;
  int most_processors;
  int jobs;
  int most_gap;
  int widest = 1000;
};

std::vector<TraceJob> random_jobs(int count, int widest, int most_gap, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const int priority_share = std::array{0, 10, 40}[below(3)];
  std::vector<TraceJob> jobs;
  for (double now = 0; std::ssize(jobs) < count; now += below(2) * below(most_gap + 1)) {
    const bool priority = !jobs.empty() && below(100) < priority_share;
    for (int gang = 0, gangs = priority ? 1 : 1 + below(3); gang < gangs; ++gang) {
      jobs.push_back(job(now, priority ? 1 : 1 + below(widest), below(40) == 0 ? 100 : below(9)));
      jobs.back().estimate += priority ? 0 : below(2) * below(9);
      jobs.back().priority = priority;
      jobs.back().continues_bag = gang > 0;
    }
  }
  return jobs;
}

System random_system(bool pooled, const Shape& shape) {
  std::vector<int> clusters(any_between(1, 3));
  const auto count = static_cast<int>(clusters.size());
  for (int& size : clusters)
    size = any_between(shape.least_processors / count + 1, shape.most_processors / count);
  const auto routing = one_of<Routing>({Routing::random, Routing::by_gangs, Routing::least_loaded});
  const int room = routing == Routing::by_gangs ? std::ranges::min(clusters) : std::ranges::max(clusters);
  std::vector<std::string> policies{"fcfs", "afcfs", "lgfs", "shortest-first"};
  if (pooled) policies.insert(policies.end(), {"easy", "server-filling", "easy", "server-filling"});

  System system =
      replaying(clusters,
                random_jobs(any_between(1, shape.jobs), any_between(1, std::min(room, shape.widest)),
                            shape.most_gap, any_between(0, 1 << 30)),
                one_of(policies));
  system.dispatch = {routing, {1, 2, 3}, Placement::pooled, one_of<Ties>({Ties::random, Ties::lowest})};
  system.dispatch.up_to.erase(system.dispatch.up_to.begin(), system.dispatch.up_to.end() - count);
  system.priority.restart = one_of<Restart>({Restart::same, Restart::resume});
  system.priority.placement =
      one_of<PriorityPlacement>({PriorityPlacement::shortest, PriorityPlacement::random});
  if (pooled) return system;
  system.dispatch.placement = one_of<Placement>({Placement::shortest, Placement::random});
  system.scheduler.migration =
      one_of<Migration>({Migration::none, Migration::local, Migration::grid, Migration::grid});
  system.scheduler.local_overhead = any_between(0, 2);
  system.scheduler.grid_overhead = any_between(0, 3);
  system.scheduler.aging_limit = one_of<std::optional<int>>({std::nullopt, 1, 2, 5, 12});
  return system;
}

bool close(double one, double other) { return std::abs(one - other) <= 1e-9 * std::abs(other); }

void matches_reference(const System& system) {
  register_shortest_first();
  Tape tape;
  const Replication run = GangSimulation(system).run({}, &tape);
  const Outcome expected = reference_schedule(system, tape.choices);
  RC_ASSERT(tape.histories == expected.histories);
  for (const Law& law : run.laws) RC_ASSERT(close(law.left, law.right));

  const auto sum = [&](const std::string& metric) {
    const auto tally = std::ranges::find(run.tallies, metric, &Tally::metric);
    return tally == run.tallies.end() ? 0 : tally->sum;
  };
  RC_ASSERT(sum("wait") == expected.wait);
  RC_ASSERT(sum("migrations") == expected.moves);
  RC_ASSERT(sum("lost_work") == expected.lost);
  RC_ASSERT(sum("fragmentation") == expected.stranded);
  if (expected.makespan == 0) return;
  for (std::size_t c = 0; c < system.clusters.size(); ++c) {
    RC_ASSERT(close(value_of(run, fmt::format("utilization.{}", c + 1)),
                    expected.busy[c] / expected.makespan / system.clusters[c]));
  }
}

void check_shape(int cases, bool pooled, const Shape& shape) {
  gangq::test::for_all(cases, [&] { matches_reference(random_system(pooled, shape)); });
}

}  // namespace

TEST_CASE("pooled clusters follow the rules") {
  check_shape(600, true, {0, 18, 30, 4});
  check_shape(24, true, {8, 40, 250, 1});
  check_shape(16, true, {150, 300, 250, 1, 100});
}

TEST_CASE("queues on few processors follow the rules") {
  check_shape(600, false, {0, 18, 25, 4});
  check_shape(30, false, {30, 64, 150, 1});
  check_shape(12, false, {20, 50, 500, 1, 8});
}

TEST_CASE("queues on many processors follow the rules") {
  check_shape(60, false, {64, 75, 40, 3});
  check_shape(20, false, {64, 75, 120, 1, 12});
}

// A cluster that gets no work makes the same system run in its form for many processors.
TEST_CASE("few and many processors give one schedule under a long backlog") {
  register_shortest_first();
  for (const char* policy : {"fcfs", "afcfs", "lgfs", "shortest-first"}) {
    for (const Scheduler& scheduler :
         {Scheduler{policy}, {policy, Migration::local, 1}, {policy, Migration::local, 1, 1, 3}}) {
      std::vector<TraceJob> jobs =
          random_jobs(scheduler.migration == Migration::none ? 14'000 : 8000, 8, 0, 7);
      std::erase_if(jobs, [](const TraceJob& row) { return row.priority; });
      System system = replaying({24, 40}, jobs, policy);
      system.dispatch = {Routing::by_gangs, {1, 3}, Placement::shortest, Ties::lowest};
      system.scheduler = scheduler;
      const Schedule few = GangSimulation(system).log({}, {});
      system.clusters.push_back(1);
      system.dispatch.up_to.push_back(0);
      CAPTURE(policy);
      CHECK((column(GangSimulation(system).log({}, {}), "start") == column(few, "start")));
    }
  }
}

}  // namespace gangq::gang::sim::test
