#pragma once
// Every command and model, on a small input and a large one.

#include <string>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "command.hpp"
#include "gangq/models/files.hpp"
#include "growth.hpp"

namespace gangq::bench {

/// A model's scenario, in which {0} is the size and {1} follows from it.
struct SizedScenario {
  const char* name;
  const char* text;
  double per_size;
  int small;
  int large;
};

inline const std::vector<SizedScenario> kSizedScenarios{
    {"gang, pooled: processors",
     "model = 'gang'\nsystem.clusters = [{0}]\nbags.rate = {1}\nbags.tasks = {{ min = 1, max = 8 }}\n"
     "bags.service = {{ dist = 'exponential', mean = 1 }}",
     0.6 / 4.5, 48, 100'000},
    {"gang, shortest queues: processors",
     "model = 'gang'\nsystem.clusters = [{0}]\nbags.rate = {1}\nbags.tasks = {{ min = 1, max = 8 }}\n"
     "bags.service = {{ dist = 'exponential', mean = 1 }}\ndispatch.placement = 'shortest'\nscheduler.policy "
     "= 'afcfs'",
     0.5 / 4.5, 48, 100'000},
    {"service: providers",
     "model = 'service'\nproviders = {{ count = {0}, service = {{ dist = 'exponential', rate = 10 }} }}\n"
     "arrivals.rate = {1}\nqueue.capacity = 10\nfailures = {{ rate = 0.1, repair_rate = 1 }}",
     8, 100, 1000},
    {"balance: nodes",
     "model = 'balance'\nnodes = {{ count = {0}, service = {{ dist = 'exponential', mean = 1 }} "
     "}}\narrivals.rate = 0.8",
     0, 64, 10'000},
    {"volunteer: tasks",
     "model = 'volunteer'\ntasks.count = {0}\n[workers]\ncount = {1}\nsaboteurs = 0.2\nsabotage_rate = 0.5\n"
     "time = {{ dist = 'uniform', min = 1, max = 5 }}",
     0.25, 1000, 100'000},
    {"mapping: tasks", "model = 'mapping'\netc = {{ tasks = {0}, machines = 64, noise = 0.3 }}", 0, 512,
     50'000},
    {"dag: tasks", "model = 'dag'\ngraph = {{ tasks = {0}, noise = 0.3 }}\nmachine.processors = 16", 0, 1000,
     100'000}};

inline void time_models(const Command& command) {
  fmt::print(
      "\nCPU milliseconds for the whole process on one point, with default settings (target for theory: "
      "100)\n");
  fmt::print("{:<44}{:>8}{:>8}{:>8}{:>10}\n", "", "size", "check", "solve", "simulate");
  for (const SizedScenario& scenario : kSizedScenarios) {
    for (const int size : {scenario.small, scenario.large}) {
      write_file("sized.toml", fmt::format(fmt::runtime(scenario.text), size, scenario.per_size * size));
      const auto cost = [&](const char* verb) {
        return 1e3 * command.seconds_of({command.gangq, verb, "sized.toml", "--threads", "1"});
      };
      fmt::print("{:<44}{:>8}{:>8.0f}{:>8.0f}{:>10.0f}\n", scenario.name, size, cost("check"), cost("solve"),
                 cost("simulate"));
    }
  }
}

/// Each is run once, since a second run would resume.
inline void time_commands(const Command& command) {
  constexpr int kAnswerIsNo = 1;  // Among thousands of short runs, a comparison fails by chance.
  fmt::print("\nCPU milliseconds for the other commands, where N is small and then large\n");
  const auto row = [&](const char* name, const std::string& line, int small, int large) {
    fmt::print("{:<44}", name);
    for (const int size : {small, large}) {
      if (line.contains("trace.")) write_trace(size);
      Words words;
      boost::split(words, boost::replace_all_copy(line, "N", std::to_string(size)),
                   [](char c) { return c == ' '; });
      words.insert(words.begin(), command.gangq);
      if (words[1] != "plot") words.insert(words.end(), {"--threads", "1"});
      fmt::print("{:>10}:{:>7.0f}", size, 1e3 * cpu_seconds([&] { execute(words, kAnswerIsNo); }));
    }
    fmt::print("\n");
  };
  const std::string sweep = " pooled.toml --sweep run.seed=1:N:1";
  const std::string short_runs = " --set run.replications=2 --set run.length=1000 --set run.warmup=0";
  row("solve, N points", "solve" + sweep, 100, 5000);
  row("validate, N points of short runs", "validate" + sweep + short_runs + " --out outN", 100, 5000);
  row("the same, resumed", "validate" + sweep + short_runs + " --out outN", 100, 5000);
  row("plot, N points", "plot outN", 100, 5000);
  row("simulate, N runs of 100 bags",
      "simulate pooled.toml --set run.replications=N --set run.length=100 --set run.warmup=0", 1000, 100'000);
  row("--schedule, N bags",
      "simulate study.toml --set run.replications=1 --set run.length=N --set run.warmup=0 --schedule log.csv",
      10'000, 1'000'000);
  row("validate, a trace of N jobs", "validate trace.toml --out traceN", 10'000, 1'000'000);
  row("fit, a trace of N jobs", "fit trace.swf", 10'000, 1'000'000);
  row("size, N bags per unit time",
      "size pooled.toml --set bags.rate=N --vary system.clusters.1 --target wait.p95<=0.5 --step 4", 5, 100);
}

}  // namespace gangq::bench
