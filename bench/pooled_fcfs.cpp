// The error of `rt` under pooled FCFS, against precise simulations of random systems. It prints the table of
// docs/methods/gang-pooled.md, and each point that misses by more than 5% to standard error.
//
//   bench_pooled_fcfs FILE [SEED [SYSTEMS]]
//
// The simulated values are kept in FILE, and simulated again only where it is missing.
#include <ctime>
#include <filesystem>
#include <fstream>

#include "pooled/truth.hpp"
#include "program.hpp"

namespace gangq::bench {
namespace {

constexpr double kTarget = 0.05;

std::vector<std::string> sets_of(const PooledRun& run, const gang::System& system) {
  std::vector<std::string> sets{"all", fmt::format("load {:.0f}%", 100 * run.load)};
  if (2 * system.bags().tasks().max() >= std::ranges::min(system.clusters))
    sets.emplace_back("gangs of half a cluster or more");
  if (!gang::solvers::has_fixed_split(system)) sets.emplace_back("least-loaded routing");
  if (system.priority.rate > 0) sets.emplace_back("priority jobs");
  if (!system.bags().is_poisson()) sets.emplace_back("not Poisson");
  return sets;
}

void print_line(const std::string& set, std::vector<double> errors) {
  std::ranges::sort(errors);
  fmt::print("| {} | {} | {:.1f}% | {:.1f}% | {:.1f}% | {} |\n", set, errors.size(),
             100 * errors[errors.size() / 2], 100 * errors[(9 * errors.size() - 1) / 10], 100 * errors.back(),
             std::ranges::upper_bound(errors, kTarget) - errors.begin());
}

int run(const Words& words) {
  if (words.empty()) throw std::invalid_argument("usage: bench_pooled_fcfs FILE [SEED [SYSTEMS]]");
  if (!std::filesystem::exists(words[0])) {
    std::ofstream out(words[0]);
    for (const std::string& scenario : pooled_scenarios(words.size() > 1 ? std::stoul(words[1]) : 202,
                                                        words.size() > 2 ? std::stoul(words[2]) : 100))
      measure({scenario, "fcfs"}, {0.5, 0.75, 0.9}, {0.012, 6e7}, out);
  }
  std::map<std::string, std::vector<double>> errors;
  std::vector<double> half_widths;
  double slowest = 0;
  for (const PooledRun& point : read_runs(words[0])) {
    if (point.rate == 0 || point.values.empty()) continue;
    const gang::System system = point.system();
    const std::clock_t start = std::clock();
    gang::solvers::check(system);
    const std::vector<Row> rows = gang::solvers::solve(system, {});
    slowest = std::max(slowest, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    const Row* rt = find_row(rows, "rt", false);
    const double error = rt != nullptr ? *rt->value / point.values.at("rt") - 1 : HUGE_VAL;
    for (const std::string& set : sets_of(point, system)) errors[set].push_back(std::abs(error));
    half_widths.push_back(point.values.at("error"));
    if (std::abs(error) > kTarget)
      fmt::print(stderr, "{:+.1f}% at load {} and rate {}:\n{}\n", 100 * error, point.load, point.rate,
                 point.scenario);
  }
  if (errors.empty()) throw std::invalid_argument(words[0] + " holds no runs");
  fmt::print(
      "| points | number | median | 9 in 10 | worst | within 5% |\n| --- | --- | --- | --- | --- | --- |\n");
  for (const auto& [set, of_set] : errors) print_line(set, of_set);
  print_line("half-width of the simulated `rt`", half_widths);
  fmt::print("\ncheck and solve: at most {:.0f} ms\n", 1000 * slowest);
  return 0;
}

}  // namespace
}  // namespace gangq::bench

int main(int argc, char** argv) { return gangq::bench::run_program(gangq::bench::run, argc, argv); }
