#pragma once
// How routing divides the stream of bags among the clusters.

#include <vector>

#include "gangq/models/gang/system.hpp"

namespace gangq::gang::solvers {

/// The bags that go to one cluster.
struct Stream {
  int cluster = 0;  ///< From 0.
  int processors = 1;
  double share = 1;  ///< Of all bags.
  /// The rate, gang counts and classes that the cluster sees. Thinning moves `arrival_cv` towards 1.
  Bags bags;
  /// Whether its gangs are independent of each other. They are not where a bag's largest gang decides
  /// among which clusters it is routed; the marginal laws in `bags` are exact all the same.
  bool independent = true;
};

/// The stream of each cluster that receives bags. Unless routing is by gangs, a bag chooses among the
/// clusters that can hold it in proportion to `weights`, by default their sizes. That is exact for `random`
/// routing and a first guess for `least-loaded`.
std::vector<Stream> split(const System& system, std::vector<double> weights = {});

/// Whether each bag's cluster is chosen without a look at the state.
bool has_fixed_split(const System& system);

/// Whether nothing that happens in one cluster affects another.
bool has_separate_clusters(const System& system);

/// A system of `count` clusters like the stream's, each with its bags and its priority jobs.
System alone(const System& system, const Stream& stream, int count = 1);

/// The rate at which priority jobs reach each cluster, and the processors that they keep busy there.
double priority_rate_per_cluster(const System& system);
double priority_load_per_cluster(const System& system);

}  // namespace gangq::gang::solvers
