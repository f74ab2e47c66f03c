#pragma once
// How routing divides the stream of bags among the clusters.

#include <map>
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

/// By cluster size: the share that those clusters take of the bags that fit them and went to no smaller one.
using Takes = std::map<int, double>;

/// The stream of each cluster that receives bags. `takes` is ignored where routing is by gangs. By default
/// it is that of `random` routing, which is a first guess for `least-loaded`.
std::vector<Stream> split(const System& system, const Takes& takes = {});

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
