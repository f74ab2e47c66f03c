#include "gangq/sim/gang/pooled_clusters.hpp"

#include "gangq/sim/gang/placements.hpp"
#include "gangq/sim/gang/run.hpp"

namespace gangq::gang::sim {

PooledClusters::PooledClusters(Floor& floor) : floor_(floor) {
  int first_processor = 0;
  for (int index = 0; index < std::ssize(floor.loads); ++index) {
    std::unique_ptr<Policy> policy = make_policy(floor.system.scheduler.policy);
    auto* ranking = dynamic_cast<OrderPolicy*>(policy.get());
    clusters_.push_back({Pool(floor, index), std::move(policy), ranking, first_processor});
    first_processor += floor.system.clusters[index];
  }
}

void PooledClusters::admit_priority(Gang& job) {
  Cluster& cluster = touch(job.cluster);
  const int processors = cluster.pool.processors();
  job.slot = std::ssize(cluster.claims) - std::ssize(cluster.unused_claims) < processors
                 ? claim_processor(cluster)
                 : crowded_processor(floor_, processors, [&](int at) { return cluster.claims[at].length; });
  if (floor_.observer != nullptr) {
    const int processor = cluster.first_processor + job.slot;
    floor_.observer->arrived(job, {&processor, 1}, floor_.now);
  }
  Claim& claim = cluster.claims[job.slot];
  claim.jobs.push(job);
  ++cluster.pool.load_.queued;
  if (++claim.length == 1) run_priority(cluster, job);
}

void PooledClusters::finish_priority(Gang& job) {
  Cluster& cluster = touch(job.cluster);
  Claim& claim = cluster.claims[job.slot];
  claim.jobs.pop();
  --cluster.pool.load_.busy;
  cluster.policy->released(job);
  if (--claim.length == 0) {
    cluster.unused_claims.push_back(job.slot);
  } else {
    run_priority(cluster, *claim.jobs.first());
  }
}

void PooledClusters::note_changed() { changed_before_.push_back(std::exchange(changed_, nullptr)); }

void PooledClusters::pass_all() {
  note_changed();
  std::ranges::sort(changed_before_);
  changed_before_.erase(std::ranges::unique(changed_before_).begin(), changed_before_.end());
  for (Cluster* cluster : changed_before_) pass(*cluster);
  changed_before_.clear();
}

// Takes a processor that has no priority job, stopping the gang that runs on it.
int PooledClusters::claim_processor(Cluster& cluster) {
  Pool& pool = cluster.pool;
  if (cluster.unused_claims.empty()) {
    cluster.unused_claims.push_back(static_cast<int>(cluster.claims.size()));
    cluster.claims.emplace_back();
  }
  const auto unclaimed = pool.processors() - std::ssize(cluster.claims) + std::ssize(cluster.unused_claims);
  const bool at_random = floor_.system.priority.placement == PriorityPlacement::random;
  if (at_random ? std::cmp_greater_equal(floor_.ties.below(unclaimed), pool.idle()) : pool.idle() == 0) {
    Gang& victim = draw_victim(pool);
    cluster.policy->released(victim);
    pool.interrupt(victim, floor_.system.priority.restart);
    cluster.policy->enqueue(victim);
  }
  const int claim = cluster.unused_claims.back();
  cluster.unused_claims.pop_back();
  return claim;
}

// The gang on a random one of the processors that run gangs, by rejection.
Gang& PooledClusters::draw_victim(const Pool& pool) {
  const int widest = std::min<int>(floor_.census.sizes.back(), pool.load_.busy);
  for (;;) {
    Gang& gang = *pool.running_[floor_.ties.below(pool.running_.size())];
    if (std::cmp_less(floor_.ties.below(widest), gang.tasks)) return gang;
  }
}

void PooledClusters::run_priority(Cluster& cluster, Gang& job) {
  --cluster.pool.load_.queued;
  ++cluster.pool.load_.busy;
  floor_.start(job);
  cluster.policy->seized(job);
}

Replication run_pooled(const Setup& setup) { return Run<PooledClusters>(setup).simulate(); }

}  // namespace gangq::gang::sim
