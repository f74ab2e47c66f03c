// The statistics on the real simulator, against closed forms and an independent simulator.

#include "support/systems.hpp"
#include "validation/fakes.hpp"

namespace gangq::test {
namespace {

Row simulated_row(const Scenario& scenario, const std::string& metric = "rt") {
  const Results results = study::Study(scenario).simulate();
  const auto found = std::ranges::find(results.rows, metric, &Row::metric);
  REQUIRE(found != results.rows.end());
  return *found;
}

Scenario study_point(const std::string& rate, const std::string& migration) {
  return Scenario::load(source_dir() / "examples/bag-of-gangs.toml")
      .set("bags.rate=" + rate)
      .set("scheduler.migration=" + migration)
      .set("scheduler.policy=afcfs")
      .set("priority.rate=0.1");
}

}  // namespace

TEST_CASE("the default intervals cover M/M/1", "[long]") {
  const Results results =
      study::Study(single_server().set("bags.rate=0.8").sweep("run.seed=1:60:1")).simulate();
  const auto covered = [&](const std::string& metric, double truth) {
    return std::ranges::count_if(results.rows, [&](const Row& row) {
      return row.metric == metric && row.status == Status::ok && covers(row, truth);
    });
  };
  CHECK(covered("rt", 5) >= 53);
  CHECK(covered("rt.p95", 5 * std::log(20)) >= 53);
  CHECK(covered("rt", 5.5) <= 1);
}

TEST_CASE("a periodic rate is measured over whole cycles") {
  // Each half of the cycle is long enough to be M/M/1, at load 0.2 and then 0.6.
  const Row row = simulated_row(single_server()
                                    .set("bags.rate=0.4")
                                    .set("bags.profile={period=50001,rates=[1,3]}")
                                    .set("run.confidence=0.999"));
  CHECK(row.status == Status::ok);
  CHECK(covers(row, 0.25 / 0.8 + 0.75 / 0.4));
}

TEST_CASE("a system in which nothing waits is ok") {
  Scenario scenario =
      single_server().set("system.clusters=[64]").set("bags.service={dist='deterministic',value=0.1}");
  const Row wait = simulated_row(scenario, "wait");
  CHECK(wait.status == Status::ok);
  CHECK(wait.high.value_or(1) == Approx(0).margin(1e-9));
}

TEST_CASE("the default run of the study reaches the steady state, and the study's protocol does not",
          "[long]") {
  const Row row =
      simulated_row(study_point("2.6", "none").set("run.confidence=0.99").set("run.precision=0.1"));
  CHECK(row.status == Status::ok);
  CHECK(covers(row, 58.84));
  Scenario protocol =
      study_point("2.9", "none").set("run.warmup=0").set("run.replications=10").set("run.length=48000");
  CHECK(simulated_row(protocol).status == Status::transient);
}

TEST_CASE("an aging limit of 10 gives the study's system two regimes at rate 3", "[long]") {
  const Row row = simulated_row(study_point("3.0", "grid").set("scheduler.aging_limit=10"));
  CHECK(row.status == Status::not_converged);
  CHECK_THAT(row.note, contains("two regimes"));
}

}  // namespace gangq::test
