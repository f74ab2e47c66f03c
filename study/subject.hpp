#pragma once

#include <memory>
#include <string>

#include "gangq/models/once.hpp"
#include "gangq/models/scenario/scenario.hpp"
#include "gangq/study/model.hpp"

namespace gangq::study {

/// The model that a scenario names.
const Model& model_of(const Scenario& scenario);

/// One point of a scenario, read by its model.
class Subject {
 public:
  /// Throws InputError, and Unsupported where the point has no meaning. `scenario` must outlive it.
  Subject(const Scenario& scenario, Point point);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Point& point() const { return point_; }
  [[nodiscard]] const Section& root() const { return root_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Case& system() const { return *case_; }
  /// The point's simulator or, for `held` from 1, that of its held backlog. Each is made once.
  [[nodiscard]] const Simulation& simulation(std::size_t held = 0) const;
  /// Equal for two subjects only if their resolved keys, input files and program are the same.
  [[nodiscard]] const std::string& fingerprint() const;

 private:
  const Scenario& scenario_;
  const Model& model_;
  Point point_;
  Section root_;
  Settings settings_;
  std::unique_ptr<Case> case_;

  Once<std::unique_ptr<Simulation>> simulation_;
  Once<std::vector<Case::HeldBacklog>> held_;
  Once<std::string> fingerprint_;
};

/// A digest of the running program. It changes with every build that could change a result.
const std::string& program_digest();

}  // namespace gangq::study
