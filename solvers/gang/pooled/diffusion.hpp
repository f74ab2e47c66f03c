#pragma once

#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

/// Where more than this many of the largest gang fit, single gangs hardly matter to how the line is blocked.
inline constexpr int kManyGangs = 48;

/// The waits, from two moments of the demand, were `usable` processors shared out in arrival order with no
/// waste. `load` is the share of them that gangs and priority jobs need, below 1.
Waits diffusion_waits(const Pool& pool, double usable, double load);

}  // namespace gangq::gang::solvers::pooled
