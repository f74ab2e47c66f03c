#pragma once
// One pooled cluster and its gangs, in the compact form that the approximations work on.

#include <algorithm>
#include <functional>
#include <vector>

#include "gangq/solvers/gang/routing.hpp"

namespace gangq::gang::solvers::pooled {

/// Gangs of one class and size.
struct Lot {
  int size = 1;
  double probability = 1;
  double mean = 1;  ///< Of the running time, which has the shape of `service`.
  const Distribution* service = nullptr;
  double spread = 1;  ///< What restarts multiply E[S^2] / E[S]^2 by.

  [[nodiscard]] double work() const { return size * mean; }
  /// E[S^2] / E[S]^2 of `service`.
  [[nodiscard]] double relative_square() const { return 1 + service->cv() * service->cv(); }
  /// E[k^2 S^2] of the running time.
  [[nodiscard]] double square_work() const { return work() * work() * relative_square() * spread; }
};

struct Pool {
  int processors = 1;
  Counts gangs;
  std::vector<Lot> lots;     ///< Those of a class are adjacent.
  double arrival_cv = 1;     ///< Of a stream of bags,
  double arrival_share = 1;  ///< of which it gets this share at random.
  double background = 0;     ///< The processors that priority jobs keep busy.
  /// The mean square of the time that a gang costs a saturated cluster, over what its work alone would cost.
  double roughness = 1;

  /// The mean of `of` over the gangs.
  template <typename Of>
  [[nodiscard]] double expect(const Of& of) const {
    double sum = 0;
    for (const Lot& lot : lots) sum += lot.probability * std::invoke(of, lot);
    return sum;
  }
  [[nodiscard]] double work() const { return expect(&Lot::work); }
  /// The mean of a value of each lot, weighted by work.
  [[nodiscard]] double by_work(const std::vector<double>& by_lot) const;
  [[nodiscard]] int largest() const { return std::ranges::max(lots, {}, &Lot::size).size; }
  [[nodiscard]] Counts sizes() const;
  /// The other gangs that arrive along with a gang, beyond those of a Poisson stream of single gangs.
  [[nodiscard]] double mates() const {
    return gangs.moment(2) / gangs.mean() - 1 + arrival_share * (arrival_cv * arrival_cv - 1) * gangs.mean();
  }
  /// The coefficient of variation of the running time of a random task.
  [[nodiscard]] double service_cv() const;
  /// About E[min(S, S')] / E[S]: the share of their time that gangs which start together run together.
  [[nodiscard]] double overlap() const { return 1 / (1 + service_cv()); }
};

/// Where there are hundreds of sizes, those of a class that agree in four binary digits form one lot.
/// The pool refers to the classes of `stream`.
Pool pool_of(const System& system, const Stream& stream);

/// The smallest unit of processors that divides all sizes or, failing that, keeps the largest gang and the
/// cluster within so many units.
int unit_for(const Pool& pool, int most_per_gang, int most_per_cluster);

/// `pool` counted in `unit`s, with one lot for each size in increasing order, no `service`, Poisson arrivals
/// and no priority jobs. A size between two units is rounded either way so that its mean is kept; it may
/// become 0.
Pool coarsened(const Pool& pool, int unit);

/// The mean waits of a pool's gangs.
struct Waits {
  std::vector<double> by_position;  ///< Of a bag's first gang, its second, and so on.
  std::vector<double> extra;        ///< By lot: what it waits more than the average gang.
  std::vector<double> delayed;      ///< By lot: the probability of waiting.
  /// How far a bag is held up by whichever of its gangs has the largest `extra`, from 0 (FCFS) to 1.
  double straggling = 0;
  double scatter =
      0;  ///< Gangs of one size start apart too: a bag of g waits this times log g mean waits more.

  /// Over all gangs.
  [[nodiscard]] double mean(const Counts& gangs) const;
  [[nodiscard]] double mean_delayed(const Pool& pool) const;
  /// Makes `by_lot` the mean waits, for a policy that starts the gangs of a bag in any order.
  void spread_over(const Pool& pool, const std::vector<double>& by_lot);
};

}  // namespace gangq::gang::solvers::pooled
