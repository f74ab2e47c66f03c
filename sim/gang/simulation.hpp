#pragma once

#include <cstdint>
#include <string>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/simulation.hpp"
#include "gangq/sim/gang/gang.hpp"
#include "gangq/sim/gang/workload.hpp"

namespace gangq::gang::sim {

/// The simulator of a gang system. docs/models/gang.md has its rules.
class GangSimulation final : public Simulation {
 public:
  struct Options {
    /// Where positive, arrivals keep that many bags in the system, as HeldBacklog says.
    /// The run then tallies the `sustained_rate`.
    std::int64_t held_backlog = 0;
    double share = 1;               ///< Of a larger system's bags, for which `sustained_rate` then stands.
    std::string infinite_variance;  ///< See Traits.
  };

  explicit GangSimulation(System system) : GangSimulation(std::move(system), Options{}) {}
  GangSimulation(System system, Options options);

  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] Replication run(const RunRequest& request) const override { return run(request, nullptr); }
  [[nodiscard]] Schedule log(const RunRequest& request, const LogRequest& wanted) const override;

  /// The same run, watched.
  Replication run(RunRequest request, Observer* observer) const;

 private:
  System system_;
  Options options_;
  Census census_;
};

/// The backlog, in bags, that puts `tasks` tasks on each processor.
std::int64_t bags_for_queues_of(const System& system, double tasks);

}  // namespace gangq::gang::sim
