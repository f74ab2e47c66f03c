#pragma once
// How full migration keeps a cluster under an endless backlog. It starts the gang with the fewest moves, so
// small gangs go first and the largest starve well before the best packing is reached.

#include "gangq/solvers/gang/queues/cluster.hpp"

namespace gangq::gang::solvers::queues {

/// The utilisation at which the queue of the largest gangs stops emptying, for exponential service.
double saturated_migration(const Cluster& cluster);

}  // namespace gangq::gang::solvers::queues
