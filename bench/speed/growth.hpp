#pragma once
// How the cost of a gang grows with the processors, the backlog, the length of a trace and the threads.

#include <chrono>
#include <cmath>
#include <fstream>
#include <random>
#include <vector>

#include "command.hpp"
#include "gangq/models/files.hpp"
#include "gangq/sim/gang/simulation.hpp"

namespace gangq::bench {

/// Gangs keep arriving while the slowest measured one waits, and in a large system they are many. So a run
/// measures the arrivals of `span` mean service times, which is 10 to 20 times the longest response.
inline void against_processors(const Command& command) {
  fmt::print("\nNanoseconds per measured gang against processors (target: at most 4 times the first)\n");
  fmt::print("{:<52}{:>8}{:>8}{:>8}{:>8}\n", "", 48, 1000, 10'000, 100'000);
  const auto curve = [&](const std::string& placement, const std::string& policy, double load, double span,
                         const std::string& more = "") {
    fmt::print("{:<52}", fmt::format("{}, {}, {} {}", placement, policy, load, more));
    std::vector<double> costs;
    for (const int size : {48, 1000, 10'000, 100'000}) {
      const double rate = load * size / 4.5;
      Words keys{fmt::format("system.clusters=[{}]", size), fmt::format("bags.rate={}", rate),
                 "dispatch.placement=" + placement, "scheduler.policy=" + policy};
      if (!more.empty()) keys.push_back(more);
      costs.push_back(1e9 / command.bags_per_second("pooled.toml", keys, std::max(4e6, span * rate), 1));
      fmt::print("{:>8.0f}", costs.back());
    }
    fmt::print("{:>8.1f}x\n", costs.back() / costs.front());
  };
  for (const char* policy : {"fcfs", "easy", "server-filling"}) curve("pooled", policy, 0.7, 300);
  curve("shortest", "afcfs", 0.6, 300);
  curve("shortest", "afcfs", 0.6, 300, "dispatch.ties=lowest");
  curve("shortest", "afcfs", 0.6, 300, "scheduler.migration=local");
  curve("random", "fcfs", 0.05, 300);
  curve("random", "afcfs", 0.3, 1500);
  curve("random", "afcfs", 0.45, 6000);
  curve("random", "afcfs", 0.6, 300, "scheduler.migration=local");
}

inline double nanoseconds_per_bag(const Simulation& simulation, std::int64_t length) {
  Replication run;
  const double seconds = cpu_seconds([&] { run = simulation.run({.length = length}); });
  return 1e9 * seconds / static_cast<double>(run.arrivals);
}

/// Through the library, because only there can the backlog be held at a chosen size.
inline void against_backlog() {
  using namespace gang;
  fmt::print("\nNanoseconds per gang on the study's system against the gangs held in it\n");
  fmt::print("{:<52}{:>8}{:>8}{:>8}{:>8}\n", "", 100, 1000, 10'000, 100'000);
  const auto curve = [](const char* name, Placement placement, Scheduler scheduler, int scale = 1) {
    const Bags bags{.gangs = Counts::uniform(1, 4), .classes = {{.tasks = Counts::uniform(1, 8)}}};
    const System system{{16 * scale, 32 * scale},
                        bags,
                        {.rate = 0.1},
                        {Routing::by_gangs, {2, 4}, placement},
                        std::move(scheduler)};
    fmt::print("{:<52}", name);
    for (const double gangs : {1e2, 1e3, 1e4, 1e5}) {
      const sim::GangSimulation held(system, {.held_backlog = std::llround(gangs / kGangsPerStudyBag)});
      fmt::print("{:>8.0f}", nanoseconds_per_bag(held, 100'000) / kGangsPerStudyBag);
    }
    fmt::print("\n");
  };
  curve("pooled, afcfs", Placement::pooled, {"afcfs"});
  curve("pooled, easy", Placement::pooled, {"easy"});
  curve("pooled, server-filling", Placement::pooled, {"server-filling"});
  curve("shortest, fcfs", Placement::shortest, {"fcfs"});
  curve("shortest, afcfs", Placement::shortest, {"afcfs"});
  curve("shortest, lgfs", Placement::shortest, {"lgfs"});
  curve("shortest, afcfs, grid migration", Placement::shortest, {"afcfs", Migration::grid, 0.05, 0.1});
  curve("shortest, afcfs, grid migration, aging limit 20", Placement::shortest,
        {"afcfs", Migration::grid, 0.05, 0.1, 20});
  curve("shortest, afcfs, on 1,008 processors", Placement::shortest, {"afcfs"}, 21);
  curve("shortest, afcfs, grid migration, on 1,008", Placement::shortest,
        {"afcfs", Migration::grid, 0.05, 0.1}, 21);
}

/// A machine of 4,096 processors at 85% load, with sizes and runtimes over several decades.
inline void write_trace(int jobs) {
  std::mt19937_64 random(1);
  const auto unit = [&] { return std::ldexp(static_cast<double>(random() >> 11), -53); };
  write_file("trace.toml", "model = \"gang\"\ntrace.file = \"trace.swf\"\nscheduler.policy = \"easy\"\n");
  std::ofstream file("trace.swf");
  file << "; MaxProcs: 4096\n";
  double now = 0;
  for (int job = 1; job <= jobs; ++job) {
    now -= 186 * std::log1p(-unit());
    const auto tasks = static_cast<int>(std::pow(1024, unit()));
    const auto runtime = static_cast<int>(10 * std::pow(3600, unit()));
    file << fmt::format("{0} {1:.0f} -1 {2} {3} -1 -1 {3} {4:.0f} -1 1 1 1 -1 1 -1 -1 -1\n", job, now,
                        runtime, tasks, runtime * (1 + 4 * unit()));
  }
}

inline void against_trace_length(const Command& command) {
  fmt::print("\nCPU seconds to read a trace and replay it under easy (target: 3 per million jobs)\n");
  for (const int jobs : {1'000'000, 10'000'000}) {
    write_trace(jobs);
    for (const std::string& factor : Words{"1", "2"}) {
      const double seconds =
          cpu_seconds([&] { execute(command.simulate("trace.toml", {"trace.load_factor=" + factor}, 1)); });
      fmt::print("{:<52}{:>8.2f}\n", fmt::format("{} jobs, trace.load_factor {}", jobs, factor), seconds);
    }
  }
}

inline void against_threads(const Command& command) {
  const auto wall_seconds = [&](int threads) {
    return command.least([&] {
      const auto start = std::chrono::steady_clock::now();
      execute(command.simulate("study.toml", {"run.replications=8", "run.length=500000", "run.warmup=0"},
                               threads));
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    });
  };
  fmt::print("\nTwo threads against one, by the clock: {:.2f} (target 1.8)\n",
             wall_seconds(1) / wall_seconds(2));
}

}  // namespace gangq::bench
