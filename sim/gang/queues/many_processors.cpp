#include "gangq/sim/gang/queues/many_processors.hpp"

#include <algorithm>
#include <utility>

#include "gangq/sim/gang/placements.hpp"
#include "gangq/sim/gang/queues/processor_queues.hpp"
#include "gangq/sim/gang/run.hpp"

namespace gangq::gang::sim {

ManyProcessors::ManyProcessors(Floor& floor)
    : floor_(floor),
      draws_(floor.ties),
      ties_(floor.system.dispatch.ties == Ties::random ? &draws_ : nullptr),
      migrates_(floor.system.scheduler.migration != Migration::none),
      notes_changes_(migrates_ || floor.census.has_priority),
      counts_lengths_(notes_changes_ || floor.system.dispatch.placement == Placement::shortest),
      states_(floor.system.processors()),
      holders_(floor.census.has_priority ? floor.system.processors() : 0),
      needs_(floor.loads.size()) {
  if (migrates_) waiting_.emplace(floor.system.processors(), static_cast<int>(floor.loads.size()));
  for (const int size : floor.system.clusters) {
    const auto first = static_cast<int>(queues_.size());
    queues_.resize(first + size, {.cluster = static_cast<int>(clusters_.size())});
    Cluster& cluster = clusters_.emplace_back(Cluster{first, size});
    if (floor.system.dispatch.placement == Placement::shortest) cluster.shortest.emplace(first, size, ties_);
    if (migrates_) cluster.targets.emplace(first, size, ties_);
    if (floor.census.has_priority) cluster.unclaimed.emplace(first, size, &draws_);
    for (int processor = first; processor < first + size; ++processor) lengthen({processor}, 0);
  }
}

void ManyProcessors::place(Job& job) {
  Cluster& cluster = clusters_[job.cluster];
  job.at.resize(job.tasks, boost::container::default_init);
  if (!cluster.shortest) return place_at_random(job, cluster);
  while (cluster.shortest->size() < job.tasks) {
    cluster.horizon = 2 * cluster.horizon + 1;
    for (int at = cluster.first; at < cluster.first + cluster.size; ++at) lengthen({at}, 0);
  }
  for (int& processor : job.at) prefetch(processor = cluster.shortest->pop_shortest());
}

void ManyProcessors::place_at_random(Job& job, const Cluster& cluster) {
  for (int& processor : job.at) {
    do {
      processor = cluster.first + draws_.below(cluster.size);
      prefetch(cluster.first + draws_.later(cluster.size));
    } while (states_[processor].drawn);
    states_[processor].drawn = true;
  }
  for (const int processor : job.at) states_[processor].drawn = false;
}

void ManyProcessors::lengthen(const Set& set, int change) {
  for (const int processor : set) {
    Queue& queue = queues_[processor];
    Cluster& cluster = clusters_[queue.cluster];
    queue.length += change;
    note_change(processor);
    if (cluster.shortest)
      cluster.shortest->set(processor, queue.length <= cluster.horizon ? queue.length : Levels::kAbsent);
  }
}

void ManyProcessors::occupy(const Set& set, Job& job) {
  idle_ -= size(set);
  for (const int processor : set) {
    states_[processor].busy = true;
    if (!holders_.empty()) holders_[processor] = &job;
    note_change(processor);
    if (waiting_) waiting_->block(processor);
  }
  if (watching_) watching_->block(set, floor_.now + job.remaining);
}

void ManyProcessors::release(const Set& set) {
  idle_ += size(set);
  for (const int processor : set) {
    states_[processor].busy = false;
    note_change(processor);
    if (waiting_) waiting_->unblock(processor);
  }
  if (watching_) watching_->unblock(set);
}

void ManyProcessors::begin_watching() {
  watching_.emplace(floor_.system.processors());
  for (int processor = 0; processor < std::ssize(states_); ++processor) {
    if (!idle(processor)) watching_->block({processor}, floor_.now);
  }
}

void ManyProcessors::claim(int processor, bool claimed) {
  states_[processor].claimed = claimed;
  note_change(processor);
}

void ManyProcessors::close(int processor, bool closed) {
  states_[processor].closed = closed;
  note_change(processor);
}

void ManyProcessors::note_change(int processor) {
  if (!notes_changes_ || states_[processor].changed) return;
  states_[processor].changed = true;
  changed_.push_back(processor);
  if (const auto& targets = clusters_[cluster_of(processor)].targets) targets->prefetch(processor);
}

void ManyProcessors::file_changes() {
  const bool at_random = floor_.system.priority.placement == PriorityPlacement::random;
  for (const int processor : changed_) {
    State& state = states_[processor];
    Cluster& cluster = clusters_[cluster_of(processor)];
    state.changed = false;
    if (cluster.targets) {
      targets_ -= cluster.targets->size();
      cluster.targets->set(processor, state.busy || state.closed ? Levels::kAbsent : length(processor));
      targets_ += cluster.targets->size();
    }
    if (cluster.unclaimed)
      cluster.unclaimed->set(processor, state.claimed ? Levels::kAbsent : at_random ? 0 : length(processor));
  }
  changed_.clear();
}

int ManyProcessors::pick_unclaimed(int cluster) {
  file_changes();
  Levels& unclaimed = *clusters_[cluster].unclaimed;
  return unclaimed.size() == 0 ? -1 : unclaimed.pop_shortest();
}

int ManyProcessors::targets(int cluster) {
  if (!changed_.empty()) file_changes();
  return cluster == kAnyCluster ? targets_ : clusters_[cluster].targets->size();
}

ManyProcessors::Set ManyProcessors::pick_targets(int cluster, int count) {
  file_changes();
  targets_ -= count;
  Set picked(count);
  for (int& processor : picked) {
    processor = (cluster == kAnyCluster ? cluster_with_shortest_target() : *clusters_[cluster].targets)
                    .pop_shortest();
  }
  for (const int processor : picked) prefetch(processor);
  return picked;
}

// Clusters that tie are drawn in proportion to their tied processors, so that each is equally likely.
Levels& ManyProcessors::cluster_with_shortest_target() {
  Levels* best = nullptr;
  int tied = 0;
  for (Cluster& cluster : clusters_) {
    if (cluster.targets->size() == 0) continue;
    const auto [length, ties] = cluster.targets->shortest();
    if (best == nullptr || length < best->shortest().length) {
      best = &*cluster.targets;
      tied = ties;
    } else if (ties_ != nullptr && length == best->shortest().length && ties_->below(tied += ties) < ties) {
      best = &*cluster.targets;
    }
  }
  return *best;
}

// A gang needs a target for each task on a busy processor, and cannot use those that it is on.
bool ManyProcessors::finds_targets(const Job& job, Migration reach) {
  const auto needs = [&](int processor) { return states_[processor].busy || !states_[processor].closed; };
  if (reach == Migration::grid || !job.spread) {
    const int room = targets(reach == Migration::grid ? kAnyCluster : job.cluster);
    return job.tasks <= room || std::ranges::count_if(job.at, needs) <= room;
  }
  for (const int processor : job.at) needs_[cluster_of(processor)] += needs(processor) ? 1 : 0;
  bool found = true;
  for (const int processor : job.at) {
    const int cluster = cluster_of(processor);
    found = std::exchange(needs_[cluster], 0) <= targets(cluster) && found;
  }
  return found;
}

Candidate ManyProcessors::candidate() {
  waiting_->unblocked().clear();  // Left over where the policy forbids overtaking.
  if (!waiting_->has_exposed()) return {};
  if (Job* job = nearest(Migration::local)) return {job, true, blocked(job->at)};
  Job* job = floor_.system.scheduler.migration == Migration::grid ? nearest(Migration::grid) : nullptr;
  return {job, false, job != nullptr ? blocked(job->at) : 0};
}

ManyProcessors::Job* ManyProcessors::nearest(Migration reach) {
  const auto room = [this, reach](int cluster) -> WaitLists::Room {
    if (reach == Migration::grid || cluster == kAnyCluster) return {idle_, targets(kAnyCluster)};
    return {static_cast<int>(floor_.loads[cluster].idle()), targets(cluster)};
  };
  return waiting_->nearest(room, [this, reach](const Job& job) { return finds_targets(job, reach); });
}

ManyProcessors::Set ManyProcessors::take_blocked(Set& set) const {
  const auto busy = std::partition(set.begin(), set.end(), [&](int processor) { return idle(processor); });
  Set blocked(busy, set.end());
  set.erase(busy, set.end());
  return blocked;
}

Replication run_on_many(const Setup& setup) { return Run<ProcessorQueues<ManyProcessors>>(setup).simulate(); }

}  // namespace gangq::gang::sim
