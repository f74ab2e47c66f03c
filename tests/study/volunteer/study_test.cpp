#include "gangq/study/study.hpp"

#include "support/measure.hpp"
#include "support/test.hpp"

namespace gangq::study {
namespace {

/// 1,500 tasks on 500 workers, at one point.
Scenario volunteers() {
  return Scenario::load(test::source_dir() / "examples" / "volunteer.toml")
      .set("tolerance.error=0.001")
      .set("scheduler.policy=rr");
}

Scenario few_tasks() { return volunteers().set("tasks.count=500").set("workers.count=1500"); }

using test::simulated;

TEST_CASE("solver and simulator agree on m-first voting", "[long]") {
  const auto [matches, error] =
      GENERATE(std::pair("tolerance.matches=2", 0.104), std::pair("tolerance.matches=3", 0.05792));
  const Results results = Study(volunteers()
                                    .set("tolerance.scheme=voting")
                                    .set(matches)
                                    .set("workers.count=7500")
                                    .set("workers.sabotage_rate=1")
                                    .set("run.replications=60"))
                              .validate();
  CHECK(simulated(results, "error_rate").value.value_or(0) == Approx(error).epsilon(0.04));
  CHECK(std::ranges::count(results.comparisons, Kind::exact, &Comparison::kind) == 2);
  for (const Comparison& comparison : results.comparisons) CHECK(comparison.outcome == Outcome::pass);
}

TEST_CASE("the slowdown of rr is approximated within 15%", "[long]") {
  Scenario scenario = GENERATE(volunteers(), few_tasks());
  scenario.sweep("tolerance.error=0.1,0.001")
      .sweep("workers.sabotage_rate=0.25,0.75")
      .set("run.replications=60");
  const Results results = Study(scenario).validate();
  CHECK(std::ranges::count(results.comparisons, "slowdown", &Comparison::metric) == 4);
  for (const Comparison& comparison : results.comparisons) {
    CHECK(comparison.outcome != Outcome::fail);
    if (comparison.metric == "slowdown") CHECK(std::abs(comparison.error.value_or(1)) < 0.15);
  }
}

TEST_CASE("crr cuts the slowdown of rr", "[long]") {
  const auto cut = [](Scenario scenario) {
    scenario.sweep("scheduler.policy=rr,crr-av").set("run.replications=20");
    return simulated(Study(scenario).simulate(), "d_slowdown").value.value_or(0);
  };
  CHECK(cut(volunteers()) > 0.2);
  CHECK(cut(few_tasks()) > 0.7);
}

TEST_CASE("an error that was never seen still has an interval") {
  const Results results =
      Study(volunteers().set("tolerance.error=1e-9").set("run.replications=5")).simulate();
  CHECK(simulated(results, "error_rate").value == 0);
  CHECK(simulated(results, "error_rate").high > 3.0 / 7500);
}

TEST_CASE("too few workers is a no") {
  const Results results = Study(volunteers().set("workers.count=4")).simulate();
  CHECK(says_no(results));
  CHECK_THAT(results.rows.front().note, test::contains("stall"));
}

TEST_CASE("a volunteer scenario without meaning is refused") {
  const auto [assignment, message] =
      GENERATE(std::pair("workers.saboteurs=0.5", "below 0.5"), std::pair("tolerance.error=0.5", "below 0.5"),
               std::pair("tasks.count=6000000", "at most"), std::pair("scheduler.policy=crr", "crr-av"),
               std::pair("workers.time={dist='empirical',values=[0,1],weights=[1,1]}", "time 0"));
  const Scenario scenario = volunteers().set(assignment);
  CHECK_THROWS_WITH(Study(scenario), test::contains(message));
}

}  // namespace
}  // namespace gangq::study
