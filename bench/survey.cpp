// The accuracy survey: theory against simulation on random gang systems. It prints the tables of
// docs/methods/gang-accuracy.md, and one line per system to standard error.
// Usage: bench_survey CACHE [SEED [SYSTEMS]]

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <exception>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "gangq/solvers/gang/groundwork.hpp"
#include "gangq/solvers/gang/solvers.hpp"
#include "survey/truth.hpp"

namespace gangq::survey {
namespace {

constexpr double kNoAnswer = std::numeric_limits<double>::infinity();
constexpr double kHeldNoise = 0.04;  // About four standard errors of a simulated backlog rate.

/// The absolute errors of a set of systems, by quantity.
using Errors = std::map<std::string, std::vector<double>>;

double error_of(const Row* row, double truth) {
  return row != nullptr && row->value ? *row->value / truth - 1 : kNoAnswer;
}

double solved_rt(gang::System system, double rate) {
  system.bags().rate = rate;
  const std::vector<Row> rows = gang::solvers::solve(system, {.percentiles = {}});
  const Row* row = find_row(rows, "rt", false);
  return row != nullptr ? row->value.value_or(kNoAnswer) : kNoAnswer;
}

/// The relative change of the rate at which theory gives the simulated rt; at most 1.
double load_error(const gang::System& system, double rate, double rt) {
  const auto excess = [&](double factor) {
    return std::log(std::min(solved_rt(system, factor * rate) / rt, 10.0));
  };
  return queueing::find_root(excess, 1e-6, 2, 1e-3) - 1;
}

std::vector<std::string> sets_of(const Specimen& specimen) {
  const gang::System& system = specimen.system;
  const std::string& policy = system.scheduler.policy;
  const std::string load = specimen.load < 0.4   ? "load 10-40%"
                           : specimen.load < 0.7 ? "load 40-70%"
                                                 : "load 70-90%";
  if (system.dispatch.placement == gang::Placement::pooled) {
    return {"all", load, policy == "fcfs" ? "pooled, fcfs" : "pooled, other policies"};
  }
  const std::string placement = system.dispatch.placement == gang::Placement::random ? "random"
                                : system.dispatch.ties == gang::Ties::lowest         ? "shortest (lowest)"
                                                                                     : "shortest";
  const std::string rules = system.scheduler.aging_limit ? "migration with aging limit"
                            : system.scheduler.migration != gang::Migration::none
                                ? "migration"
                                : placement + (policy == "fcfs" ? ", fcfs" : ", afcfs or lgfs");
  return {"all", load, "per-processor queues", "queues: " + rules};
}

class Survey {
 public:
  void add(std::uint32_t index, Specimen specimen, Truth& truth) {
    const Truth::Backlog limit = truth.backlog(specimen);
    gang::System& system = specimen.system;
    system.backlog_slowdown = limit.slowdown;
    const double rate = system.bags().rate = specimen.load * limit.rate;
    const Values values = truth.at(specimen, rate);
    const std::clock_t start = std::clock();
    const gang::solvers::Groundwork groundwork(system);
    const Assessment assessment = gang::solvers::check(groundwork);
    const std::vector<Row> rows = gang::solvers::solve(groundwork, {.percentiles = {95}});
    std::map<std::string, double> errors{
        {"seconds", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC}};

    const auto backlog = std::ranges::find(assessment.rows, "backlog", &Row::method);
    errors["backlog rate"] = error_of(backlog == assessment.rows.end() ? nullptr : &*backlog, limit.rate);
    audit(index, assessment, rows, values, limit.rate);
    if (values.contains("rt")) {
      compare(rows, values, errors);
      // Where rt hardly depends on the load, an error in load has no meaning.
      if (values.at("rt") > 2 * solved_rt(system, 1e-6 * rate))
        errors["load"] = load_error(system, rate, values.at("rt"));
    } else {
      ++overloaded_;
    }
    const std::vector<std::string> sets = sets_of(specimen);
    for (const auto& [quantity, error] : errors) {
      for (const std::string& set : sets) sets_[set][quantity].push_back(std::abs(error));
    }
    fmt::print(stderr, "{}\t{}\tload {:.2f}\tslowdown {:.0f}\trt {:+.3f}\tbacklog rate {:+.3f}\n", index,
               sets.back(), specimen.load, limit.slowdown, errors["rt"], errors["backlog rate"]);
  }

  void print() {
    fmt::print(
        "| systems | number | rt: median | 9 in 10 | within 20% | backlog rate: median | 9 in 10 | within 4% "
        "|\n");
    fmt::print("| --- | --- | --- | --- | --- | --- | --- | --- |\n");
    for (auto& [set, errors] : sets_) {
      fmt::print("| {} | {} | {} | {} |\n", set, errors["backlog rate"].size(), summary(errors["rt"], 0.2),
                 summary(errors["backlog rate"], 0.04));
    }
    fmt::print("\n| quantity | number | median | 9 in 10 | within 20% |\n| --- | --- | --- | --- | --- |\n");
    for (auto& [quantity, errors] : sets_["all"]) {
      if (quantity != "seconds")
        fmt::print("| {} | {} | {} |\n", quantity, errors.size(), summary(errors, 0.2));
    }
    std::vector<double>& seconds = sets_["all"]["seconds"];
    std::ranges::sort(seconds);
    fmt::print("\ncheck and solve: median {:.3f} s, most {:.3f} s\n", seconds[seconds.size() / 2],
               seconds.back());
    fmt::print("overloaded in simulation: {}\nproved claims: {}, contradicted: {}\n", overloaded_, claims_,
               contradicted_);
  }

  [[nodiscard]] bool sound() const { return contradicted_ == 0; }

 private:
  static void compare(const std::vector<Row>& rows, const Values& values,
                      std::map<std::string, double>& errors) {
    for (const char* metric : {"rt", "wrt", "rt.p95", "utilization.1"}) {
      if (values.at(metric) > 0) errors[metric] = error_of(find_row(rows, metric, false), values.at(metric));
    }
    errors["half-width of simulated rt"] = values.at("error");
    // The relative error of a wait that is almost zero says nothing.
    if (values.at("wait") < 0.1) return;
    errors["wait"] = error_of(find_row(rows, "wait", false), values.at("wait"));
    std::vector<double> by_size;
    for (const Row& row : rows) {
      if (row.metric.starts_with("wait.size.") && values.contains(row.metric))
        by_size.push_back(error_of(&row, values.at(row.metric)));
    }
    errors["wait of the smallest gangs"] = by_size.empty() ? kNoAnswer : by_size.front();
    errors["wait of the largest gangs"] = by_size.empty() ? kNoAnswer : by_size.back();
  }

  /// Holds every proved limit, verdict and value of rt against the simulation.
  void audit(std::uint32_t index, const Assessment& assessment, const std::vector<Row>& rows,
             const Values& values, double sustained) {
    const auto claim = [&](bool holds, const std::string& what) {
      ++claims_;
      if (holds) return;
      ++contradicted_;
      fmt::print(stderr, "{}\tcontradicted: {}\n", index, what);
    };
    // A finite backlog may sustain less than a stable rate, so only the upper side can be tested.
    for (const Row& row : assessment.rows) {
      if (row.metric != "max_rate" || !row.value ||
          (row.kind != Kind::upper_bound && row.kind != Kind::exact))
        continue;
      claim(sustained <= *row.value * (1 + kHeldNoise),
            fmt::format("{} {:.5g} < sustained {:.5g}", row.method, *row.value, sustained));
    }
    if (assessment.verdict.verdict == Stability::stable) claim(values.contains("rt"), "stable");
    if (assessment.verdict.verdict == Stability::unstable) claim(!values.contains("rt"), "unstable");
    for (const Row& row : rows) {
      if (row.metric != "rt" || row.kind == Kind::approximation || !row.value || !values.contains("rt"))
        continue;
      const double excess = error_of(&row, values.at("rt")) / (2 * values.at("error"));
      claim((excess <= 1 || row.kind == Kind::upper_bound) && (excess >= -1 || row.kind == Kind::lower_bound),
            "rt by " + row.method);
    }
  }

  static std::string summary(std::vector<double>& errors, double tolerance) {
    if (errors.empty()) return " | | ";
    std::ranges::sort(errors);
    const auto percent = [](double share) {
      return std::isinf(share) ? "no answer" : fmt::format("{:.1f}%", 100 * share);
    };
    const double within = std::ranges::upper_bound(errors, tolerance) - errors.begin();
    return fmt::format("{} | {} | {:.0f}%", percent(errors[errors.size() / 2]),
                       percent(errors[(9 * errors.size() - 1) / 10]), 100 * within / errors.size());
  }

  std::map<std::string, Errors> sets_;
  int overloaded_ = 0;
  int claims_ = 0;
  int contradicted_ = 0;
};

void print_study_rates(Truth& truth) {
  fmt::print(
      "\n| policy | migration | `check.slowdown` | `backlog` | simulated |\n| --- | --- | --- | --- | --- "
      "|\n");
  for (const auto& [policy, migration] : {std::pair{"fcfs", "none"},
                                          {"afcfs", "none"},
                                          {"lgfs", "none"},
                                          {"afcfs", "local"},
                                          {"afcfs", "grid"}}) {
    Specimen specimen = study_system(policy, migration, 0.1);
    const Truth::Backlog limit = truth.backlog(specimen);
    specimen.system.backlog_slowdown = limit.slowdown;
    const std::vector<Row> rows = gang::solvers::check(specimen.system).rows;
    fmt::print("| `{}` | `{}` | {:.0f} | {:.2f} | {:.2f} |\n", policy, migration, limit.slowdown,
               std::ranges::find(rows, "backlog", &Row::method)->value.value_or(kNoAnswer), limit.rate);
  }
}

}  // namespace
}  // namespace gangq::survey

int main(int argc, char** argv) try {
  using namespace gangq::survey;
  const int systems = argc > 3 ? std::stoi(argv[3]) : 300;
  if (argc < 2 || systems < 1) throw std::runtime_error("usage: bench_survey CACHE [SEED [SYSTEMS]]");
  Truth truth(argv[1]);
  const auto seed = static_cast<std::uint32_t>(argc > 2 ? std::stoul(argv[2]) : 2);
  Survey survey;
  for (int index = 0; index < systems; ++index) survey.add(index, Sampler(seed, index).draw(), truth);
  survey.print();
  print_study_rates(truth);
  return survey.sound() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
