#pragma once
// The waits in a pooled cluster under FCFS, of any size and with any service.

#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

/// The diffusion's waits, corrected by the chain of a coarse copy of the pool for gangs that block the line.
Waits fcfs_waits(const Pool& pool, double usable, double load);

}  // namespace gangq::gang::solvers::pooled
