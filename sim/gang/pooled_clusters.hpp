#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "gangq/sim/gang/policy.hpp"

namespace gangq::gang::sim {

/// Clusters with one queue each, in which a gang takes any idle processors. See Run for the interface.
class PooledClusters {
 public:
  using Job = Gang;
  static constexpr bool kHoldsEachTask = false;

  explicit PooledClusters(Floor& floor);

  void admit(Gang& gang) {
    Cluster& cluster = touch(gang.cluster);
    cluster.pool.load_.waiting += gang.tasks;
    if (floor_.observer != nullptr) floor_.observer->arrived(gang, {}, floor_.now);
    if (cluster.ranking == nullptr) return cluster.policy->enqueue(gang);
    gang.order.rank = cluster.ranking->rank(gang);
    cluster.ranking->enqueue(gang);
  }
  void admit_priority(Gang& job);

  void finish(Gang& gang) {
    Cluster& cluster = touch(gang.cluster);
    cluster.pool.vacate(gang);
    if (cluster.ranking == nullptr) cluster.policy->released(gang);
  }
  [[gnu::noinline]] void finish_priority(Gang& job);

  static double until_reservation(double time) { return time; }
  static void end_reservations() {}
  static void anticipate() {}

  void pass() {
    if (!changed_before_.empty()) [[unlikely]]
      return pass_all();
    if (changed_ != nullptr) pass(*std::exchange(changed_, nullptr));
  }

 private:
  /// The priority jobs of one processor. The first runs.
  struct Claim {
    Line<Gang> jobs;
    int length = 0;
  };
  struct Cluster {
    Pool pool;
    std::unique_ptr<Policy> policy;
    OrderPolicy* ranking;  // The same policy if it is of this kind, whose calls then need no dispatch.
    int first_processor;
    std::vector<Claim> claims;
    std::vector<int> unused_claims;
  };

  Cluster& touch(int index) {
    Cluster& cluster = clusters_[index];
    if (&cluster == changed_) return cluster;
    if (changed_ != nullptr) [[unlikely]]
      note_changed();
    changed_ = &cluster;
    cluster.pool.load_.advance(floor_.now);
    return cluster;
  }
  static void pass(Cluster& cluster) {
    if (cluster.ranking != nullptr) {
      cluster.ranking->pass(cluster.pool);
    } else if (cluster.pool.load_.waiting > 0) {
      cluster.policy->pass(cluster.pool);
    }
  }
  [[gnu::noinline]] void note_changed();
  [[gnu::noinline]] void pass_all();
  int claim_processor(Cluster& cluster);
  Gang& draw_victim(const Pool& pool);
  void run_priority(Cluster& cluster, Gang& job);

  Floor& floor_;
  std::vector<Cluster> clusters_;
  // The last cluster that this instant has changed, which is mostly the only one, and the others.
  Cluster* changed_ = nullptr;
  std::vector<Cluster*> changed_before_;
};

}  // namespace gangq::gang::sim
