#pragma once
// What the upper and the lower limits share: a measure of the arriving work, held against what drains it.

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "gangq/solvers/gang/routing.hpp"

namespace gangq::gang::solvers {

/// What a gang of `tasks` adds to the measure on a cluster of `processors`.
using Cost = std::function<double(const Distribution& service, int tasks, int processors)>;
/// The rate at which a cluster drains the measure.
using Drain = std::function<double(const Stream& stream)>;

/// The Cost in processor time.
inline double gang_work(const Distribution& service, int tasks, int /*processors*/) {
  return tasks * service.mean();
}

struct Balance {
  double rate = 0;             ///< Of bags.
  std::optional<int> cluster;  ///< The one that reaches it first. Absent where all do.
};

/// The measure that one bag brings to a cluster of `processors`.
double cost_per_bag(const Bags& bags, int processors, const Cost& cost);

/// For each of the cluster `sizes`: the part of a bag's mean cost, on the largest of them, that comes in bags
/// whose gangs all fit that size.
std::map<int, double> cost_of_fitting_bags(const Bags& bags, const std::vector<int>& sizes, const Cost& cost);

/// The largest rate at which each cluster drains what the routing must send it. Under `least-loaded` the
/// cost is that on the largest cluster, and the bags too wide for a cluster are shared by the larger ones.
Balance balance(const System& system, const std::vector<Stream>& streams, const Cost& cost,
                const Drain& drain);

/// The lowest of `rates`, which belong to `streams`.
Balance lowest(const std::vector<Stream>& streams, const std::vector<double>& rates);

}  // namespace gangq::gang::solvers
