#pragma once
// A workload in a few bands, so that the cost of solving does not grow with the number of sizes.

#include <vector>

#include "gangq/models/gang/system.hpp"

namespace gangq::gang::solvers::queues {

/// The gangs of a range of sizes.
struct Band {
  double probability = 0;
  double tasks = 0;             ///< Their mean.
  double work = 0;              ///< E[tasks * service].
  std::vector<double> classes;  ///< The share of each class of the bags among them.

  /// P(service > time).
  [[nodiscard]] double survival(const Bags& bags, double time) const;
};

/// In increasing order of size. Up to 12 pairs of a size and a class stay as they are.
std::vector<Band> bands_of(const Bags& bags);

/// At most 12 counts with about the same distribution.
Counts coarsened(const Counts& counts);

}  // namespace gangq::gang::solvers::queues
