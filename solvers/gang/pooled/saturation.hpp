#pragma once
// What is known exactly of a pooled cluster that always has a backlog.

#include <map>
#include <vector>

#include "gangq/solvers/gang/routing.hpp"

namespace gangq::gang::solvers::pooled {

/// The saturated chains of all unlike clusters are solved up to this many states.
inline constexpr int kMostSaturatedStates = 20'000;

/// The gangs per mean service time that saturated FCFS sustains when all have one exponential service law:
/// 1 / E[1 / N], where N gangs of a random sequence fit together. It takes O(P log P) steps.
double equal_rate_throughput(int processors, const Counts& sizes);

/// The fewest processors that gangs keep busy in a pooled cluster while one waits, with no priority jobs.
/// The gang that does not fit finds a sum of sizes running. Under server-filling none of them is smaller.
int least_busy(int processors, const Counts& sizes, bool largest_first);

/// By cluster size: the gangs per unit time that saturated FCFS sustains, were there no priority jobs and the
/// gangs independent. Clusters of one size see the same gangs. A size is absent where no closed form applies
/// and the service is neither constant nor of phase type, or the chain is too large.
using Throughputs = std::map<int, double>;
Throughputs fcfs_throughputs(const std::vector<Stream>& streams);

}  // namespace gangq::gang::solvers::pooled
