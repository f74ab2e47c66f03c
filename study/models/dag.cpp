// The model `dag`: static schedules of task graphs.
#include "gangq/models/dag/system.hpp"
#include "gangq/models/once.hpp"
#include "gangq/sim/dag/simulation.hpp"
#include "gangq/solvers/dag/solvers.hpp"
#include "gangq/study/models/models.hpp"
#include "gangq/validation/plans/checker.hpp"

namespace gangq::study {
namespace {

class DagCase final : public Case {
 public:
  DagCase(const Section& root, const Settings& settings)
      : system_(dag::read_system(root, dag::solvers::policy_names())) {
    system_.scheduler.seed = settings.run.seed;
  }

  [[nodiscard]] Assessment check() const override { return dag::solvers::check(system_); }
  [[nodiscard]] std::vector<Row> solve(const RunSettings& /*run*/) const override {
    return dag::solvers::solve(system_, solution());
  }
  [[nodiscard]] std::unique_ptr<Simulation> simulation() const override {
    return dag::sim::make_simulation(system_, solution().plan);
  }
  [[nodiscard]] std::optional<Schedule> plan(const LogRequest& wanted) const override {
    return planning::to_schedule(solution().plan, {}, system_.legend(), wanted);
  }

 private:
  const dag::solvers::Solution& solution() const {
    return solution_.get([&] {
      dag::solvers::Solution made = dag::solvers::make_plan(system_);
      validation::verify(system_, made.plan);
      return made;
    });
  }

  dag::System system_;
  Once<dag::solvers::Solution> solution_;
};

}  // namespace

Model dag_model() {
  using enum Metric::Unit;
  return {.name = "dag",
          .tables = dag::tables(),
          .metrics = {{"makespan", "makespan", time, true},
                      {"cost", "execution and communication cost", time, true},
                      {"gap", "distance from the optimum, at most", share, true},
                      {"planned_makespan", "planned makespan", time},
                      {"speedup", "speed-up"},
                      {"efficiency", "efficiency", share},
                      {"granularity", "computation / communication"}},
          .reductions = {"makespan"},
          .read = read_case<DagCase>,
          .capacities = {"machine.processors"},
          .demands = {"graph.tasks"}};
}

}  // namespace gangq::study
