#pragma once
// Approximations for a pooled cluster under server-filling, from a mean-field model of the prefix that it
// chooses from.

#include "gangq/solvers/gang/pooled/constants.hpp"
#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

/// The mean number of idle processors when there is always a backlog. It leaves out `pool.background`.
double server_filling_waste(const Pool& pool, const Constants& constants);

/// The diffusion's waits, and the pauses of the small gangs that are left out of the prefix.
Waits server_filling_waits(const Pool& pool, double usable, double load, const Constants& constants);

}  // namespace gangq::gang::solvers::pooled
