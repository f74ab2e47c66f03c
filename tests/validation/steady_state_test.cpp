#include "gangq/models/control.hpp"
#include "validation/fakes.hpp"

namespace gangq::test {
namespace {

/// Stays at 5 from empty. A congested start comes down to `congested` with the time constant `drain`.
FakeRun two_starts(double congested, double drain) {
  return endless([=](const RunRequest& request, double n) {
    return request.preload == 0 ? 5 : congested + static_cast<double>(request.preload) * std::exp(-n / drain);
  });
}

}  // namespace

TEST_CASE("the warm-up outlasts a long transient") {
  const double transient = GENERATE(10.0, 5000.0, 150'000.0);
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const Trial result = trial(settling(transient, 100), {.seed = seed});
    REQUIRE(result.main().status == Status::ok);
    REQUIRE(static_cast<double>(result.requests.front().warmup) > 3 * transient);
    REQUIRE(result.arrivals <= RunSettings().budget);
    covered += covers(result.main(), 100) ? 1 : 0;
  }
  CHECK(covered >= 16);
}

TEST_CASE("a change that comes after the pilot's end is caught in the measured runs") {
  const Trial result = trial(endless([](const RunRequest&, double n) { return n < 7000 ? 80 : 100; }, 1));
  REQUIRE(result.made.front().warmup + result.made.front().length < 7000);
  CHECK(result.main().status == Status::ok);
  CHECK(result.main().value.value_or(0) == Approx(100).margin(1));
}

TEST_CASE("the diagnostics show the cut and the interval") {
  const Trial result = trial(settling(5000));
  REQUIRE(result.curves.size() == 2);
  const Curve& warmup = result.curves[0];
  CHECK(warmup.figure == "warmup");
  CHECK(warmup.mark == static_cast<double>(result.requests.front().warmup));
  CHECK(warmup.y.front() < 20);
  CHECK(warmup.y.back() > 80);
  CHECK(result.curves[1].figure == "interval");
  CHECK(result.curves[1].high.back() == result.main().high);
}

TEST_CASE("a growing backlog has no value, and stops early") {
  const auto [slope, most] = GENERATE(std::pair{0.1, 2e6}, std::pair{0.001, 3e7});
  const Trial result = trial(endless([slope = slope](const RunRequest&, double n) { return slope * n; }));
  CHECK(result.main().status == Status::unstable);
  CHECK_FALSE(result.main().value);
  CHECK(static_cast<double>(result.arrivals) < most);
}

TEST_CASE("a backlog that grows ever more slowly is never ok") {
  const auto root = [](const RunRequest&, double n) { return std::sqrt(n); };
  const auto logarithm = [](const RunRequest&, double n) { return 10 * std::log(n); };
  for (const FakeRun& growing : {endless(root, 100), endless(logarithm)}) {
    const Trial result = trial(growing);
    CHECK(result.main().status == Status::not_converged);
    CHECK_FALSE(result.main().high);
    CHECK(result.arrivals <= RunSettings().budget);
  }
}

TEST_CASE("one run's spike is not overload") {
  const auto spike = [](const RunRequest& request, double n) {
    return request.replication == 3 && n > 9000 && n < 9200 ? 50'000.0 : 1000.0;
  };
  CHECK(trial(endless(spike), {.warmup = 1000, .replications = 8, .length = 10'000}).main().value > 1000);
}

TEST_CASE("a large system may settle at a backlog that would be overload in a small one") {
  const FakeRun settles =
      endless([](const RunRequest&, double n) { return -60'000 * std::expm1(-n / 200'000); });
  const RunSettings runs{.warmup = 4'000'000, .replications = 8, .length = 4'000'000};
  CHECK(trial(settles, runs, {.scale = 1000}).main().value == Approx(60'000).epsilon(0.05));
  CHECK(trial(settles, runs).main().status == Status::unstable);
}

TEST_CASE("a second regime is never ok, and congestion that drains is no second regime") {
  const Simulation::Traits traits{.congested_backlog = 500};
  const RunSettings settings = GENERATE(RunSettings{}, RunSettings{.replications = 10, .length = 50'000},
                                        RunSettings{.warmup = 5000, .replications = 10, .length = 50'000});
  const Row lasting = trial(two_starts(40, 1000), settings, traits).main();
  CHECK(lasting.status == Status::not_converged);
  CHECK_THAT(lasting.note, contains("two regimes"));
  CHECK_FALSE(lasting.high);
  CHECK(trial(two_starts(5, 8000), settings, traits).main().status == Status::ok);
}

TEST_CASE("runs that stay apart are not ok, even where the traits give no warning") {
  const FakeRun apart =
      endless([](const RunRequest& request, double) { return 100 + 100 * (request.replication % 2); });
  CHECK(trial(apart).main().status == Status::not_converged);
}

TEST_CASE("whatever is set of warm-up, replications and length is obeyed") {
  const int set = GENERATE(range(0, 8));
  RunSettings settings;
  if ((set & 1) != 0) settings.warmup = 20'000;
  if ((set & 2) != 0) settings.replications = 6;
  if ((set & 4) != 0) settings.length = 200'000;
  const Trial result = trial(settling(1000, 200), settings);
  const RunRequest& first = result.requests.front();
  CHECK(first.warmup == settings.warmup.value_or(first.warmup));
  CHECK(first.length == settings.length.value_or(first.length));
  CHECK(std::ssize(result.requests) == settings.replications.value_or(std::ssize(result.requests)));
  CHECK(result.main().status == Status::ok);
  CHECK(result.main().high <= 1.05 * result.main().value.value_or(0));
  if (set == 7) CHECK(result.made.size() == 6);
}

TEST_CASE("a fixed run that has not settled is transient") {
  // The study's own protocol: no warm-up, where the transient takes an eighth of the run.
  const Row biased = trial(settling(6000, 150), {.warmup = 0, .replications = 10, .length = 48'000}).main();
  CHECK(biased.status == Status::transient);
  CHECK(biased.value < 92);
  CHECK(trial(settling(5, 150), {.warmup = 0, .replications = 10, .length = 48'000}).main().status ==
        Status::ok);
  CHECK(trial(settling(6000, 150), {.replications = 3, .length = 100}).main().status == Status::transient);
  CHECK(trial(settling(60'000, 150), {.warmup = 0, .replications = 1, .length = 48'000}).main().status ==
        Status::transient);
  CHECK(trial(settling(6000, 150), {.warmup = 0}).main().status == Status::transient);
}

TEST_CASE("one steady run has a value and no interval") {
  const Row row = trial(settling(1000), {.replications = 1}).main();
  CHECK(row.status == Status::ok);
  CHECK(row.value.value_or(0) == Approx(100).margin(3));
  CHECK_FALSE(row.high);
}

TEST_CASE("no budget is overspent, and a short one is never ok") {
  const std::int64_t budget = GENERATE(20, 1000, 50'000, 400'000, 2'000'000);
  const Trial result = trial(settling(1000, 4000), {.budget = budget});
  CHECK(result.main().status == Status::not_converged);
  CHECK_THAT(result.main().note, contains("run.budget"));
  CHECK(result.arrivals <= budget);
}

TEST_CASE("a control variate saves a point whose budget is short, unless its mean is not 0") {
  const auto controlled = [](double offset) -> FakeRun {
    return [=](const RunRequest& request) {
      Replication run = settling(10, 1000)(request);
      const double luck = run.tallies[0].sum / run.tallies[0].weight - 100;
      run.tallies.push_back({kControlTally, luck + offset + 3 * std::sin(request.replication)});
      return run;
    };
  };
  const RunSettings settings{.precision = 0.02, .budget = 4'000'000};
  const Row saved = trial(controlled(0), settings).main();
  CHECK(saved.status == Status::ok);
  CHECK(covers(saved, 100));
  CHECK_THAT(saved.note, contains("control variate"));
  CHECK(trial(controlled(50), settings).main().status == Status::not_converged);
}

TEST_CASE("a constant metric is ok, even at 0") {
  const double level = GENERATE(0.0, 0.1);
  const Row row = trial(endless([=](const RunRequest&, double) { return level; }, 0)).main();
  CHECK(row.status == Status::ok);
  CHECK(row.low.value_or(-1) == Approx(level));
  CHECK(row.high.value_or(-1) == Approx(level));
}

TEST_CASE("an infinite variance leaves a mean without an interval") {
  const Row row = trial(settling(100), {}, {.infinite_variance = "restarts repeat long jobs"}).main();
  CHECK(row.status == Status::not_converged);
  CHECK_FALSE(row.high);
  CHECK_THAT(row.note, contains("restarts repeat long jobs"));
}

}  // namespace gangq::test
