#pragma once
// What routing and priority jobs give each cluster to do.

#include <vector>

#include "gangq/solvers/gang/queues/bands.hpp"
#include "gangq/solvers/gang/queues/waits.hpp"
#include "gangq/solvers/gang/routing.hpp"

namespace gangq::gang::solvers::queues {

/// The work of one cluster, or of each of several that are alike.
struct Offer {
  Stream stream;
  std::vector<int> members;  ///< The clusters, from 0.
  int block = 1;             ///< The processors that count as one in `stream` and in all that follows.
  std::vector<Band> bands;
  Cluster cluster;         ///< A group per band, then one for priority jobs if there are any.
  double utilization = 0;  ///< Without reserved time or tasks that migrate to other clusters.

  // Per band:
  std::vector<double> interruptions;
  std::vector<double> lost_time;  ///< Running time less service time.
  Waits moving;                   ///< The overhead of migration.

  Queueing queueing;

  /// Of all bags, for all members together.
  [[nodiscard]] double share() const { return stream.share * static_cast<double>(members.size()); }
  /// The mean number of tasks that wait per processor.
  [[nodiscard]] double queue() const { return waiting_tasks(cluster, queueing.waits) / cluster.processors; }
  /// The mean wait of a task that is found waiting, in mean service times; infinite where it cannot keep up.
  [[nodiscard]] double waited() const;
};

Offer offer_of(Stream stream, const Priority& priority);

/// The offers of the clusters that receive bags. `takes` is that of `split`, and `saturations` has one
/// for each cluster.
std::vector<Offer> offers_of(const System& system, const Takes& takes,
                             const std::vector<Saturation>& saturations);

/// The number of processors with which a cluster is solved. A larger one behaves as a multiple of that.
int solved_processors(int processors, int largest_gang);

}  // namespace gangq::gang::solvers::queues
