// Legal values that no real system has must not give a wrong number or label.
#include <cmath>

#include "support/systems.hpp"
#include "support/test.hpp"

namespace gangq::study {
namespace {

/// Two providers at half load, in short runs.
Scenario two_providers() {
  return Scenario::parse(R"(model = "service"
providers = { count = 2, service = { dist = "exponential", mean = 1 } }
arrivals.rate = 1
run = { replications = 4, length = 1000, warmup = 0 })");
}

TEST_CASE("an adaptive layout says when it misses its target") {
  const Results results =
      Study(two_providers().set("queue.layout=adaptive").sweep("queue.target_rt=0.5,50")).simulate();
  REQUIRE(results.notices.size() == 1);
  CHECK_THAT(results.notices[0], test::contains("rt misses queue.target_rt"));
  for (const Row& row : results.rows)
    CHECK(row.note.ends_with(results.notices[0]) == (row.metric == "rt" && row.point[0].number == 0.5));
}

TEST_CASE("a system that is proved stable is never called unstable", "[long]") {
  const Results results =
      Study(two_providers().set("queue.capacity=1000000").set("arrivals.rate=1e6")).validate();
  CHECK(results.verdicts.at(0).verdict == Stability::stable);
  CHECK(results.rows.back().status == Status::not_converged);
  CHECK_FALSE(results.rows.back().value);
  CHECK(says_no(results));
}

TEST_CASE("theory gives a finite value or says why there is none") {
  const Scenario idle =
      test::single_server().set("system.clusters=[1000000]").set("bags.tasks={min=1,max=8}");
  for (const Row& row : Study(idle).solve().rows)
    CHECK((row.value ? std::isfinite(*row.value) : row.status == Status::unsupported));
}

TEST_CASE("a speed cap that would pass the limit on changes of speed is refused at once") {
  const Scenario crawling = Scenario::parse(R"(model = "mapping"
etc = { lengths = [1], speeds = [1] }
machines = { variation = { dist = "uniform", min = 1, max = 2 }, period = 1 }
scheduler = { policy = "rr-shared", max_speed = 1e-9 })");
  CHECK_THROWS_WITH(Study(crawling), test::contains("changes of speed"));
}

TEST_CASE("no model measures with a clock that is too coarse for its service times") {
  const Scenario nodes = Scenario::parse(R"(model = "balance"
nodes = { count = 2, service = { dist = "exponential", mean = 1 } }
run = { replications = 2, length = 1000, warmup = 0 })");
  for (Scenario scenario : {two_providers(), nodes}) {
    const Row row = Study(scenario.set("arrivals.rate=1e-15")).simulate().rows.at(0);
    CHECK(row.status == Status::unsupported);
    CHECK_THAT(row.note, test::contains("too coarse"));
  }
}

}  // namespace
}  // namespace gangq::study
