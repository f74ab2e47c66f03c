#pragma once
// A pooled cluster under FCFS that always has a backlog, of any size and with any service.

#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

/// The mean number of idle processors, were all service exponential at one rate.
double equal_rate_waste(const Pool& pool);

struct Saturated {
  double waste = 0;      ///< The mean number of idle processors.
  double roughness = 1;  ///< See Pool.
};

/// It leaves out `pool.background`. The system's `clusters` share one budget of time.
Saturated saturated_fcfs(const Pool& pool, std::size_t clusters);

}  // namespace gangq::gang::solvers::pooled
