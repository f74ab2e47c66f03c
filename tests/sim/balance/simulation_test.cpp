#include "gangq/sim/balance/simulation.hpp"

#include <cmath>

#include "gangq/models/errors.hpp"
#include "gangq/sim/balance/messages.hpp"
#include "gangq/solvers/balance/solvers.hpp"
#include "support/measure.hpp"
#include "support/property.hpp"

namespace gangq::balance::sim {
namespace {

using test::value_of;

System nodes_at(int count, double load, const Policy& policy, Topology::Shape shape = Topology::Shape::full) {
  return {.topology = Topology(shape, count), .rates = {load}, .policy = policy};
}

Replication simulate(const System& system, std::int64_t length = 300'000) {
  return make_simulation(system)->run({.warmup = length / 4, .length = length});
}

/// A row of the log.
struct Logged {
  double id, arrival, start, finish, node, origin, moved;
};

std::vector<Logged> log_of(const System& system, const RunRequest& request) {
  const std::vector<double> cells = make_simulation(system)->log(request, {}).cells;
  std::vector<Logged> jobs;
  for (const double* c = cells.data(); c != cells.data() + cells.size(); c += 7)
    jobs.push_back({c[0], c[1], c[2], c[3], c[4], c[5], c[6]});
  return jobs;
}

/// Every job is logged once, is done where and when the rules allow, and has its node to itself.
/// Each job's work must be 1.
bool is_sound(const System& system, const std::vector<Logged>& jobs) {
  const Policy& policy = system.policy;
  std::vector<std::array<double, 3>> stays;  // Node, start and finish.
  for (const Logged& job : jobs) {
    const int hops = system.topology.hops(static_cast<int>(job.origin) - 1, static_cast<int>(job.node) - 1);
    const bool moved = !std::isnan(job.moved);
    const double ready = moved ? job.moved + hops * policy.transfer_delay : job.arrival;
    const bool preempted = moved && policy.selection == Selection::running;
    const double work = preempted ? 1 + policy.preempt_cost : 1;
    const double time = job.finish - job.start + (preempted ? job.moved - job.arrival : 0);
    if (moved != (hops > 0) || !(job.start >= ready - 1e-9) || !(time >= work - 1e-9)) return false;
    if (preempted && job.moved < job.arrival + policy.min_age - 1e-9) return false;
    stays.push_back({job.node, job.start, job.finish});
  }
  std::ranges::sort(stays);
  const auto overlap = [](const auto& a, const auto& b) { return a[0] == b[0] && a[2] > b[1]; };
  return std::ranges::adjacent_find(stays, overlap) == stays.end();
}

/// Also: the jobs that the run still holds are those that came and did not leave.
bool conserves_jobs(System system, std::uint64_t seed) {
  system.service = Distribution::deterministic(1);
  const RunRequest request{.seed = seed, .length = 150};
  const Replication run = make_simulation(system)->run(request);
  const std::vector<Logged> jobs = log_of(system, request);
  const auto holds = [](const Law& law) { return law.left == Approx(law.right); };
  return run.laws.size() == 2 && std::ranges::all_of(run.laws, holds) && jobs.size() == 150 &&
         is_sound(system, jobs);
}

/// The 120 combinations of the four policies.
constexpr int kCombinations = 5 * 2 * 4 * 3;
Policy combination(int number) {
  return {static_cast<Initiator>(number % 5), static_cast<Selection>(number / 5 % 2),
          static_cast<Location>(number / 10 % 4), static_cast<Information>(number / 40)};
}

TEST_CASE("every combination of policies moves jobs on every topology, and loses or duplicates none") {
  for (int shape = 0; shape < std::ssize(topology_names()); ++shape) {
    for (int number = 0; number < kCombinations; ++number) {
      System system = nodes_at(16, 0.8, combination(number), static_cast<Topology::Shape>(shape));
      system.policy.transfer_delay = 0.1;
      system.policy.message_cost = 1e-4;
      CAPTURE(shape, number);
      REQUIRE(conserves_jobs(system, number));
      REQUIRE((value_of(simulate(system, 600), "transfers") > 0) == system.balances());
    }
  }
}

TEST_CASE("no job is lost or duplicated, whatever the thresholds, costs and loads") {
  test::for_all(400, [] {
    const auto below = [](int count) { return test::any_between(0, count - 1); };
    Policy policy = combination(below(kCombinations));
    policy.low = 1 + below(3);
    policy.high = policy.low + below(2);
    policy.probe_limit = 1 + below(20);
    policy.period = *rc::gen::element(0.1, 5.0);
    policy.min_age = *rc::gen::element(0.0, 0.5);
    policy.preempt_cost = *rc::gen::element(0.0, 0.3);
    policy.transfer_delay = *rc::gen::element(0.0, 0.7);
    policy.message_cost = *rc::gen::element(0.0, 1e-4);
    System system = nodes_at(*rc::gen::element(1, 4, 16), 1, policy, static_cast<Topology::Shape>(below(10)));
    system.rates.resize(system.nodes());
    for (int node = 1; node < system.nodes(); ++node) system.rates[node] = 0.5 * below(4);
    RC_ASSERT(conserves_jobs(system, below(1000)));
  });
}

TEST_CASE("a thousand nodes are within 2% of the mean field", "[long]") {
  const auto initiator = GENERATE(Initiator::sender, Initiator::receiver, Initiator::symmetric);
  const double load = GENERATE(0.5, 0.8, 0.9);
  CAPTURE(initiator, load);
  const System system = nodes_at(1000, load, {initiator});
  const Replication run = simulate(system, load < 0.9 ? 400'000 : 1'500'000);
  for (const char* metric : {"rt", "transfers", "messages"})
    CHECK(value_of(run, metric) == Approx(value_of(solvers::solve(system), metric)).epsilon(0.02));
}

TEST_CASE("the mean field also holds under uneven load, wide thresholds and reports on change") {
  System system = nodes_at(1000, 1.2, {.initiator = Initiator::symmetric, .low = 2, .high = 4});
  system.policy.information = GENERATE(Information::on_demand, Information::on_change);
  system.rates.resize(400, 1.2);
  system.rates.resize(1000, 0.4);
  const Replication run = simulate(system, 500'000);
  for (const Row& row : solvers::solve(system)) {
    CAPTURE(row.metric);
    if (row.kind == Kind::approximation) CHECK(value_of(run, row.metric) == Approx(*row.value).epsilon(0.03));
  }
}

TEST_CASE("without balancing simulation gives the exact values") {
  System system = nodes_at(3, 0.5, {.initiator = Initiator::none, .low = 2, .high = 5});
  system.rates = {0.5, 0.6, 0.7};
  const Replication run = simulate(system, 1'000'000);
  for (const Row& row : solvers::solve(system)) {
    CAPTURE(row.metric);
    CHECK(value_of(run, row.metric) == Approx(*row.value).epsilon(0.04));
  }
}

TEST_CASE("messages take processor time before jobs do") {
  // Nobody is ever heavy, so all that happens is 2 x 3 reports of 0.05 at each node in each period.
  const Policy policy{.information = Information::periodic, .high = 1000, .period = 1, .message_cost = 0.05};
  const Replication run = simulate(nodes_at(4, 0.35, policy));
  CHECK(value_of(run, "messages") == Approx(3 / 0.35).epsilon(0.01));
  CHECK(value_of(run, "rt") == Approx(1 / (0.7 - 0.35)).epsilon(0.04));
}

TEST_CASE("a manager that cannot keep up with its messages ends the run") {
  System system = nodes_at(64, 0.4, {.location = Location::central, .message_cost = 0.005});
  CHECK(simulate(system, 20'000).ending == Replication::Ending::overflowed);
  system.policy.message_cost = 0.001;
  CHECK(simulate(system, 20'000).ending == Replication::Ending::complete);
}

TEST_CASE("settling messages to all late is the same as charging each node at once") {
  test::for_all(100, [] {
    constexpr int kNodes = 4;
    constexpr double kCost = 0.25;
    Messages messages(kNodes, kCost);
    std::array<double, kNodes> until{}, owed{};
    double now = 0;
    const auto pass = [&](int from, int to) {
      for (const int end : {from, to}) {
        until[end] = std::max(until[end], now) + kCost;
        owed[end] += kCost;
      }
    };
    for (int step = 0; step < 40; ++step) {
      now += *rc::gen::element(0.0, 0.125, 1.0);
      const int node = *rc::gen::element(0, 1, 2, 3);
      const int other = (node + *rc::gen::element(1, 2, 3)) % kNodes;
      const int action = *rc::gen::element(0, 1, 2);
      if (action == 0) {
        messages.exchange(node, other, 1, now);
        pass(node, other);
      } else if (action == 1) {
        messages.exchange_with_all(node, 1, now);
        for (int i = 1; i < kNodes; ++i) pass(node, (node + i) % kNodes);
      } else {
        RC_ASSERT(messages.backlog(node, now) == std::max(0.0, until[node] - now));
        RC_ASSERT(messages.collect(node) == std::exchange(owed[node], 0));
      }
    }
  });
}

TEST_CASE("a running job keeps its progress, and neighbours are one hop away") {
  const Policy policy{
      .selection = Selection::running, .location = Location::neighbours, .preempt_cost = 0.25};
  System system = nodes_at(16, 0.7, policy, Topology::Shape::ring);
  system.service = Distribution::deterministic(1);
  const std::vector<Logged> jobs = log_of(system, {.length = 2000});
  int checked = 0;
  for (const Logged& job : jobs) {
    if (std::isnan(job.moved)) continue;
    REQUIRE(system.topology.hops(static_cast<int>(job.origin) - 1, static_cast<int>(job.node) - 1) == 1);
    // It started when it came, or when the processor was last freed before it moved.
    double started = job.arrival;
    for (const Logged& other : jobs) {
      if (other.node == job.origin && other.finish < job.moved) started = std::max(started, other.finish);
      if (other.origin == job.origin && other.moved < job.moved) started = std::max(started, other.moved);
    }
    REQUIRE(job.moved - started + job.finish - job.start == Approx(1.25));
    if (++checked == 50) break;
  }
  CHECK(checked == 50);
}

TEST_CASE("receivers overtake senders at high load, and adaptive nodes follow the better", "[long]") {
  const auto rt = [](Initiator initiator, double load) {
    return value_of(simulate(nodes_at(200, load, {initiator}), 1'000'000), "rt");
  };
  CHECK(rt(Initiator::sender, 0.6) < rt(Initiator::receiver, 0.6));
  CHECK(rt(Initiator::adaptive, 0.6) < rt(Initiator::receiver, 0.6));
  CHECK(rt(Initiator::receiver, 0.97) < rt(Initiator::sender, 0.97));
  CHECK(rt(Initiator::adaptive, 0.97) < rt(Initiator::sender, 0.97));
}

TEST_CASE("an overloaded adaptive node keeps sending") {
  System system = nodes_at(4, 1, {Initiator::adaptive});
  system.rates = {2, 0.1, 0.1, 0.1};
  CHECK(value_of(simulate(system, 50'000), "rt") < 5);
}

TEST_CASE("stale information makes senders herd, unless a manager notes its choices", "[long]") {
  const auto rt = [](Location location, Information information) {
    return value_of(
        simulate(nodes_at(64, 0.8, {.location = location, .information = information, .period = 4})), "rt");
  };
  CHECK(rt(Location::poll, Information::on_change) == rt(Location::poll, Information::on_demand));
  CHECK(rt(Location::broadcast, Information::on_demand) < rt(Location::poll, Information::on_demand));
  CHECK(rt(Location::broadcast, Information::periodic) > rt(Location::poll, Information::periodic));
  CHECK(rt(Location::central, Information::periodic) < rt(Location::broadcast, Information::periodic));
}

TEST_CASE("a run that would be nothing but reports is refused") {
  CHECK_THROWS_AS(make_simulation(nodes_at(4, 0.5, {.information = Information::periodic, .period = 1e-9})),
                  Unsupported);
}

}  // namespace
}  // namespace gangq::balance::sim
