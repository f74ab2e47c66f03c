#pragma once

#include <functional>
#include <map>
#include <vector>

#include "gangq/solvers/gang/queues/load_curve.hpp"
#include "gangq/solvers/gang/queues/offer.hpp"

namespace gangq::gang::solvers::queues {

/// Finds the split at which least-loaded routing finds the clusters equally full. It remembers the clusters
/// that it has solved, so a search over the rates of one system needs few more.
class LeastLoaded {
 public:
  /// The offers of a split, with their waits.
  using Solver = std::function<std::vector<Offer>(const Takes&)>;

  std::vector<Offer> balanced(const System& system, const Solver& solve);

 private:
  /// The clusters of one size.
  struct Kind {
    LoadCurve curve;
    double half_bag = 0;  ///< In tasks per processor.

    [[nodiscard]] double fullness_at(double level) const;
  };

  std::map<int, Kind> kinds_;
};

}  // namespace gangq::gang::solvers::queues
