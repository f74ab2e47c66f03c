#pragma once

#include <functional>
#include <queue>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "gangq/sim/gang/queues/job.hpp"

namespace gangq::gang::sim {

/// The gangs that wait at each of many processors, and for each gang how many of its processors are not
/// idle, which migration needs to know. The cost of an event grows with the queues that it touches, not with
/// the number of processors.
class WaitLists {
 public:
  using Job = PlacedGang<ProcessorList>;

  WaitLists(int processors, int clusters);

  /// `blocked` of its processors are not idle.
  [[gnu::noinline]] void add(Job& job, int blocked);
  [[gnu::noinline]] void remove(const Job& job);

  [[gnu::always_inline]] void prefetch(int processor) const {
    if (in_use_[processor] != 0) __builtin_prefetch(&lists_[processor]);
  }

  void block(int processor) {
    if (!has_list(processor)) return;
    for (const int id : lists_[processor]) ++counters_[id].blocked;
  }
  void unblock(int processor) {
    if (!has_list(processor)) return;
    for (const int id : lists_[processor]) {
      if (--counters_[id].blocked < counters_[id].alarm) notice(id);
    }
  }

  /// The gangs that `unblock` has left with only idle processors, until the caller clears them.
  std::vector<Job*>& unblocked() { return unblocked_; }
  [[nodiscard]] bool has_exposed() const { return count_ > 0 && !(noticed_.empty() && active_.empty()); }

  /// What a gang may use: no feasible one has more tasks than `idle`, or more moves than `targets`.
  struct Room {
    int idle;
    int targets;
  };
  /// Of the gangs with an idle processor that are `feasible`, the one with the fewest moves, ties in policy
  /// order. `room` is asked for a gang's cluster, or with kAnyCluster for a gang that is spread.
  [[gnu::noinline]] Job* nearest(const std::function<Room(int)>& room,
                                 const std::function<bool(const Job&)>& feasible);

 private:
  struct alignas(64) List : boost::container::small_vector<int, 10> {};
  struct Counter {
    int blocked;
    int alarm;  // The gang is noticed when `blocked` falls below this.
  };
  struct Waiter {
    Job* job = nullptr;
    Order order;
    int tasks = 0;  // Zero once it has left.
    int filed = 0;  // The count in its valid Key, or `tasks` if it has none.
    int shelf = 0;
    bool noticed = false;
  };
  struct Key {
    int blocked;
    int id;
    Order order;
    bool operator>(const Key& other) const {
      return blocked != other.blocked ? blocked > other.blocked : other.order < order;
    }
  };
  /// The gangs of one cluster and range of sizes that have an idle processor. Counts change far more often
  /// than they matter, so a key is only a lower bound, which is corrected when it comes to the top.
  struct Shelf {
    std::priority_queue<Key, std::vector<Key>, std::greater<>> keys;
    bool active = false;
  };

  bool has_list(int processor) {
    if (unlisted_ != nullptr) list();
    return in_use_[processor] != 0;
  }
  [[gnu::noinline]] void list();
  [[gnu::noinline]] void notice(int id);
  void file(int id);
  void file_noticed();
  void search(Shelf& shelf, const std::function<bool(const Job&)>& feasible, int most, Key& best);

  int count_ = 0;
  const Job* unlisted_ = nullptr;  // The newest gang, which mostly migrates before `lists_` is read.
  std::vector<List> lists_;
  std::vector<std::uint8_t> in_use_;  // Whether each list holds a gang. This fits in the cache.
  std::vector<Counter> counters_;
  std::vector<Waiter> waiters_;
  std::vector<int> unused_ids_;
  std::vector<Job*> unblocked_;
  std::vector<int> noticed_;  // Gangs whose count may be below their key.
  std::vector<Shelf> shelves_;
  std::vector<int> active_;  // The shelves that may hold keys.
  std::vector<Key> passed_over_;
  std::size_t filings_ = 0;  // Since the shelves were last cleared of void keys.
};

}  // namespace gangq::gang::sim
