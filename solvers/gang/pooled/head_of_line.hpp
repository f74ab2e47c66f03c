#pragma once
// A pooled cluster under FCFS as a single queue, whose server is the place at the head of the line. The time
// that a gang spends there depends only on the gangs that run.

#include <optional>
#include <vector>

#include "gangq/solvers/gang/pooled/running_chain.hpp"

namespace gangq::gang::solvers::pooled {

/// The starts of gangs when there is always another.
struct Gaps {
  double mean = 0;    ///< Of the time between two starts.
  double square = 0;  ///< Its mean square, were the gaps independent and their sums as variable as they are.
};

/// Nothing unless the mean is certified to the relative `tolerance` within a few tens of milliseconds.
std::optional<double> saturated_gap(const RunningChain& chain, double tolerance);
std::optional<Gaps> saturated_gaps(const RunningChain& chain, double tolerance);

struct LineWaits {
  std::vector<double> by_position;  ///< The mean wait of a bag's first gang, its second, and so on.
  std::vector<double> by_size;      ///< The mean wait of a gang of 0 tasks, 1 task, and so on to the largest.
  std::vector<double> delayed;      ///< By size too: the probability of waiting.
};

/// The steady state under Poisson arrivals of bags, at a rate below the saturated one. `chain` is whole.
/// Nothing where the iteration does not reach `tolerance` within its budget of a few tens of milliseconds.
std::optional<LineWaits> line_waits(const RunningChain& chain, const Counts& gangs, double bag_rate,
                                    double tolerance);

}  // namespace gangq::gang::solvers::pooled
