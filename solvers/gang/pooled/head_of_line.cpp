// The letters are those of docs/methods/gang-pooled.md: A holds the chain's starts, B its unblocks, and R is
// minus the generator of its ends on the tight states.
#include "gangq/solvers/gang/pooled/head_of_line.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/LU>
#include <Eigen/SparseCore>

namespace gangq::gang::solvers::pooled {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Column = Eigen::VectorXd;
using Mass = Eigen::RowVectorXd;

constexpr Eigen::Index kMostKrylovSteps = 1000;
constexpr double kMostKrylovEntries = 3e7;
constexpr double kMostMultiplications = 2e8;

/// The entries of `moves` among the first `states` states.
Sparse matrix_of(std::vector<RunningChain::Move> moves, int states) {
  std::erase_if(moves,
                [&](const RunningChain::Move& move) { return std::max(move.from, move.to) >= states; });
  Sparse matrix(states, states);
  matrix.setFromTriplets(moves.begin(), moves.end());
  return matrix;
}

/// R + shift I.
Sparse drain_of(const RunningChain& chain, double shift = 0) {
  std::vector<RunningChain::Move> entries = chain.ends;
  for (RunningChain::Move& entry : entries) entry.weight = -entry.weight;
  for (int state = 0; state < chain.tight; ++state)
    entries.push_back({state, state, chain.leave[state] + shift});
  return matrix_of(std::move(entries), chain.tight);
}

/// Solves `upper` X = `right`, a row at a time.
Dense back_substitute(const Sparse& upper, Dense right) {
  for (Eigen::Index row = upper.rows() - 1; row >= 0; --row) {
    Sparse::InnerIterator entry(upper, row);
    const double diagonal = entry.value();
    for (++entry; entry; ++entry) right.row(row) -= entry.value() * right.row(entry.col());
    right.row(row) /= diagonal;
  }
  return right;
}

/// The stationary weights of a chain that reaches its last state from every other, by the elimination of
/// Grassmann, Taksar and Heyman. It never subtracts, so the smallest weights keep their digits.
Mass stationary_weights(Dense rates) {
  const Eigen::Index last = rates.rows() - 1;
  for (Eigen::Index k = 0; k < last; ++k) {
    const double out = rates.row(k).tail(last - k).sum();
    for (Eigen::Index i = k + 1; i <= last; ++i) {
      if (rates(i, k) == 0) continue;
      rates(i, k) /= out;
      rates.row(i).tail(last - k) += rates(i, k) * rates.row(k).tail(last - k);
    }
  }
  Mass weights = Mass::Unit(last + 1, last);
  for (Eigen::Index k = last - 1; k >= 0; --k) {
    weights(k) = weights.tail(last - k).dot(rates.col(k).tail(last - k));
    weights /= std::max(1.0, weights(k));
  }
  return weights / weights.sum();
}

/// One gang's turn at the head of the line, from each state.
struct Turn {
  Sparse starts;  ///< A, over all states.
  Dense visits;   ///< N = R^-1: the mean time in each tight state, were no gang to start.
  Dense blocked;  ///< N B: the gang has to wait, and leads to each tight state.
  Dense timed;    ///< N N B: the same, weighted by the time that it waits.
  Column mean;    ///< The moments of that time, over the tight states.
  Column square;

  explicit Turn(const RunningChain& chain)
      : starts(matrix_of(chain.starts, static_cast<int>(chain.idle.size()))),
        visits(back_substitute(drain_of(chain), Dense::Identity(chain.tight, chain.tight))),
        blocked(back_substitute(drain_of(chain), Dense(matrix_of(chain.unblocks, chain.tight)))),
        timed(back_substitute(drain_of(chain), blocked)),
        mean(timed.rowwise().sum()),
        square(2 * visits * mean) {}

  [[nodiscard]] Eigen::Index tight() const { return visits.rows(); }
  /// The states after the turn, from the states `before` it.
  [[nodiscard]] Mass after(const Mass& before) const {
    Mass result = before * starts;
    result.head(tight()) += before.head(tight()) * blocked;
    return result;
  }
};

/// Entry g is the probability that a bag has g gangs.
std::vector<double> by_count(const Counts& gangs) {
  std::vector<double> probabilities(gangs.max() + 1);
  for (std::size_t i = 0; i < gangs.values.size(); ++i)
    probabilities[gangs.values[i]] = gangs.probabilities[i];
  return probabilities;
}

/// E: from the state that a bag finds to the state when the line is next as short as the bag found it.
/// With E_g for a bag of g gangs, E_g = A E_(g-1) + Z_g and (R + rate I) Z_g = B E_(g-1) + rate Z_g E.
std::optional<Dense> returns(const RunningChain& chain, const Turn& turn, const std::vector<double>& counts,
                             double rate, double tolerance) {
  const int tight = chain.tight;
  const Sparse starts = matrix_of(chain.starts, tight);
  const Sparse unblocks = matrix_of(chain.unblocks, tight);
  const Sparse drain = drain_of(chain, rate);
  std::vector<Dense> waited(counts.size(), turn.blocked);  // Z_g, with the right row sums from the start.
  const auto mix = [&](const Sparse& step, const auto& update) {
    Dense part = Dense::Identity(step.rows(), step.rows());
    Dense sum = Dense::Zero(step.rows(), step.rows());
    for (std::size_t g = 1; g < counts.size(); ++g) {
      update(waited[g], part);
      part = Dense(step * part);
      part.topLeftCorner(tight, tight) += waited[g];
      sum += counts[g] * part;
    }
    return sum;
  };
  const auto keep = [](Dense& /*z*/, const Dense& /*before*/) {};
  Dense all = mix(starts, keep);
  const double cost = (counts.size() - 1) * std::pow(tight + 10.0, 3);
  for (double spent = 0; spent < kMostMultiplications; spent += cost) {
    Dense next = mix(starts, [&](Dense& z, const Dense& before) {
      Dense right = unblocks * before;
      right.noalias() += rate * z * all;
      z = back_substitute(drain, std::move(right));
    });
    all.swap(next);
    if ((all - next).cwiseAbs().maxCoeff() < tolerance) return mix(turn.starts, keep);
  }
  return std::nullopt;
}

/// What an arriving bag finds: the state after the last gang before it starts, and the time V until then.
struct Found {
  Mass clear;  ///< The probability of each state with V = 0.
  Mass all;
  double mean_line = 0;  ///< E[V].
};

/// Balances the probabilities and the first moments of V by state, given the returns.
Found balance_line(const RunningChain& chain, const Turn& turn, const std::vector<double>& counts,
                   double rate, const Dense& returned) {
  const Eigen::Index tight = turn.tight();
  const Eigen::Index states = returned.rows();
  // Over a bag's turns from the states `start`: where they lead, the same weighted by their time, and the
  // second moment of that time.
  struct Passage {
    Mass to, timed;
    double square = 0;
  };
  const auto pass = [&](const Mass& start) {
    Passage part{start, Mass::Zero(states)};
    Passage bag{Mass::Zero(states), Mass::Zero(states)};
    for (std::size_t g = 1; g < counts.size(); ++g) {
      part.square += part.to.head(tight).dot(turn.square) + 2 * part.timed.head(tight).dot(turn.mean);
      part.timed = turn.after(part.timed);
      part.timed.head(tight) += part.to.head(tight) * turn.timed;
      part.to = turn.after(part.to);
      bag = {bag.to + counts[g] * part.to, bag.timed + counts[g] * part.timed,
             bag.square + counts[g] * part.square};
    }
    return bag;
  };
  // y (I - T) = right leaves one degree of freedom, which y (1 - rate t) = total takes in the first column.
  Dense equations(tight, tight);
  for (Eigen::Index state = 0; state < tight; ++state) {
    const Passage bag = pass(Mass::Unit(states, state));
    equations.col(state) = (Mass::Unit(tight, state) - bag.to.head(tight)).transpose();
    equations(0, state) = 1 - rate * bag.timed.sum();
  }
  const Eigen::PartialPivLU<Dense> factors(equations);
  const auto solve = [&](const Mass& right, double total) {
    Column side = right.head(tight).transpose();
    side(0) = total;
    return Mass(factors.solve(side).transpose());
  };
  Found found{stationary_weights(Dense(matrix_of(chain.ends, static_cast<int>(states))) + rate * returned)};
  const Passage from_clear = pass(found.clear);
  found.all = found.clear;
  found.all.head(tight) += solve(from_clear.to - found.clear * returned, rate * from_clear.timed.sum());
  found.clear /= found.all.sum();
  found.all /= found.all.sum();
  const Passage bag = pass(found.all);
  found.mean_line =
      std::max(0.0, solve(bag.timed - (found.all - found.clear) / rate, rate * bag.square / 2).sum());
  return found;
}

/// The Poisson equation h + gain = reward + (A + N B) h of the turns of a saturated cluster. With h(0) = 0
/// the first unknown is free to be the gain. It is an operator for Eigen's BiCGSTAB, multiplied by the
/// inverse of I - A: that takes a burst of starts in one step.
class PoissonEquation {
 public:
  struct Solution {
    double gain;
    Column bias;
  };

  explicit PoissonEquation(const RunningChain& chain)
      : starts_(matrix_of(chain.starts, chain.tight)),
        unblocks_(matrix_of(chain.unblocks, chain.tight)),
        drain_(drain_of(chain)),
        burst_(Sparse(Column::Ones(chain.tight).asDiagonal()) - starts_) {}

  [[nodiscard]] Eigen::Index cols() const { return drain_.cols(); }
  /// N `rates`: their integral over the time that the line is blocked.
  [[nodiscard]] Column over_time(const Column& rates) const {
    return drain_.triangularView<Eigen::Upper>().solve(rates);
  }
  /// N B h and (A + N B) h.
  [[nodiscard]] Column after_block(const Column& h) const { return over_time(unblocks_ * h); }
  [[nodiscard]] Column after_turn(const Column& h) const { return starts_ * h + after_block(h); }

  Column operator*(Column h) const {
    const double gain = std::exchange(h(0), 0);
    return h - over_burst(after_block(h).array() - gain);
  }

  [[nodiscard]] std::optional<Solution> solve(const Column& reward, double tolerance) const {
    Column unknowns = Column::Zero(cols());
    const auto entries = 8 * cols() + unblocks_.nonZeros() + drain_.nonZeros() + burst_.nonZeros();
    auto steps_left = std::min(kMostKrylovSteps, static_cast<Eigen::Index>(kMostKrylovEntries / entries));
    // A small residual over all states may still be too large in one of them.
    for (double error : {1e-3 * tolerance, 1e-6 * tolerance}) {
      Eigen::Index steps = steps_left;
      Eigen::internal::bicgstab(*this, over_burst(reward), unknowns, Eigen::IdentityPreconditioner(), steps,
                                error);
      steps_left -= steps;
      Column h = unknowns;
      const double gain = std::exchange(h(0), 0);
      // Whatever h is, the true gain lies between the least and the greatest entry of this vector.
      const Column gains = reward + after_turn(h) - h;
      if (((gains.array() - gain).abs() <= tolerance * gain).all()) return Solution{gain, h};
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Column over_burst(const Column& values) const {
    return burst_.triangularView<Eigen::Lower>().solve(values);
  }

  Sparse starts_, unblocks_, drain_, burst_;
};

}  // namespace

std::optional<double> saturated_gap(const RunningChain& chain, double tolerance) {
  const PoissonEquation turns(chain);
  const auto solved = turns.solve(turns.over_time(Column::Map(chain.blocked.data(), chain.tight)), tolerance);
  return solved ? std::optional(solved->gain) : std::nullopt;
}

std::optional<Gaps> saturated_gaps(const RunningChain& chain, double tolerance) {
  const PoissonEquation turns(chain);
  const Column mean = turns.over_time(Column::Map(chain.blocked.data(), chain.tight));
  const auto first = turns.solve(mean, tolerance);
  if (!first) return std::nullopt;
  // A turn's time plus the change in h has one mean from every state, so these costs are uncorrelated.
  const Column& h = first->bias;
  const Column squares = turns.after_turn(h.cwiseAbs2()) + 2 * turns.over_time(mean + turns.after_block(h)) -
                         h.cwiseAbs2() - 2 * first->gain * h;
  const auto second = turns.solve(squares, 10 * tolerance);
  return second ? std::optional(Gaps{first->gain, second->gain}) : std::nullopt;
}

std::optional<LineWaits> line_waits(const RunningChain& chain, const Counts& gangs, double bag_rate,
                                    double tolerance) {
  const Turn turn(chain);
  const std::vector<double> counts = by_count(gangs);
  const std::optional<Dense> returned = returns(chain, turn, counts, bag_rate, tolerance);
  if (!returned) return std::nullopt;
  Found found = balance_line(chain, turn, counts, bag_rate, *returned);

  // Follow the gangs of a bag, and average over them what each finds as its turn begins.
  LineWaits waits;
  Mass finds = Mass::Zero(found.all.size());
  Mass finds_clear = finds;
  double wait = found.mean_line;
  double before_turn = 0;
  double share = 1 / gangs.mean();  // Of all gangs, those at this position.
  for (std::size_t g = 1; g < counts.size(); ++g) {
    finds += share * found.all;
    finds_clear += share * found.clear;
    before_turn += share * wait;
    wait += found.all.head(chain.tight).dot(turn.mean);
    waits.by_position.push_back(wait);
    found.all = turn.after(found.all);
    found.clear = Mass(found.clear * turn.starts);
    share -= counts[g] / gangs.mean();
  }
  const Mass times = finds.head(chain.tight) * turn.visits;
  waits.by_size.assign(chain.largest + 1, before_turn);
  waits.delayed.assign(waits.by_size.size(), std::max(0.0, (finds - finds_clear).sum()));
  for (int state = 0; state < chain.tight; ++state) {
    for (std::size_t size = chain.idle[state] + 1; size < waits.by_size.size(); ++size) {
      waits.by_size[size] += times(state);
      waits.delayed[size] += finds_clear(state);
    }
  }
  return waits;
}

}  // namespace gangq::gang::solvers::pooled
