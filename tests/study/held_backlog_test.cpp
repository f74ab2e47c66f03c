#include <numeric>

#include <fmt/format.h>

#include "support/systems.hpp"
#include "support/test.hpp"

namespace gangq::study {
namespace {

std::vector<Row> sustained_rates(const Scenario& scenario) {
  std::vector<Row> rows = Study(scenario).measure().rows;
  std::erase_if(rows, [](const Row& row) { return !row.metric.starts_with("sustained_rate"); });
  REQUIRE_FALSE(rows.empty());
  return rows;
}

TEST_CASE("alike clusters are held together") {
  // Each small cluster runs one gang at a time and gets a sixth of the bags; the large one has room to spare.
  const Row longest =
      sustained_rates(test::single_server().set("system.clusters=[3,3,12]").set("bags.tasks=2")).back();
  CHECK(longest.value.value_or(0) == Approx(6).epsilon(0.01));
  CHECK_THAT(longest.note, test::contains("the clusters of 3 processors"));
}

TEST_CASE("a held backlog does not read above the exact limit where two clusters nearly tie", "[long]") {
  // Eight processors sustain 5.0928 gangs of one or two tasks, and get a quarter of them.
  for (const Row& row :
       sustained_rates(test::single_server().set("system.clusters=[8,24]").set("bags.tasks={min=1,max=2}"))) {
    CAPTURE(row.metric);
    CHECK(row.value.value_or(0) == Approx(4 * 5.0928).epsilon(0.01));
    CHECK(row.note == "cluster 1 held alone");
  }
}

TEST_CASE("too many unlike clusters are not held at a backlog") {
  std::vector<int> clusters(17);
  std::ranges::iota(clusters, 1);
  const Row row = sustained_rates(test::single_server().set(
                                      fmt::format("system.clusters=[{}]", fmt::join(clusters, ","))))
                      .front();
  CHECK(row.status == Status::unsupported);
  CHECK_THAT(row.note, test::contains("at most 16 unlike clusters"));
}

}  // namespace
}  // namespace gangq::study
