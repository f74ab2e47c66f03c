// Fits the constants of solvers/gang/pooled/constants.hpp to simulated systems.
//
//   bench_fit_pooled FILE [SEED [SYSTEMS]]
//
// The simulated values are kept in FILE, and simulated again only where it is missing.
#include <filesystem>
#include <fstream>
#include <memory>

#include <gsl/gsl_errno.h>
#include <gsl/gsl_multifit_nlinear.h>

#include "gangq/solvers/gang/pooled/approximation.hpp"
#include "gangq/solvers/gang/stability/limits.hpp"
#include "pooled/truth.hpp"

namespace {

using namespace gangq;
using gang::solvers::pooled::Constants;

struct Observation {
  bench::PooledRun run;
  gang::System system;
  gang::solvers::pooled::Throughputs exact;
};

/// Constants that are fitted together, to the runs that they matter for.
struct Stage {
  std::function<bool(const bench::PooledRun&)> takes;
  std::vector<std::pair<std::string, double*>> free;
};

/// Errors as logarithms: of `rt` first, then with less weight of the waits, where they matter beside service.
/// A saturated rate weighs ten times as much, as it does in `rt` at a load of 0.9.
std::vector<double> errors_of(const Observation& seen, const Constants& constants) {
  const std::map<std::string, double>& values = seen.run.values;
  if (seen.run.rate == 0) {
    const std::vector<gang::solvers::Stream> streams = gang::solvers::split(seen.system);
    const double limit =
        gang::solvers::pooled::Cluster(seen.system, streams[0], std::nullopt, constants).limit();
    return {10 * std::log(limit / seen.system.bags().gangs.mean() / values.at("sustained_rate"))};
  }
  const auto rows =
      gang::solvers::pooled::Approximation(seen.system, seen.exact, constants).rows(seen.run.rate, {});
  const auto error = [&](const std::string& metric, double floor) {
    const Row* row = find_row(rows, metric, false);
    return row == nullptr ? 1 : std::log((*row->value + floor) / (values.at(metric) + floor));
  };
  std::vector<double> errors{error("rt", 0)};
  const double floor = (values.at("rt") - values.at("wait")) / 50;
  const auto sizes =
      std::ranges::count_if(values, [](const auto& entry) { return entry.first.starts_with("wait.size"); });
  for (const auto& [metric, value] : values) {
    if (metric == "wait") errors.push_back(error(metric, floor) / 2);
    if (metric.starts_with("wait.size")) errors.push_back(error(metric, floor) / (2 * std::sqrt(sizes)));
  }
  return errors;
}

/// Least squares on errors that are pressed towards their square root past 5%, so that no outlier rules.
void fit(const Stage& stage, const std::vector<Observation>& all, Constants& constants) {
  std::function<std::vector<double>(const gsl_vector*)> residuals = [&](const gsl_vector* x) {
    for (std::size_t i = 0; i < stage.free.size(); ++i) *stage.free[i].second = gsl_vector_get(x, i);
    std::vector<double> pressed;
    for (const Observation& seen : all) {
      if (!stage.takes(seen.run)) continue;
      for (const double e : errors_of(seen, constants))
        pressed.push_back(e / std::sqrt(std::hypot(e, 0.05) + 0.05));
    }
    return pressed;
  };
  std::vector<double> start;
  start.reserve(stage.free.size());
  for (const auto& [name, value] : stage.free) start.push_back(*value);
  const gsl_vector_view x = gsl_vector_view_array(start.data(), start.size());
  gsl_multifit_nlinear_fdf problem{.f =
                                       [](const gsl_vector* at, void* function, gsl_vector* out) {
                                         const auto values =
                                             (*static_cast<decltype(residuals)*>(function))(at);
                                         for (std::size_t i = 0; i < values.size(); ++i)
                                           gsl_vector_set(out, i, values[i]);
                                         return int{GSL_SUCCESS};
                                       },
                                   .n = residuals(&x.vector).size(),
                                   .p = start.size(),
                                   .params = &residuals};
  gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
  method.h_df = 0.02;
  const std::unique_ptr<gsl_multifit_nlinear_workspace, decltype(&gsl_multifit_nlinear_free)> work(
      gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &method, problem.n, problem.p),
      gsl_multifit_nlinear_free);
  gsl_multifit_nlinear_init(&x.vector, &problem, work.get());
  int reason = 0;
  gsl_multifit_nlinear_driver(6, 0.02, 0, 0, nullptr, nullptr, &reason, work.get());
  residuals(gsl_multifit_nlinear_position(work.get()));
  for (const auto& [name, value] : stage.free) fmt::print("{} = {:.2f}\n", name, *value);
}

bool shares(const bench::PooledRun& run) { return run.scenario.contains("least-loaded"); }

std::vector<Stage> stages_of(Constants& c) {
  using Run = bench::PooledRun;
  return {
      {[](const Run& run) { return !shares(run) && run.policy == "server-filling"; },
       {{"prefix_excess", &c.prefix_excess}}},
      {[](const Run& run) { return !shares(run) && run.policy != "fcfs" && run.policy != "server-filling"; },
       {{"waste_decay", &c.waste_decay},
        {"pairing", &c.pairing},
        {"room_tail", &c.room_tail},
        {"scatter", &c.scatter},
        {"afcfs.settling", &c.afcfs.settling},
        {"afcfs.blocking", &c.afcfs.blocking},
        {"afcfs.tilt", &c.afcfs.tilt},
        {"lgfs.settling", &c.lgfs.settling},
        {"lgfs.blocking", &c.lgfs.blocking},
        {"lgfs.tilt", &c.lgfs.tilt},
        {"easy.settling", &c.easy.settling},
        {"easy.blocking", &c.easy.blocking},
        {"easy.tilt", &c.easy.tilt}}},
      {shares, {{"imbalance", &c.imbalance}}}};
}

/// FCFS has no constant of its own, so it is simulated only for that of the routing.
void simulate_all(std::uint32_t seed, std::size_t systems, std::ostream& out) {
  for (const std::string& scenario : bench::pooled_scenarios(seed, systems)) {
    for (const std::string policy : {"fcfs", "afcfs", "lgfs", "easy", "server-filling"}) {
      const bench::PooledRun run{scenario, policy};
      if (policy != "fcfs" || shares(run)) bench::measure(run, {0.4, 0.7, 0.88}, {0.02, 3e6}, out);
    }
  }
}

/// A run that is too near its limit to be precise is left out.
bool is_precise(const bench::PooledRun& run) {
  return !run.values.empty() && (run.rate == 0 || run.values.at("error") < 0.08);
}

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw std::invalid_argument("usage: bench_fit_pooled FILE [SEED [SYSTEMS]]");
  if (!std::filesystem::exists(words[1])) {
    std::ofstream out(words[1]);
    simulate_all(count > 2 ? std::stoul(words[2]) : 103, count > 3 ? std::stoul(words[3]) : 80, out);
  }
  std::vector<Observation> all;
  for (const bench::PooledRun& run : bench::read_runs(words[1])) {
    if (is_precise(run)) all.push_back({run, run.system(), gang::solvers::exact_throughputs(run.system())});
  }
  gsl_set_error_handler_off();
  Constants constants;
  for (const Stage& stage : stages_of(constants)) fit(stage, all, constants);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
