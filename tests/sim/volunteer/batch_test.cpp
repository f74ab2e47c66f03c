#include <set>

#include "gangq/sim/volunteer/simulation.hpp"
#include "sim/volunteer/reference.hpp"
#include "support/property.hpp"

namespace gangq::volunteer::sim {
namespace {

constexpr std::array kPolicies{Policy::rr, Policy::prr_av, Policy::prr_cr, Policy::crr_av, Policy::crr_cr};

class Tape final : public Observer {
 public:
  void started(double now, TaskId task, WorkerId worker) override {
    history.starts.emplace_back(now, task, worker);
  }
  void returned(WorkerId /*worker*/, Answer /*answer*/) override {}
  void done(double now, TaskId task, Answer answer) override {
    history.ends.emplace_back(task, now, answer == Answer::wrong);
  }
  reference::History history;
};

Totals run(const System& system, std::uint32_t replication = 0) {
  const RunRequest request{.replication = replication};
  return run_batch(system, draw_pool(system.workers, request), request);
}

System random_system(engine::Stream& random) {
  const auto pick = [&]<typename Value>(std::initializer_list<Value> values) {
    return values.begin()[random.below(values.size())];
  };
  System system{1 + static_cast<int>(random.below(20))};
  system.tolerance = {pick({Scheme::voting, Scheme::credibility, Scheme::credibility, Scheme::credibility}),
                      pick({1, 2, 3}),
                      pick({0.3, 0.1, 0.01, 0.001}),
                      pick({SpotCheck::voting, SpotCheck::voting, SpotCheck::direct}),
                      pick({0.0, 0.3, 0.7}),
                      random.chance(0.4)};
  system.workers = {1 + static_cast<int>(random.below(14)),
                    pick({Distribution::uniform(1, 5), Distribution::deterministic(1),
                          Distribution::exponential(1), Distribution::empirical({1, 2, 3}, {1, 1, 1})}),
                    pick({0.1, 0.2, 0.3, system.tolerance.checks_by(SpotCheck::voting) ? 0.4 : 0.6}),
                    pick({0.3, 0.6, 1.0})};
  system.scheduler = {kPolicies[random.below(kPolicies.size())], random.chance(0.3)};
  return system;
}

TEST_CASE("every start and every end matches the plain reference") {
  test::for_all(1000, [] {
    const RunRequest request{.seed = *rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>())};
    engine::Stream random(request, engine::Purpose::sizes);
    const System system = random_system(random);
    const Pool pool = draw_pool(system.workers, request);
    Tape tape;
    const Totals totals = run_batch(system, pool, request, &tape);
    std::ranges::sort(tape.history.ends);
    const reference::History expected = reference::Run(system, pool, request).history();
    RC_ASSERT(tape.history.starts == expected.starts);
    RC_ASSERT(tape.history.ends == expected.ends);
    RC_ASSERT(totals.open == system.tasks - std::ssize(expected.ends));
    RC_ASSERT(std::ranges::count(pool.saboteurs, true) == system.workers.saboteurs());
  });
}

TEST_CASE("a task set finds what a std::set finds") {
  for (const int count : {1, 63, 64, 65, 4095, 4096, 9000}) {
    TaskSet tasks(count);
    std::set<TaskId> expected;
    engine::Stream random({}, engine::Purpose::ties);
    for (int step = 0; step < 300; ++step) {
      const auto task = static_cast<TaskId>(random.below(count + 1));
      const auto next = expected.lower_bound(task);
      REQUIRE(tasks.next(task) == (next == expected.end() ? kNoTask : *next));
      REQUIRE(tasks.next(count) == kNoTask);
      if (next != expected.end() && random.chance(0.6)) {
        tasks.erase(*next);
        expected.erase(next);
      } else if (task < count) {
        tasks.insert(task);
        expected.insert(task);
      }
    }
  }
}

TEST_CASE("credibility follows the formulas") {
  const auto probability = [](double log_odds) { return 1 / (1 + std::exp(-log_odds)); };
  const Acceptance plain({}, 0.2);
  CHECK(probability(plain.weight(0)) == Approx(0.8));
  CHECK(probability(plain.weight(10)) == Approx(0.98));
  CHECK(probability(Acceptance({.blacklist = true}, 0.2).weight(10)) == Approx(0.99080301));
  CHECK(probability(log_odds({2, 2 * plain.weight(0)}, {})) == Approx(0.941176));
  CHECK(probability(log_odds({2, 2 * plain.weight(0)}, {1, plain.weight(0)})) == Approx(16.0 / 21));
}

TEST_CASE("credibility does not underflow on hundreds of results") {
  // 0.2^900 is far below the smallest double. Only the lead counts: 4^5 = 1024 against 1, and 4^4 = 256.
  const Acceptance acceptance({.error = 0.001}, 0.2);
  const auto fresh = [&](int results) { return Group{results, results * acceptance.weight(0)}; };
  CHECK(log_odds(fresh(905), fresh(900)) == Approx(std::log(1024)));
  CHECK(acceptance.accepts(fresh(905), fresh(900)));
  CHECK_FALSE(acceptance.accepts(fresh(904), fresh(900)));

  // A lead of 138 at a drift of 0.1 takes about 1400 results.
  const Totals totals = run({1, {5000, Distribution::uniform(1, 5), 0.45, 1}, {.error = 1e-12}});
  CHECK(totals.open == 0);
  CHECK(totals.wrong == 0);
  CHECK(totals.results > 600);
}

TEST_CASE("the accepted error stays below the tolerance", "[long]") {
  const Policy policy = GENERATE(from_range(kPolicies));
  const int tasks_per_worker = GENERATE(3, 30, 300);
  const bool blacklist = GENERATE(false, true);
  // Equal times would let a ranking put saboteurs together; a blacklist trusts passed checks most.
  for (const Distribution& time : {Distribution::uniform(1, 5), Distribution::deterministic(1)}) {
    const System system{
        50 * tasks_per_worker, {50, time, 0.2, 0.6}, {.error = 0.01, .blacklist = blacklist}, {policy}};
    int wrong = 0;
    for (int replication = 0; replication < 300 / tasks_per_worker; ++replication) {
      const Totals totals = run(system, replication);
      REQUIRE(totals.open == 0);
      wrong += totals.wrong;
    }
    CHECK(wrong <= 0.01 * 15'000);
  }
}

TEST_CASE("saboteurs who return half of the results do not take over the checks", "[long]") {
  // Without the quorum these accept 6.7 and 1.6 times the tolerance.
  const System system =
      GENERATE(System{90, {300, Distribution::uniform(1, 5), 0.4, 1}, {.error = 0.003}, {Policy::prr_av}},
               System{600, {20, Distribution::exponential(1), 0.3, 1}, {.error = 0.1}});
  constexpr int kRuns = 400;
  int wrong = 0;
  for (int replication = 0; replication < kRuns; ++replication) {
    const Totals totals = run(system, replication);
    REQUIRE(totals.open == 0);
    wrong += totals.wrong;
  }
  CHECK(wrong <= system.tolerance.error * system.tasks * kRuns);
}

TEST_CASE("a pool that cannot finish reports a stall") {
  const System system{
      50, {4, Distribution::uniform(1, 5), 0.25, 1}, {.error = 1e-6}, {GENERATE(from_range(kPolicies))}};
  const Replication replication = make_simulation(system)->run({});
  CHECK(replication.ending == Replication::Ending::stalled);
  CHECK_THAT(replication.note, test::contains("50 of 50 tasks are open"));
}

TEST_CASE("the log of three equal workers who vote in pairs") {
  const System system{2, {3}, {.scheme = Scheme::voting, .matches = 2}, {Policy::crr_av}};
  const Schedule log = make_simulation(system)->log({}, {});
  REQUIRE(log.columns ==
          std::vector<std::string>{"id", "arrival", "start", "finish", "copies", "results", "wrong"});
  CHECK(log.cells[3] == 1);
  CHECK(log.cells[5] == 2);
  CHECK(log.cells[7 + 2] == 1);
  CHECK(log.cells[7 + 3] == 2);
  CHECK(std::ranges::count(log.gantt.bars, "right result", &Gantt::Bar::label) == 4);
}

}  // namespace
}  // namespace gangq::volunteer::sim
