#include "gangq/validation/compare.hpp"

#include "validation/fakes.hpp"

namespace gangq::test {
namespace {

Comparison held_against(const Trial& simulation, Kind kind, double value, const std::string& metric = "rt") {
  const std::vector<Row> theory{{metric, kind, "theory", value}};
  const Settings settings;
  const validation::Evidence evidence{{}, theory, simulation, settings};
  const std::vector<Comparison> comparisons = validation::compare({&evidence, 1});
  REQUIRE(comparisons.size() == 1);
  return comparisons.front();
}

/// A precise `rt` of 10, and `extra`.
Trial with_metric(const std::function<Tally(Noise&)>& extra, std::uint64_t seed = 1) {
  const FakeRun run = [&](const RunRequest& request) {
    Noise noise(request);
    return Replication{.tallies = {{"rt", 10 + 0.1 * noise.normal()}, extra(noise)}};
  };
  return trial(run, {.seed = seed, .replications = 20}, kTerminating);
}

}  // namespace

TEST_CASE("the harness can fail") {
  const Trial simulation = trial(settling(1000, 400));
  CHECK(held_against(simulation, Kind::exact, 100).outcome == Outcome::pass);
  CHECK(held_against(simulation, Kind::exact, 110).outcome == Outcome::fail);
  CHECK(held_against(simulation, Kind::exact, 90).outcome == Outcome::fail);
  CHECK(held_against(simulation, Kind::approximation, 110).outcome == Outcome::pass);
  CHECK(held_against(simulation, Kind::approximation, 140).outcome == Outcome::fail);
  CHECK(held_against(simulation, Kind::approximation, 60).outcome == Outcome::fail);
  CHECK(held_against(simulation, Kind::upper_bound, 200).outcome == Outcome::pass);
  CHECK(held_against(simulation, Kind::upper_bound, 90).outcome == Outcome::fail);
  CHECK(held_against(simulation, Kind::lower_bound, 100).outcome == Outcome::pass);
  CHECK(held_against(simulation, Kind::lower_bound, 110).outcome == Outcome::fail);

  const Comparison edge =
      held_against(simulation, Kind::approximation, 1.25 * simulation.main().value.value_or(0));
  CHECK(edge.outcome == Outcome::inconclusive);
  CHECK(edge.error.value_or(0) == Approx(0.25));
  CHECK(edge.low < 0.25);
  CHECK(edge.high > 0.25);
}

TEST_CASE("weak evidence is inconclusive, whatever the theory says") {
  const Kind kind = GENERATE(Kind::exact, Kind::upper_bound, Kind::approximation);
  for (const Trial& weak : {trial(settling(1000), {.warmup = 0, .replications = 3, .length = 100}),
                            trial(normal_runs(100, 30), {.replications = 5}, kTerminating),
                            trial(normal_runs(100, 1), {.replications = 1}, kTerminating),
                            trial(endless([](const RunRequest&, double n) { return n; }))}) {
    CHECK(held_against(weak, kind, 100).outcome == Outcome::inconclusive);
    CHECK(held_against(weak, kind, 1).outcome == Outcome::inconclusive);
  }
}

TEST_CASE("a deterministic value must equal an exact one up to rounding") {
  const Trial once =
      trial(normal_runs(0.1 + 0.2, 0), {}, {.horizon = kTerminating.horizon, .deterministic = true});
  CHECK(held_against(once, Kind::exact, 0.3).outcome == Outcome::pass);
  CHECK(held_against(once, Kind::upper_bound, 0.3).outcome == Outcome::pass);
  CHECK(held_against(once, Kind::exact, 0.30001).outcome == Outcome::fail);
}

TEST_CASE("a metric that was always zero refutes only a large value") {
  const bool events = GENERATE(false, true);
  const Trial none = with_metric([=](Noise&) { return Tally{"x", 0, 10'000, events}; });
  CHECK(held_against(none, Kind::exact, 0, "x").outcome == Outcome::pass);
  CHECK(held_against(none, Kind::exact, 1e-6, "x").outcome == Outcome::inconclusive);
  CHECK(held_against(none, Kind::approximation, 1e-6, "x").outcome == Outcome::inconclusive);
  CHECK(held_against(none, Kind::upper_bound, 0.01, "x").outcome == Outcome::pass);
  CHECK(held_against(none, Kind::exact, 0.9, "x").outcome == Outcome::fail);
  CHECK(held_against(none, Kind::approximation, 0.9, "x").outcome == Outcome::fail);
}

TEST_CASE("events that were seen break a bound far below them") {
  const Trial some =
      with_metric([](Noise& noise) { return Tally{"x", std::floor(4 * noise.unit()), 10'000, true}; });
  CHECK(held_against(some, Kind::upper_bound, 1e-6, "x").outcome == Outcome::fail);
  CHECK(held_against(some, Kind::exact, 0, "x").outcome == Outcome::fail);
  CHECK(held_against(some, Kind::exact, 1.5e-4, "x").outcome == Outcome::inconclusive);
}

TEST_CASE("a correct solver rarely fails a whole study, even on a very skewed metric") {
  // Most runs see nothing of it, and the mean of the others is 1/2.
  const auto skewed = [](Noise& noise) {
    return Tally{"x", noise.unit() < 0.2 ? -noise.unit() * std::log1p(-noise.unit()) : 0};
  };
  const std::vector<Row> theory{{"rt", Kind::exact, "theory", 10}, {"x", Kind::exact, "theory", 0.1}};
  const Settings settings;
  int failed_studies = 0;
  for (std::uint64_t study = 0; study < 50; ++study) {
    std::vector<Trial> points;
    points.reserve(10);
    for (std::uint64_t point = 0; point < 10; ++point)
      points.push_back(with_metric(skewed, 10 * study + point));
    std::vector<validation::Evidence> evidence;
    evidence.reserve(points.size());
    for (const Trial& point : points) evidence.push_back({{}, theory, point, settings});
    failed_studies +=
        std::ranges::count(validation::compare(evidence), Outcome::fail, &Comparison::outcome) > 0;
  }
  CHECK(failed_studies <= 2);
}

}  // namespace gangq::test
