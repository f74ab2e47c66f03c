// The model `mapping`: independent tasks on unlike machines.
#include "gangq/models/mapping/system.hpp"
#include "gangq/models/once.hpp"
#include "gangq/sim/mapping/simulation.hpp"
#include "gangq/solvers/mapping/solvers.hpp"
#include "gangq/study/models/models.hpp"
#include "gangq/validation/plans/checker.hpp"

namespace gangq::study {
namespace {

class MappingCase final : public Case {
 public:
  MappingCase(const Section& root, const Settings& settings)
      : system_(mapping::read_system(root, mapping::solvers::policy_names())) {
    system_.scheduler.seed = settings.run.seed;
  }

  [[nodiscard]] Assessment check() const override { return mapping::solvers::check(system_, relaxation()); }
  [[nodiscard]] std::vector<Row> solve(const RunSettings& /*run*/) const override {
    return mapping::solvers::solve(system_, relaxation(), verified_plan());
  }
  [[nodiscard]] std::unique_ptr<Simulation> simulation() const override {
    return mapping::sim::make_simulation(system_, verified_plan());
  }
  [[nodiscard]] std::optional<Schedule> plan(const LogRequest& wanted) const override {
    if (!system_.scheduler.conduct.is_static()) return std::nullopt;
    return planning::to_schedule(verified_plan(), {}, system_.legend(), wanted);
  }

 private:
  const mapping::solvers::Relaxation& relaxation() const {
    return relaxation_.get([&] { return mapping::solvers::relax(system_); });
  }
  const mapping::Plan& verified_plan() const {
    return plan_.get([&] {
      mapping::Plan made =
          mapping::solvers::make_plan(system_, [&]() -> const auto& { return relaxation(); });
      validation::verify(system_, made);
      return made;
    });
  }

  mapping::System system_;
  Once<mapping::solvers::Relaxation> relaxation_;
  Once<mapping::Plan> plan_;
};

}  // namespace

Model mapping_model() {
  using enum Metric::Unit;
  return {.name = "mapping",
          .tables = mapping::tables(),
          .metrics = {{"makespan", "makespan", time, true},
                      {"gap", "distance from the optimum, at most", share, true},
                      {"wait", "mean wait", time, true},
                      {"flow", "mean flow time", time, true},
                      {"imbalance", "imbalance", plain, true},
                      {"utilization", "utilisation", share},
                      {"waste", "computing power wasted on replicas", share},
                      {"planned_makespan", "planned makespan", time}},
          .reductions = {"makespan", "flow"},
          .read = read_case<MappingCase>,
          .capacities = {"etc.machines"},
          .demands = {"etc.tasks"}};
}

}  // namespace gangq::study
