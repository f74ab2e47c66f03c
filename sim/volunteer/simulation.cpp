#include "gangq/sim/volunteer/simulation.hpp"

#include <utility>

#include <fmt/core.h>

#include "gangq/sim/volunteer/batch.hpp"
#include "gangq/sim/volunteer/log.hpp"

namespace gangq::volunteer::sim {
namespace {

class VolunteerSimulation final : public Simulation {
 public:
  explicit VolunteerSimulation(System system) : system_(std::move(system)) {}

  [[nodiscard]] Traits traits() const override {
    return {.horizon = Horizon::terminating, .main_metric = "slowdown"};
  }

  [[nodiscard]] Replication run(const RunRequest& request) const override {
    const Pool pool = draw_pool(system_.workers, request);
    const Totals totals = run_batch(system_, pool, request);
    if (totals.open > 0) {
      return {.ending = Replication::Ending::stalled,
              .note = fmt::format("stall at time {:.4g}: {} of {} tasks are open, and each of the {} workers "
                                  "has voted on them all{}",
                                  totals.makespan, totals.open, system_.tasks, system_.workers.count,
                                  totals.banned > 0 ? fmt::format(" or is banned ({})", totals.banned) : ""),
              .arrivals = system_.tasks};
    }
    const double tasks = system_.tasks;
    return {
        .arrivals = system_.tasks,
        .tallies = {{"slowdown", totals.makespan, run_batch(system_.unprotected(), pool, request).makespan},
                    {"error_rate", static_cast<double>(totals.wrong), tasks, true},
                    {"redundancy", static_cast<double>(totals.results), tasks},
                    {"copies", static_cast<double>(totals.copies), tasks},
                    {"makespan", totals.makespan}}};
  }

  [[nodiscard]] Schedule log(const RunRequest& request, const LogRequest& wanted) const override {
    return log_batch(system_, request, wanted);
  }

 private:
  System system_;
};

}  // namespace

std::unique_ptr<Simulation> make_simulation(const System& system) {
  return std::make_unique<VolunteerSimulation>(system);
}

}  // namespace gangq::volunteer::sim
