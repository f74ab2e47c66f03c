#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "gangq/sim/gang/queues/job.hpp"

namespace gangq::gang::sim {

/// Finds the waiting gangs whose processors have all become idle, among many processors.
///
/// A gang watches just one of its busy processors, as a clause watches a literal in a SAT solver: the one
/// that is due to stay busy longest. When that is released it looks for another. A start costs nothing.
class WatchLists {
 public:
  using Job = PlacedGang<ProcessorList>;

  explicit WatchLists(int processors) : posts_(processors) {}

  /// One of its processors must be busy.
  [[gnu::noinline]] void add(Job& job);
  /// The last search has found the gang, and it starts,
  void remove(const Job& job) { unused_.push_back(job.slot); }
  /// or another has taken one of its processors.
  void put_back(const Job& job) { watch(job.slot); }

  /// `until` is only a guess.
  void block(const ProcessorList& processors, double until);
  void unblock(const ProcessorList& processors);

  /// Visits the gangs that `unblock` has left with only idle processors.
  template <typename Visit>
  void for_each_unblocked(const Visit& visit) {
    if (woken_.empty()) return;
    search();
    for (Job* job : unblocked_) visit(*job);
    unblocked_.clear();
  }

  [[gnu::always_inline]] void prefetch(int processor) const { __builtin_prefetch(&posts_[processor]); }
  /// The step after `prefetch`. A loop over just the processors would be mispredicted.
  [[gnu::always_inline]] void prefetch_watchers(const ProcessorList& processors) const {
    for (std::size_t task = 0; task < kCopied; ++task)
      __builtin_prefetch(&watchers_[posts_[processors[std::min(task, processors.size() - 1)]].first]);
  }

 private:
  static constexpr int kEnd = 0;
  static constexpr int kCopied = 8;

  struct Post {
    std::uint32_t due = 0;  // 0 if the processor is idle, and else rises with the time.
    int first = kEnd;       // Of its list of watchers.
  };
  struct alignas(64) Watcher {
    Job* job;
    int next;
    int after_next;                       // Only for prefetching.
    bool wide;                            // It has more processors than these,
    std::array<int, kCopied> processors;  // or else the last is repeated.
  };

  /// Returns false if all its processors are idle.
  bool watch(int id);
  [[gnu::noinline]] void search();

  std::vector<Post> posts_;  // By processor.
  std::vector<Watcher> watchers_ = std::vector<Watcher>(kEnd + 1);
  std::vector<int> unused_;
  std::vector<int> woken_;  // The lists of released processors.
  std::vector<Job*> unblocked_;
};

}  // namespace gangq::gang::sim
