#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include <fmt/format.h>

#include "../execute.hpp"
#include "../program.hpp"
#include "../timing.hpp"

namespace gangq::bench {

inline constexpr double kGangsPerStudyBag = 2.5;

// The benchmark's folder holds these as pooled.toml and study.toml.
inline constexpr const char* kPooled = R"(model = "gang"
system.clusters = [32]
bags = { rate = 4.977778, tasks = { min = 1, max = 8 }, service = { dist = "exponential", mean = 1 } }
)";

inline constexpr const char* kStudy = R"(model = "gang"
system.clusters = [16, 32]
priority = { rate = 0.1, service = { dist = "exponential", mean = 1 } }
dispatch = { routing = "by-gangs", up_to = [2, 4], placement = "shortest" }
scheduler = { policy = "afcfs", local_overhead = 0.05, grid_overhead = 0.1, aging_limit = 20 }
[bags]
rate = 2.6
gangs = { min = 1, max = 4 }
tasks = { min = 1, max = 8 }
service = { dist = "exponential", mean = 1 }
)";

/// Times the gangq program.
struct Command {
  std::string gangq;
  int rounds = 3;

  /// The least of a few measurements: other load on the machine only ever adds time.
  [[nodiscard]] double least(const std::function<double()>& measure) const {
    double best = measure();
    for (int round = 1; round < rounds; ++round) best = std::min(best, measure());
    return best;
  }

  [[nodiscard]] double seconds_of(const Words& command) const {
    return least([&] { return cpu_seconds([&] { execute(command); }); });
  }

  [[nodiscard]] Words simulate(const std::string& file, const Words& keys, int threads) const {
    Words command{gangq, "simulate", file, "--threads", std::to_string(threads)};
    for (const std::string& key : keys) command.insert(command.end(), {"--set", key});
    return command;
  }

  /// Counts the measured bags alone, in runs from empty.
  [[nodiscard]] double bags_per_second(const std::string& file, Words keys, double bags, int runs = 2) const {
    keys.insert(keys.end(), {fmt::format("run.replications={}", runs),
                             fmt::format("run.length={:.0f}", bags / runs), "run.warmup=0"});
    return bags / seconds_of(simulate(file, keys, 1));
  }
};

}  // namespace gangq::bench
