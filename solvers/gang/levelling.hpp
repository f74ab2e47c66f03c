#pragma once
// Least-loaded routing as a random split: the work fills the clusters to one level, as far as the bags fit.

#include <functional>
#include <map>

#include "gangq/solvers/gang/routing.hpp"

namespace gangq::gang::solvers {

/// The work per unit time that puts one cluster of `processors` at `level`. It is 0 at level 0, and grows
/// without bound.
using WorkAtLevel = std::function<double(int processors, double level)>;

struct Levelled {
  Takes takes;
  std::map<int, double> levels;  ///< By cluster size. Small clusters that few bags fit stay lower.
};

/// At the bag rate `rate`.
Levelled levelled(const System& system, double rate, const WorkAtLevel& work_at);

}  // namespace gangq::gang::solvers
