// The error of the pooled approximations, against precise simulations of random systems. It prints the tables
// of docs/methods/gang-pooled.md, and each FCFS point whose `rt` misses by more than 5% to standard error.
//
//   bench_pooled fcfs|others FILE [SEED [SYSTEMS]]
//
// The simulated values are kept in FILE, and simulated again only where it is missing.
#include <ctime>
#include <filesystem>
#include <fstream>

#include "gangq/solvers/gang/groundwork.hpp"
#include "pooled/truth.hpp"
#include "program.hpp"

namespace gangq::bench {
namespace {

/// The absolute errors on each line of the table.
using Errors = std::map<std::string, std::vector<double>>;

void simulate_all(const Words& words) {
  const bool fcfs = words[0] == "fcfs";
  const std::size_t systems = words.size() > 3 ? std::stoul(words[3]) : fcfs ? 100 : 32;
  const std::vector<std::string> scenarios =
      pooled_scenarios(words.size() > 2 ? std::stoul(words[2]) : 202, systems);
  std::ofstream out(words[1]);
  for (const std::string& scenario : scenarios) {
    if (fcfs) {
      measure({scenario, "fcfs"}, {0.5, 0.75, 0.9}, {0.012, 6e7}, out);
      continue;
    }
    for (const char* policy : {"afcfs", "lgfs", "easy", "server-filling"})
      measure({scenario, policy}, {0.5, 0.75, 0.9}, {0.02, 3e6}, out);
  }
}

std::vector<std::string> fcfs_sets(const PooledRun& point, const gang::System& system) {
  std::vector<std::string> sets{fmt::format("load {:.0f}%", 100 * point.load)};
  if (2 * system.bags().tasks().max() >= std::ranges::min(system.clusters))
    sets.emplace_back("gangs of half a cluster or more");
  if (!gang::solvers::has_fixed_split(system)) sets.emplace_back("least-loaded routing");
  if (system.priority.rate > 0) sets.emplace_back("priority jobs");
  if (!system.bags().is_poisson()) sets.emplace_back("arrivals not Poisson");
  return sets;
}

void compare(const PooledRun& point, const std::vector<Row>& rows, Errors& errors) {
  constexpr double kLeastWait = 0.05;  // The relative error of a wait that is almost zero says little.
  const auto error_of = [&](const std::string& metric) {
    const Row* row = find_row(rows, metric, false);
    return row != nullptr ? *row->value / point.values.at(metric) - 1 : HUGE_VAL;
  };
  const std::string policy = "`" + point.policy + "`: ";
  errors["half-width of the simulated rt"].push_back(point.values.at("error"));
  errors[policy + "rt"].push_back(std::abs(error_of("rt")));
  for (const auto& [metric, value] : point.values) {
    if (metric.starts_with("wait") && point.values.at("wait") > kLeastWait && value > 0)
      errors[policy + (metric == "wait" ? "wait" : "wait by size")].push_back(std::abs(error_of(metric)));
  }
  if (point.policy != "fcfs") return;
  for (const std::string& set : fcfs_sets(point, point.system()))
    errors[fmt::format("{}rt, {}", policy, set)].push_back(std::abs(error_of("rt")));
  if (std::abs(error_of("rt")) > 0.05) {
    fmt::print(stderr, "{:+.1f}% at load {} and rate {}:\n{}\n", 100 * error_of("rt"), point.load, point.rate,
               point.scenario);
  }
}

void print_table(Errors& errors) {
  fmt::print("| quantity | number | median | 9 in 10 | worst | within 5% | within 25% |\n");
  fmt::print("| --- | --- | --- | --- | --- | --- | --- |\n");
  for (auto& [line, sorted] : errors) {
    std::ranges::sort(sorted);
    const auto within = [&all = sorted](double bound) {
      return 100.0 * (std::ranges::upper_bound(all, bound) - all.begin()) / all.size();
    };
    fmt::print("| {} | {} | {:.1f}% | {:.1f}% | {:.0f}% | {:.0f}% | {:.0f}% |\n", line, sorted.size(),
               100 * sorted[sorted.size() / 2], 100 * sorted[(9 * sorted.size() - 1) / 10],
               100 * sorted.back(), within(0.05), within(0.25));
  }
}

int run(const Words& words) {
  if (words.size() < 2 || (words[0] != "fcfs" && words[0] != "others"))
    throw std::invalid_argument("usage: bench_pooled fcfs|others FILE [SEED [SYSTEMS]]");
  if (!std::filesystem::exists(words[1])) simulate_all(words);
  Errors errors;
  double slowest = 0;
  int overloaded = 0;
  for (const PooledRun& point : read_runs(words[1])) {
    if (point.values.empty()) ++overloaded;
    if (point.rate == 0 || point.values.empty()) continue;
    const gang::System system = point.system();
    const std::clock_t start = std::clock();
    const gang::solvers::Groundwork groundwork(system);
    gang::solvers::check(groundwork);
    const std::vector<Row> rows = gang::solvers::solve(groundwork, {});
    slowest = std::max(slowest, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    compare(point, rows, errors);
  }
  print_table(errors);
  fmt::print("\ncheck and solve: at most {:.0f} ms\noverloaded in simulation: {}\n", 1000 * slowest,
             overloaded);
  return 0;
}

}  // namespace
}  // namespace gangq::bench

int main(int argc, char** argv) { return gangq::bench::run_program(gangq::bench::run, argc, argv); }
