#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gangq/models/errors.hpp"
#include "gangq/models/results.hpp"
#include "gangq/models/scenario/section.hpp"
#include "gangq/models/settings.hpp"
#include "gangq/models/simulation.hpp"

namespace gangq::study {

/// One point of one model: where its system, its solvers and its simulator meet.
/// Making one is cheap. Its methods may run on any thread, and may throw Unsupported.
class Case {
 public:
  virtual ~Case() = default;

  /// Stability limits or feasibility, and a verdict, without simulating.
  [[nodiscard]] virtual Assessment check() const = 0;
  /// Exact values, bounds and approximations. For each metric the best method comes first.
  /// Not called where `check` proves the point unstable or infeasible.
  [[nodiscard]] virtual std::vector<Row> solve(const RunSettings& run) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Simulation> simulation() const = 0;

  /// For `check --measure`: simulations of the system held at growing backlogs. Each tallies the
  /// `sustained_rate`. Neighbours with the same backlog are parts of the system, and the slowest counts.
  struct HeldBacklog {
    std::int64_t backlog;
    std::unique_ptr<Simulation> simulation;
    std::string part;  ///< Empty for the whole system.
  };
  [[nodiscard]] virtual std::vector<HeldBacklog> held_backlogs() const { return {}; }
  /// The schedule that a solver planned, in models that plan ahead.
  [[nodiscard]] virtual std::optional<Schedule> plan(const LogRequest& /*wanted*/) const {
    return std::nullopt;
  }
  /// What the user should know about the input, such as the rows of a trace that were skipped.
  [[nodiscard]] virtual std::vector<std::string> notices() const { return {}; }
  /// What the user should know about a simulated value, such as that it misses a target of the scenario.
  [[nodiscard]] virtual std::optional<std::string> remark(const Row& /*simulated*/) const {
    return std::nullopt;
  }
  /// How many jobs of an input file this point takes on. `size` accepts no system that leaves some out.
  [[nodiscard]] virtual std::size_t jobs_taken() const { return 0; }
};

/// All that the shared pipeline knows of a model.
struct Model {
  std::string name;
  Section::Words tables;                ///< Its top-level tables.
  std::vector<Metric> metrics;          ///< The main metric comes first.
  std::vector<std::string> reductions;  ///< The metrics that get a `d_` row against a baseline.
  std::function<std::unique_ptr<Case>(const Section& root, const Settings& settings)> read;
  /// The keys of which `size` seeks the smallest value (they cover their entries), and the largest.
  Section::Words capacities;
  Section::Words demands;
  /// Optional: sets defaults that the shared keys depend on, such as `time_unit`.
  std::function<void(const Section& root)> prepare;
};

/// Every model; see registry.cpp.
const std::vector<Model>& models();

}  // namespace gangq::study
