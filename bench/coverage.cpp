// How often the default 95% intervals hold the exact value, and what the default run of the study costs.
//
//     bench_coverage [SEEDS [CASE]]
//
// SEEDS defaults to 1000. CASE picks the cases whose name contains it; the timing is called "study".
// Run it from the root of the repository.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "gangq/study/study.hpp"
#include "timing.hpp"

namespace gangq::bench {
namespace {

constexpr double kLeastCoverage = 0.93;
constexpr double kMostCoverage = 0.98;
constexpr int kSeedsPerReport = 100;

struct Truth {
  std::string metric;
  double value;
};

struct CoverageCase {
  std::string name;
  std::vector<std::string> settings;
  std::vector<Truth> truths;
};

constexpr std::string_view kOneProcessor = R"(
model = "gang"
system.clusters = [1]
bags = { rate = 0.5, tasks = 1, service = { dist = "exponential", mean = 1 } }
)";

/// Its response time is exponential.
CoverageCase mm1(double load) {
  const double mean = 1 / (1 - load);
  return {
      fmt::format("M/M/1 at load {}", load),
      {fmt::format("bags.rate={}", load)},
      {{"rt", mean}, {"wait", mean - 1}, {"rt.p95", mean * std::log(20)}, {"rt.p99", mean * std::log(100)}}};
}

CoverageCase mmc(int servers, double load) {
  const double rate = servers * load;
  double blocking = 1;  // Erlang B, by its recursion.
  for (int count = 1; count <= servers; ++count) blocking = rate * blocking / (count + rate * blocking);
  const double wait = blocking / (1 - load * (1 - blocking)) / (servers - rate);
  return {fmt::format("M/M/{} at load {}", servers, load),
          {fmt::format("system.clusters=[{}]", servers), fmt::format("bags.rate={}", rate)},
          {{"rt", 1 + wait}, {"wait", wait}}};
}

/// By the Pollaczek-Khinchine formula.
CoverageCase mg1(std::string_view distribution, double cv, double load) {
  const double wait = load * (1 + cv * cv) / (2 * (1 - load));
  return {fmt::format("M/G/1, {} with cv {}, at load {}", distribution, cv, load),
          {fmt::format("bags.rate={}", load),
           fmt::format("bags.service={{dist=\"{}\",mean=1,cv={}}}", distribution, cv)},
          {{"rt", 1 + wait}, {"wait", wait}}};
}

std::vector<CoverageCase> coverage_cases() {
  // The mean response time of gangs of 1 or 2 tasks on 2 processors is that of their Markov chain.
  const CoverageCase gangs{"two-processor gang chain at rate 0.8",
                           {"system.clusters=[2]", "bags.rate=0.8", "bags.tasks={min=1,max=2}"},
                           {{"rt", 3.153377}}};
  return {gangs, mmc(8, 0.9), mg1("hyperexponential", 3, 0.7), mm1(0.5), mm1(0.9), mm1(0.97)};
}

/// Totals over the seeds so far. A seed with no `ok` interval is a miss.
struct Score {
  Truth truth;
  double covered = 0;
  double half_width = 0;
  double bias = 0;

  void add(const Row& row) {
    if (row.metric != truth.metric || row.status != Status::ok || !row.low || !row.high || !row.value) return;
    covered += *row.low <= truth.value && truth.value <= *row.high ? 1 : 0;
    half_width += (*row.high - *row.low) / 2 / truth.value;
    bias += *row.value / truth.value - 1;
  }
};

void print(std::FILE* file, const std::string& name, const std::vector<Score>& scores, int seeds,
           double seconds) {
  for (const Score& score : scores) {
    fmt::print(file, "{:<48} {:<7} {:>5} {:>7.1f}% {:>9.1f}% {:>+6.2f}% {:>10.2f}\n", name,
               score.truth.metric, seeds, 100 * score.covered / seeds, 100 * score.half_width / seeds,
               100 * score.bias / seeds, seconds / seeds);
  }
  std::fflush(file);
}

/// Prints a line for each metric, and returns whether all are in range. Progress goes to standard error.
bool measure_coverage(const CoverageCase& system, int seeds) {
  Scenario scenario = Scenario::parse(kOneProcessor);
  for (const std::string& setting : system.settings) scenario.set(setting);
  std::vector<Score> scores;
  scores.reserve(system.truths.size());
  for (const Truth& truth : system.truths) scores.push_back({truth});
  double seconds = 0;
  for (int done = 0; done < seeds;) {
    const int last = std::min(seeds, done + kSeedsPerReport);
    scenario.sweep(fmt::format("run.seed={}:{}:1", done + 1, last));
    seconds += cpu_seconds([&] {
      for (const Row& row : study::Study(scenario).simulate().rows) {
        for (Score& score : scores) score.add(row);
      }
    });
    done = last;
    print(done < seeds ? stderr : stdout, system.name, scores, done, seconds);
  }
  return std::ranges::all_of(scores, [&](const Score& score) {
    return score.covered >= kLeastCoverage * seeds && score.covered <= kMostCoverage * seeds;
  });
}

bool time_study() {
  Results results;
  const study::Study study(Scenario::load("examples/bag-of-gangs.toml"));
  const double seconds = cpu_seconds([&] { results = study.simulate(); });
  const std::size_t settled = std::ranges::count_if(
      results.rows, [](const Row& row) { return row.metric == "rt" && row.status == Status::ok; });
  const std::size_t points = study.scenario().points().size();
  fmt::print("study: {} of {} points ok in {:.1f} CPU seconds\n", settled, points, seconds);
  return settled == points;
}

bool run(int seeds, std::string_view wanted) {
  fmt::print("{:<48} {:<7} {:>5} {:>8} {:>10} {:>7} {:>10}\n", "system", "metric", "seeds", "coverage",
             "half-width", "bias", "CPU s/seed");
  bool fine = true;
  for (const CoverageCase& system : coverage_cases()) {
    if (system.name.contains(wanted)) fine = measure_coverage(system, seeds) && fine;
  }
  return (!wanted.empty() && wanted != "study") ? fine : time_study() && fine;
}

}  // namespace
}  // namespace gangq::bench

int main(int count, char** arguments) try {
  return gangq::bench::run(count > 1 ? std::stoi(arguments[1]) : 1000, count > 2 ? arguments[2] : "") ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
