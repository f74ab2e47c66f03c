#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "gangq/sim/gang/floor.hpp"
#include "gangq/sim/gang/queues/levels.hpp"
#include "gangq/sim/gang/queues/wait_lists.hpp"

namespace gangq::gang::sim {

/// Any number of processors with their queues, as lists. No step looks at all of them.
/// ProcessorQueues says what each method does.
class ManyProcessors {
 public:
  using Set = ProcessorList;
  using Job = PlacedGang<Set>;
  static constexpr int kLongestYouth = 1;  ///< See Aging. Any gang that waits sees many here.

  explicit ManyProcessors(Floor& floor);

  [[nodiscard]] int cluster_of(int processor) const { return states_[processor].cluster; }
  [[nodiscard]] int length(int processor) const { return states_[processor].length; }
  [[nodiscard]] bool idle(int processor) const { return !states_[processor].busy; }
  [[nodiscard]] bool idle(const Set& set) const { return blocked(set) == 0; }

  /// With many processors the time goes to cache misses, so the state of the next finishes is fetched early.
  [[gnu::always_inline]] void anticipate() const {
    if (const Gang* later = floor_.finishes.upcoming(2)) prefetch_record(static_cast<const Job*>(later));
    if (const Gang* next = floor_.finishes.upcoming(0)) {
      __builtin_prefetch(next->bag);
      const std::optional<Levels>& shortest = clusters_[next->cluster].shortest;
      const Job& job = *static_cast<const Job*>(next);
      for (const int processor : job.at) {
        prefetch(processor);
        if (shortest && !job.spread) shortest->prefetch(processor);
      }
    }
  }

  [[gnu::noinline]] void place(Job& job);
  void join(const Set& set) { lengthen(set, 1); }
  void leave(const Set& set) { lengthen(set, -1); }

  [[gnu::noinline]] void occupy(const Set& set, Job& job);
  [[gnu::noinline]] void release(const Set& set);
  [[nodiscard]] Job& holder(int processor) const { return *holders_[processor]; }

  void claim(int processor, bool claimed);
  int pick_unclaimed(int cluster);

  void enqueue(Job& job) { waiting_.add(job, blocked(job.at)); }
  void dequeue(Job& job) { waiting_.remove(job); }
  template <typename Offer>
  bool offer_unblocked(bool /*alone*/, const Offer& offer) {
    for (Job* job : waiting_.unblocked()) offer(*job);
    waiting_.unblocked().clear();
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

  [[gnu::noinline]] [[nodiscard]] Set take_blocked(Set& set) const;
  static void merge(Set& set, const Set& other) { set.insert(set.end(), other.begin(), other.end()); }
  [[nodiscard]] static bool contains(const Set& set, int processor) {
    return std::ranges::count(set, processor) > 0;
  }
  [[nodiscard]] static int size(const Set& set) { return static_cast<int>(set.size()); }

 private:
  struct State {
    int length = 0;
    std::int16_t cluster = 0;
    bool busy = false;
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
    waiting_.prefetch(processor);
  }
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
  int idle_ = floor_.system.processors();
  int targets_ = 0;
  std::vector<State> states_;
  std::vector<Job*> holders_;  // Only where there are priority jobs.
  std::vector<Cluster> clusters_;
  std::vector<int> changed_;  // Processors that `targets` and `unclaimed` do not show as they are now.
  std::vector<int> needs_;    // By cluster; all zero between calls.
  WaitLists waiting_;
};

}  // namespace gangq::gang::sim
