#pragma once

#include <memory>

#include "gangq/models/gang/system.hpp"
#include "gangq/models/once.hpp"
#include "gangq/solvers/gang/pooled/approximation.hpp"
#include "gangq/solvers/gang/queues/regimes.hpp"
#include "gangq/solvers/gang/stability/limits.hpp"

namespace gangq::gang::solvers {

/// The costly results that `check` and `solve` both need, each made on first use. It refers to `system`.
class Groundwork {
 public:
  explicit Groundwork(const System& system) : system_(system) {}

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const pooled::Throughputs& throughputs() const {
    return throughputs_.get([&] { return exact_throughputs(system_); });
  }
  [[nodiscard]] const pooled::Approximation& pools() const {
    return *pools_.get([&] { return std::make_unique<pooled::Approximation>(system_, throughputs()); });
  }
  [[nodiscard]] const queues::Regimes& regimes() const {
    return *regimes_.get([&] { return std::make_unique<queues::Regimes>(system_); });
  }

 private:
  const System& system_;
  Once<pooled::Throughputs> throughputs_;
  Once<std::unique_ptr<pooled::Approximation>> pools_;
  Once<std::unique_ptr<queues::Regimes>> regimes_;
};

}  // namespace gangq::gang::solvers
