#include "gangq/solvers/gang/fit/fit.hpp"

#include <vector>

#include "support/test.hpp"

namespace gangq::gang::solvers {
namespace {

TEST_CASE("a fitted class keeps its smallest and largest size, however rare") {
  std::vector<TraceJob> jobs;
  for (int tasks = 33; tasks <= 64; ++tasks) {
    for (int copy = 0; copy < (tasks == 33 || tasks == 64 ? 1 : 5); ++copy)
      jobs.push_back(
          {.arrival = 10.0 * static_cast<double>(jobs.size()), .runtime = 5, .estimate = 5, .tasks = tasks});
  }
  const FittedWorkload fitted = fit_workload(jobs, std::nullopt);
  REQUIRE(fitted.classes.size() == 1);
  const auto& sizes = fitted.classes[0].sizes;
  CHECK(sizes.size() == 12);
  CHECK(sizes.begin()->first == 33);
  CHECK(sizes.rbegin()->first == 64);
}

}  // namespace
}  // namespace gangq::gang::solvers
