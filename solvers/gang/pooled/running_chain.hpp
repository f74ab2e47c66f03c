#pragma once
// The Markov chain of the gangs that run on a pooled cluster. The waiting gangs are not part of its state.

#include <optional>
#include <vector>

#include "gangq/models/gang/system.hpp"
#include "gangq/solvers/queueing/transform.hpp"

namespace gangq::gang::solvers::pooled {

struct RunningChain {
  /// An entry of a sparse matrix over the states, in the form that Eigen reads.
  struct Move {
    int from, to;
    double weight;
    [[nodiscard]] int row() const { return from; }
    [[nodiscard]] int col() const { return to; }
    [[nodiscard]] double value() const { return weight; }
  };

  std::vector<int> idle;        ///< The idle processors in each state, in increasing order.
  int tight = 0;                ///< The first states: those that a cluster with a backlog can be in.
  int largest = 0;              ///< Of the gang sizes.
  std::vector<double> leave;    ///< The rate at which service moves on from each state.
  std::vector<double> blocked;  ///< The probability that a new gang does not fit.
  std::vector<Move> ends;       ///< The rates of those moves. Each leads to a later state.
  std::vector<Move> starts;     ///< The probability that a new gang fits and leads to `to`.
  /// The rate of a move, times the probability of a gang that fits after it but not before and leads to `to`.
  std::vector<Move> unblocks;
};

/// The gangs of one class and size in one exponential phase of their service.
struct Stage {
  int size = 1;
  double entry = 0;  ///< The share of all gangs that start here.
  double flow = 0;   ///< The share that pass through.
  double mean = 0;   ///< Where 0, the gang leaves as soon as it has started.
  int left = 0;      ///< The stages still to come. The next is the one before this in the list.
  /// Stages with one digit, which must have the same `left`, are lumped: a state has only the total of the
  /// processors that they hold, and which gangs those are follows the product form of a saturated cluster.
  int digit = 0;

  [[nodiscard]] bool holds() const { return size > 0 && mean > 0; }
};

/// Appends the stages of the `probability` of all gangs that have this size and these phases, each with a
/// digit of its own. What the phases' entries lack of 1 takes no time.
void add_stages(int size, double probability, const std::vector<queueing::Phase>& phases,
                std::vector<Stage>& stages);

/// Whether a chain has only its tight states. Moves to the others are then left out of `ends`.
enum class Extent { tight, whole };

/// Whether the chain has at most so many states, and 64 bits can number them.
bool has_few_states(int processors, const std::vector<Stage>& stages, Extent extent, int most_states);

/// For stages that have few states.
RunningChain chain_of(int processors, const std::vector<Stage>& stages, Extent extent);

/// A state counts the running gangs of each class, size and phase. Nothing where a service time is not of
/// phase type or there are more than `most_states`.
std::optional<RunningChain> exact_chain(int processors, const std::vector<GangClass>& classes, Extent extent,
                                        int most_states);

/// Gangs that all end together, at the rate 1. A state is the number of busy processors.
RunningChain lockstep_chain(int processors, const Counts& sizes);

}  // namespace gangq::gang::solvers::pooled
