// The model `gang`: bags of gangs on clusters.
#include <memory>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/gang/trace/read_trace.hpp"
#include "gangq/sim/gang/policy.hpp"
#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/groundwork.hpp"
#include "gangq/solvers/gang/solvers.hpp"
#include "gangq/study/models/gang_backlogs.hpp"
#include "gangq/study/models/models.hpp"

namespace gangq::study {
namespace {

class GangCase final : public Case {
 public:
  GangCase(const Section& root, const Settings& /*settings*/)
      : system_(gang::read_system(root, gang::sim::policy_names())) {}

  [[nodiscard]] Assessment check() const override { return gang::solvers::check(groundwork_); }
  [[nodiscard]] std::vector<Row> solve(const RunSettings& run) const override {
    return gang::solvers::solve(groundwork_, run);
  }

  [[nodiscard]] std::unique_ptr<Simulation> simulation() const override {
    return std::make_unique<gang::sim::GangSimulation>(
        system_,
        gang::sim::GangSimulation::Options{.infinite_variance = gang::solvers::infinite_variance(system_)});
  }

  [[nodiscard]] std::vector<HeldBacklog> held_backlogs() const override {
    return replays() ? std::vector<HeldBacklog>{} : held_gang_backlogs(system_);
  }

  [[nodiscard]] std::vector<std::string> notices() const override {
    return replays() ? system_.replay()->notices : std::vector<std::string>{};
  }
  [[nodiscard]] std::size_t jobs_taken() const override {
    return replays() ? system_.replay()->jobs->size() : 0;
  }

 private:
  [[nodiscard]] bool replays() const { return system_.replay() != nullptr; }

  gang::System system_;
  gang::solvers::Groundwork groundwork_{system_};
};

}  // namespace

Model gang_model() {
  using enum Metric::Unit;
  return {.name = "gang",
          .tables = gang::tables(),
          .metrics = {{"rt", "mean response time", time, true},
                      {"wrt", "weighted response time", time, true},
                      {"wait", "mean wait", time},
                      {"recorded_wait", "recorded mean wait", time},
                      {"utilization", "utilisation", share, true},
                      {"throughput", "throughput", rate},
                      {"slowdown", "bounded slowdown"},
                      {"lost_work", "processor time lost to restarts", share},
                      {"fragmentation", "processor time idle while a gang waits", share},
                      {"migrations", "moves per gang"},
                      {"offered_load", "offered load", share},
                      {"max_rate", "largest arrival rate", rate},
                      {"sustained_rate", "sustained arrival rate", rate}},
          .reductions = {"rt", "wrt"},
          .read = read_case<GangCase>,
          .capacities = {"system.clusters"},
          .demands = {"bags.rate", "priority.rate", "trace.load_factor"},
          .prepare = gang::prepare_trace};
}

}  // namespace gangq::study
