#include "gangq/solvers/gang/levelling.hpp"

#include <algorithm>
#include <vector>

#include "gangq/solvers/gang/stability/balance.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers {
namespace {

/// Neighbouring cluster sizes at one level, and the work that they share.
struct Basin {
  std::vector<int> sizes;
  double work = 0;
  double level = 0;
};

}  // namespace

// Work can move only to larger clusters. So going up the sizes, a basin that stands higher than the next
// spills into it.
Levelled levelled(const System& system, double rate, const WorkAtLevel& work_at) {
  std::map<int, int> counts;
  for (const int size : system.clusters) ++counts[size];
  const std::map<int, double> fitting = cost_of_fitting_bags(system.bags(), system.clusters, gang_work);
  const auto settle = [&](Basin& basin) {
    const auto excess = [&](double level) {
      double work = 0;
      for (const int size : basin.sizes) work += counts[size] * work_at(size, level);
      return work - basin.work;
    };
    double high = 1;
    while (excess(high) < 0) high *= 2;
    basin.level = queueing::find_root(excess, 0, high, 1e-9);
  };

  std::vector<Basin> basins;
  double fitted = 0;
  for (const auto& [size, work] : fitting) {
    Basin basin{{size}, rate * std::max(0.0, work - fitted)};
    fitted = work;
    for (settle(basin); !basins.empty() && basins.back().level > basin.level; settle(basin)) {
      basin.sizes.insert_range(basin.sizes.begin(), basins.back().sizes);
      basin.work += basins.back().work;
      basins.pop_back();
    }
    basins.push_back(std::move(basin));
  }

  Levelled result;
  double taken = 0;
  for (const Basin& basin : basins) {
    for (const int size : basin.sizes) {
      const double left = rate * fitting.at(size) - taken;
      const double work = counts[size] * work_at(size, basin.level);
      result.takes[size] = size == basin.sizes.back() || work >= left ? 1 : work / left;
      result.levels[size] = basin.level;
      taken += result.takes[size] * left;
    }
  }
  return result;
}

}  // namespace gangq::gang::solvers
