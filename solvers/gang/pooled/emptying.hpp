#pragma once
// A gang that needs all or nearly all of the cluster waits for the last of all gangs before it. That depends
// on their number and on the far tail of their service, which a small chain does not keep.

#include "gangq/solvers/gang/pooled/pool.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::pooled {

/// A saturated cluster from the end of one such gang to the end of the next.
class Emptying {
 public:
  struct Cost {
    double wait = 0;      ///< The mean time from the last start until the widest fits.
    double variance = 0;  ///< That the cycle adds to the time for many gangs.
  };

  /// Those are the widest of `pool`. The others keep `busy` processors busy where they are alone.
  Emptying(const Pool& pool, double busy);

  /// The share of the gangs that are the widest.
  [[nodiscard]] double share() const { return share_; }
  /// `running(t)` is the share of all gangs that are narrower and run for longer than t. So many of them
  /// as are `spared` fit beside the widest.
  [[nodiscard]] Cost cost(const queueing::Function& running, double spared) const;

 private:
  double share_ = 0;
  double own_ = 0;  // Their mean running time.
  int burst_ = 1;   // So many gangs start at once in the empty cluster,
  double gap_ = 0;  // and the rest so far apart.
  std::vector<double> times_;
};

}  // namespace gangq::gang::solvers::pooled
