#pragma once
// Under `lgfs` with exponential service, the numbers of running and waiting gangs of each size are a Markov
// chain. For two sizes it is small enough to solve.

#include <array>
#include <optional>

#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

/// The mean waits of the `narrow` and the `wide` gangs, which arrive singly as a Poisson stream at `rate`.
/// The queue is cut off where less than 10^-9 of the time is spent; nothing where that takes too many states.
std::optional<std::array<double, 2>> largest_first_waits(int processors, const Lot& narrow, const Lot& wide,
                                                         double rate);

}  // namespace gangq::gang::solvers::pooled
