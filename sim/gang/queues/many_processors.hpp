#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "gangq/sim/gang/floor.hpp"
#include "gangq/sim/gang/queues/levels.hpp"
#include "gangq/sim/gang/queues/wait_lists.hpp"
#include "gangq/sim/gang/queues/watch_lists.hpp"

namespace gangq::gang::sim {

/// Any number of processors with their queues, as lists. No step looks at all of them.
/// ProcessorQueues says what each method does.
class ManyProcessors {
 public:
  using Set = ProcessorList;
  using Job = PlacedGang<Set>;
  static constexpr int kLongestYouth = 1;  ///< See Aging. Any gang that waits sees many here.

  explicit ManyProcessors(Floor& floor);

  [[nodiscard]] int cluster_of(int processor) const { return queues_[processor].cluster; }
  [[nodiscard]] int length(int processor) const { return queues_[processor].length; }
  [[nodiscard]] bool idle(int processor) const { return !states_[processor].busy; }
  [[nodiscard]] bool idle(const Set& set) const { return blocked(set) == 0; }

  /// With many processors the time goes to cache misses, so the state of the next finishes is fetched early.
  [[gnu::always_inline]] void anticipate() const {
    if (const Gang* later = floor_.finishes.upcoming(3)) prefetch_record(static_cast<const Job*>(later));
    if (const Gang* soon = floor_.finishes.upcoming(1)) {
      __builtin_prefetch(soon->bag);
      const std::optional<Levels>& shortest = clusters_[soon->cluster].shortest;
      const Job& job = *static_cast<const Job*>(soon);
      for (const int processor : job.at) {
        prefetch(processor);
        if (shortest && !job.spread) shortest->prefetch(processor);
      }
    }
    if (const Gang* next = floor_.finishes.upcoming(0); next != nullptr && watching_)
      watching_->prefetch_watchers(static_cast<const Job*>(next)->at);
  }

  [[gnu::noinline]] void place(Job& job);
  void join(const Set& set) {
    if (counts_lengths_) lengthen(set, 1);
  }
  void leave(const Set& set) {
    if (counts_lengths_) lengthen(set, -1);
  }

  [[gnu::noinline]] void occupy(const Set& set, Job& job);
  [[gnu::noinline]] void release(const Set& set);
  [[nodiscard]] Job& holder(int processor) const { return *holders_[processor]; }

  void claim(int processor, bool claimed);
  int pick_unclaimed(int cluster);

  void enqueue(Job& job) {
    if (waiting_) return waiting_->add(job, blocked(job.at));
    if (!watching_) begin_watching();
    watching_->add(job);
  }
  void dequeue(Job& job) { watching_ ? watching_->remove(job) : waiting_->remove(job); }
  void decline(const Job& job) {
    if (watching_) watching_->put_back(job);
  }
  template <typename Offer>
  bool offer_unblocked(bool /*alone*/, const Offer& offer) {
    if (watching_) {
      watching_->for_each_unblocked(offer);
    } else if (waiting_) {
      for (Job* job : waiting_->unblocked()) offer(*job);
      waiting_->unblocked().clear();
    }
    return true;
  }

  void close(int processor, bool closed);
  int targets(int cluster);
  [[gnu::noinline]] Set pick_targets(int cluster, int count);
  [[gnu::noinline]] Candidate candidate();

  template <typename Visit>
  void for_each_share(const Set& set, const Visit& visit) const {
    for (const int processor : set) visit(cluster_of(processor), 1);
  }

  [[nodiscard]] int share(const Set& set, int cluster) const {
    return std::ranges::count(set, cluster, [&](int processor) { return cluster_of(processor); });
  }

  [[gnu::noinline]] [[nodiscard]] Set take_blocked(Set& set) const;
  static void merge(Set& set, const Set& other) { set.insert(set.end(), other.begin(), other.end()); }
  [[nodiscard]] static bool contains(const Set& set, int processor) {
    return std::ranges::count(set, processor) > 0;
  }
  [[nodiscard]] static int size(const Set& set) { return static_cast<int>(set.size()); }

 private:
  struct Queue {
    int length = 0;  // Only where `counts_lengths_`.
    int cluster = 0;
  };
  struct State {
    bool busy : 1 = false;
    bool closed : 1 = false;
    bool claimed : 1 = false;
    bool changed : 1 = false;  // It is in `changed_`.
    bool drawn : 1 = false;    // For the gang that is being placed.
  };
  /// Each set of levels is kept only where the rules ask for it.
  struct Cluster {
    int first;
    int size;
    int horizon = 0;                 // No longer queue has had to take a task yet.
    std::optional<Levels> shortest;  // The processors up to the horizon.
    std::optional<Levels> targets;
    std::optional<Levels> unclaimed;
  };

  [[nodiscard]] int blocked(const Set& set) const {
    int count = 0;
    for (const int processor : set) count += states_[processor].busy ? 1 : 0;
    return count;
  }
  [[gnu::noinline]] void lengthen(const Set& set, int change);
  void place_at_random(Job& job, const Cluster& cluster);
  [[gnu::always_inline]] void prefetch(int processor) const {
    __builtin_prefetch(&states_[processor]);
    if (counts_lengths_) __builtin_prefetch(&queues_[processor]);
    if (watching_) watching_->prefetch(processor);
    if (waiting_) waiting_->prefetch(processor);
  }
  [[gnu::noinline]] void begin_watching();
  void note_change(int processor);
  [[gnu::noinline]] void file_changes();
  Levels& cluster_with_shortest_target();
  Job* nearest(Migration reach);
  bool finds_targets(const Job& job, Migration reach);

  Floor& floor_;
  Draws draws_;
  Draws* ties_;
  bool migrates_;
  bool notes_changes_;
  bool counts_lengths_;
  int idle_ = floor_.system.processors();
  int targets_ = 0;
  std::vector<Queue> queues_;
  std::vector<State> states_;
  std::vector<Job*> holders_;  // Only where there are priority jobs.
  std::vector<Cluster> clusters_;
  std::vector<int> changed_;  // Processors that `targets` and `unclaimed` do not show as they are now.
  std::vector<int> needs_;    // By cluster; all zero between calls.
  std::optional<WaitLists> waiting_;    // With migration.
  std::optional<WatchLists> watching_;  // Without it, once a gang has had to wait.
};

}  // namespace gangq::gang::sim
