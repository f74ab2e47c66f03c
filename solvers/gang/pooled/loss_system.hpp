#pragma once
// A cluster without a queue: a gang that does not fit is lost. It tells how often each size finds room.

#include <vector>

#include "gangq/solvers/gang/pooled/pool.hpp"

namespace gangq::gang::solvers::pooled {

class LossSystem {
 public:
  /// `busy` processors are offered. With no end of processors, the number of running gangs would have `peak`
  /// times its mean as its variance.
  LossSystem(const Pool& pool, double busy, double peak);

  /// The share of time with fewer than `size` idle processors.
  [[nodiscard]] double blocking(int size) const;
  /// The probability that a gang leaves no room for the next.
  [[nodiscard]] double filling() const;

 private:
  [[nodiscard]] std::vector<double> held(double order) const;

  int unit_;
  Pool coarse_;
  double beta_ = 0;  // The number n of running gangs has P(n) = (beta + (order - beta) / n) P(n - 1).
  double order_ = 0;
  std::vector<double> held_;  // Up to a factor, the probability that so many units are busy.
};

}  // namespace gangq::gang::solvers::pooled
