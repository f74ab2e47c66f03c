#pragma once
// The random gang systems of the accuracy survey. docs/methods/gang-accuracy.md describes their range.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/scenario/scenario.hpp"
#include "gangq/sim/gang/policy.hpp"

namespace gangq::survey {

struct Specimen {
  std::string scenario;  ///< TOML, with a placeholder for the rate.
  gang::System system;
  double load = 0;  ///< The share of the simulated backlog rate at which it is surveyed.
};

inline Specimen specimen_of(const std::string& scenario, double load = 0) {
  return {scenario, gang::read_system(Scenario::parse(scenario).at(), gang::sim::policy_names()), load};
}

/// The system of the bag-of-gangs study.
inline Specimen study_system(const std::string& policy, const std::string& migration, double priority_rate) {
  return specimen_of(fmt::format(R"(system.clusters = [16, 32]
dispatch = {{ routing = "by-gangs", up_to = [2, 4], placement = "shortest" }}
scheduler = {{ policy = "{}", migration = "{}", local_overhead = 0.05, grid_overhead = 0.1, aging_limit = 20 }}
priority = {{ rate = {}, service = {{ dist = "exponential", mean = 1 }} }}
[bags]
rate = 1
gangs = {{ min = 1, max = 4 }}
tasks = {{ min = 1, max = 8 }}
service = {{ dist = "exponential", mean = 1 }}
)",
                                 policy, migration, priority_rate));
}

/// Draws one system. It uses no standard distribution, so a seed gives the same system with any library.
class Sampler {
 public:
  Sampler(std::uint32_t seed, std::uint32_t index) : engine_(std::uint64_t{seed} << 32U | index) {}

  Specimen draw() {
    clusters_.resize(pick<int>({1, 1, 2, 2, 3, 4}));
    // In separate statements, because each draws numbers.
    std::string text = machine();
    text += rules();
    text += bags();
    text += priority();
    return specimen_of(text, between(0.1, 0.9));
  }

  /// One cluster without priority jobs. `dispatch` is the body of that table.
  Specimen draw_cluster(const std::string& dispatch, const std::string& policy) {
    clusters_.resize(1);
    const std::string text =
        machine() + fmt::format("[dispatch]\n{}\n[scheduler]\npolicy = \"{}\"\n", dispatch, policy);
    return specimen_of(text + bags());
  }

 private:
  std::string machine() {
    for (int& size : clusters_) size = pick<int>({8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256});
    std::ranges::sort(clusters_);
    most_gangs_ = pick<int>({1, 1, 2, 3, 4, 4, 8});
    return fmt::format("[system]\nclusters = [{}]\n", fmt::join(clusters_, ", "));
  }

  double between(double low, double high) { return low + (high - low) * std::ldexp(engine_() >> 11U, -53); }
  bool chance(double probability) { return between(0, 1) < probability; }
  template <typename Value = std::string>
  Value pick(const std::vector<Value>& values) {
    return values[engine_() % values.size()];
  }

  std::string rules() {
    const int count = static_cast<int>(clusters_.size());
    routing_ = count == 1 ? "random" : pick({"random", "least-loaded", "by-gangs"});
    std::string text = fmt::format("[dispatch]\nrouting = \"{}\"\n", routing_);
    if (routing_ == "by-gangs") {
      most_gangs_ = std::max(most_gangs_, count);
      std::vector<int> up_to;
      for (int c = 1; c <= count; ++c) up_to.push_back(most_gangs_ * c / count);
      text += fmt::format("up_to = [{}]\n", fmt::join(up_to, ", "));
    }
    const std::string placement = pick({"pooled", "random", "shortest", "shortest"});
    text += fmt::format("placement = \"{}\"\n", placement);
    if (placement == "shortest" && chance(0.4)) text += "ties = \"lowest\"\n";
    const std::string policy = placement == "pooled"
                                   ? pick({"fcfs", "fcfs", "afcfs", "lgfs", "easy", "server-filling"})
                                   : pick({"fcfs", "afcfs", "lgfs"});
    text += fmt::format("[scheduler]\npolicy = \"{}\"\n", policy);
    if (placement == "pooled" || chance(0.65)) return text;
    const auto overhead = pick<double>({0, 0.02, 0.05, 0.1});
    text += fmt::format("migration = \"{}\"\nlocal_overhead = {}\ngrid_overhead = {}\n",
                        pick({"local", "grid"}), overhead, 2 * overhead);
    if (chance(0.35)) text += fmt::format("aging_limit = {}\n", pick<int>({5, 10, 20, 40}));
    return text;
  }

  std::string service(double mean) {
    const auto law = [&](const char* name, const std::string& rest) {
      return fmt::format("service = {{ dist = \"{}\", mean = {}{} }}\n", name, mean, rest);
    };
    if (chance(0.45)) return law("exponential", "");
    if (chance(0.15)) return fmt::format("service = {{ dist = \"deterministic\", value = {} }}\n", mean);
    if (chance(0.15)) return fmt::format("service = {{ dist = \"uniform\", min = 0, max = {} }}\n", 2 * mean);
    if (chance(0.3)) return law("erlang", fmt::format(", phases = {}", pick<int>({2, 3, 4})));
    long_tailed_ = true;
    const std::string cv = fmt::format(", cv = {}", pick<double>({1.25, 1.5, 2, 2.5}));
    return law(pick<const char*>({"hyperexponential", "lognormal", "gamma", "weibull"}), cv);
  }

  /// Sizes up to `top`: every one, powers of two, two sizes far apart, or one size.
  std::string tasks(int top) {
    const double kind = between(0, 1);
    if (kind < 0.45) return fmt::format("tasks = {{ min = 1, max = {} }}\n", top);
    if (kind > 0.88) return fmt::format("tasks = {}\n", (top + 1) / 2);
    std::vector<int> sizes{std::max(1, top / 8), top};
    if (kind < 0.73) {
      sizes = {1};
      while (2 * sizes.back() <= top) sizes.push_back(2 * sizes.back());
    }
    const double decay = kind < 0.73 ? between(0.5, 1) : between(0.1, 1);
    std::vector<double> weights{1};
    while (weights.size() < sizes.size()) weights.push_back(weights.back() * decay);
    return fmt::format("tasks = {{ values = [{}], weights = [{:.3g}] }}\n", fmt::join(sizes, ", "),
                       fmt::join(weights, ", "));
  }

  std::string bags() {
    const bool may_exclude = routing_ != "by-gangs" && chance(0.15);
    const int room = may_exclude ? std::ranges::max(clusters_) : std::ranges::min(clusters_);
    const double least = std::clamp(std::ranges::max(clusters_) / 32, 2, room);
    const int top = static_cast<int>(std::lround(least * std::pow(room / least, between(0, 1))));
    const int fewest = routing_ != "by-gangs" && chance(0.2) ? most_gangs_ : 1;
    std::string text =
        fmt::format("[bags]\nrate = 1\ngangs = {{ min = {}, max = {} }}\n", fewest, most_gangs_);
    if (chance(0.25)) text += fmt::format("arrival_cv = {}\n", pick<double>({0.5, 1.5, 2}));
    if (chance(0.8)) {
      text += tasks(top);
      return text + service(1);
    }
    text += fmt::format("[[bags.class]]\nweight = {}\ntasks = {{ min = 1, max = {} }}\n",
                        pick<int>({1, 2, 4}), (top + 3) / 4);
    text += service(1);
    text +=
        fmt::format("[[bags.class]]\nweight = 1\ntasks = {{ min = {}, max = {} }}\n", (top + 3) / 4 + 1, top);
    return text + service(pick<double>({0.3, 0.5, 2, 3}));
  }

  /// Repeating a long-tailed service time has no finite mean or variance, so that is left out.
  std::string priority() {
    if (chance(0.65)) return {};
    std::string text = fmt::format("[priority]\nrate = {:.3g}\n",
                                   between(0.01, 0.1) * static_cast<double>(clusters_.size()));
    text += fmt::format("service = {{ dist = \"exponential\", mean = {} }}\n", pick<double>({0.5, 1, 2}));
    text += fmt::format("placement = \"{}\"\n", pick({"shortest", "random"}));
    return text + fmt::format("restart = \"{}\"\n", long_tailed_
                                                        ? pick({"resample", "resume"})
                                                        : pick({"same", "same", "resample", "resume"}));
  }

  std::mt19937_64 engine_;
  std::vector<int> clusters_;
  std::string routing_;
  int most_gangs_ = 1;
  bool long_tailed_ = false;
};

}  // namespace gangq::survey
