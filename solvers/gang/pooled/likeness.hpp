#pragma once
// A copy of a pool that is small enough to solve as a Markov chain.

#include <cmath>
#include <optional>

#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/gang/pooled/pool.hpp"
#include "gangq/solvers/gang/pooled/running_chain.hpp"

namespace gangq::gang::solvers::pooled {

struct Likeness {
  int unit = 1;  ///< The processors that count as one.
  Pool pool;     ///< In those units.
  std::vector<Stage> stages;
  RunningChain chain;
  double square_work = 0;  ///< E[k^2 S^2], as the chain has it where gangs are narrow.

  /// See Pool.
  [[nodiscard]] double roughness(const Gaps& gaps) const {
    return gaps.square / square_work * std::pow(pool.work() / gaps.mean, 2);
  }
};

struct Budget {
  int tight_states = 0;
  int all_states = 0;  ///< Where 0, the chain has only its tight states.
};

/// Many sizes make many moves from each state, and a coarse unit does them little harm.
bool has_many_sizes(const Pool& pool);

/// Nothing where the gangs are so narrow that no copy within the budget tells their sizes apart.
std::optional<Likeness> likeness_of(const Pool& pool, Budget budget);

}  // namespace gangq::gang::solvers::pooled
