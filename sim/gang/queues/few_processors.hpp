#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "gangq/sim/gang/floor.hpp"
#include "gangq/sim/gang/queues/job.hpp"
#include "gangq/sim/gang/queues/mask_index.hpp"
#include "gangq/sim/gang/queues/mask_list.hpp"
#include "gangq/sim/gang/queues/move_index.hpp"

namespace gangq::gang::sim {

/// A set of processors as one word.
struct ProcessorMask {
  struct Iterator {
    std::uint64_t rest;
    int operator*() const { return std::countr_zero(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const Iterator&) const = default;
  };

  [[nodiscard]] Iterator begin() const { return {bits}; }
  [[nodiscard]] static Iterator end() { return {0}; }
  void push_back(int processor) { bits |= std::uint64_t{1} << processor; }

  std::uint64_t bits = 0;
};

/// At most 64 processors with their queues, as bit masks. ProcessorQueues says what each method does.
class FewProcessors {
 public:
  using Set = ProcessorMask;
  using Job = PlacedGang<Set>;
  static constexpr int kLongestYouth = 64;  ///< See Aging.

  explicit FewProcessors(Floor& floor);

  [[nodiscard]] int cluster_of(int processor) const { return cluster_of_[processor]; }
  [[nodiscard]] int length(int processor) const { return lengths_.of(processor); }
  [[nodiscard]] bool idle(int processor) const { return (busy_ >> processor & 1) == 0; }
  [[nodiscard]] bool idle(Set set) const { return (busy_ & set.bits) == 0; }

  static void anticipate() {}

  void place(Job& job) {
    const std::uint64_t among = clusters_[job.cluster];
    job.at.bits = floor_.system.dispatch.placement == Placement::random
                      ? kernels_.choose(among, job.tasks, &floor_.ties)
                      : kernels_.shortest(lengths_, among, job.tasks, ties_);
  }
  void join(Set set) { lengths_.lengthen(set.bits); }
  void leave(Set set) { lengths_.shorten(set.bits); }

  void occupy(Set set, Job& job) {
    busy_ |= set.bits;
    if (set.bits != 0) holders_[*set.begin()] = &job;
  }
  void release(Set set) {
    busy_ &= ~set.bits;
    released_ |= set.bits;
    settled_ = false;
  }
  [[nodiscard]] Job& holder(int processor) const {
    // Only the lowest processor of each occupied set is noted, and notes outlive their jobs.
    for (int lowest = processor;; --lowest) {
      Job* job = holders_[lowest];
      if (job != nullptr && (job->running() || job->reserved_until != kNever) &&
          contains(job->at, processor)) {
        return *job;
      }
    }
  }

  void claim(int processor, bool claimed) { assign(claimed_, processor, claimed); }
  int pick_unclaimed(int cluster) {
    const std::uint64_t among = clusters_[cluster] & ~claimed_;
    if (among == 0) return -1;
    return std::countr_zero(floor_.system.priority.placement == PriorityPlacement::random
                                ? kernels_.choose(among, 1, &floor_.ties)
                                : kernels_.shortest(lengths_, among, 1, &floor_.ties));
  }

  void enqueue(Job& job) {
    if (movers_) {
      settled_ = settled_ && movers_->is_long() && !may_move(job.at.bits);
      return movers_->add(job, job.at.bits);
    }
    if (!lists_.empty()) {
      if (lists_[job.cluster].add(job, within(job.cluster, job.at.bits))) return;
      leave_lists();
    }
    index_.add(job, job.at.bits);
  }
  void dequeue(Job& job) {
    if (movers_) return movers_->remove(job);
    lists_.empty() ? index_.remove(job) : lists_[job.cluster].remove(job);
  }
  static void decline(const Job& /*job*/) {}
  template <typename Offer>
  bool offer_unblocked(bool alone, const Offer& offer) {
    if (movers_) return std::exchange(released_, 0) == 0;
    const auto visit = [&](Gang& gang) { offer(static_cast<Job&>(gang)); };
    if (lists_.empty()) {
      if (std::exchange(released_, 0) != 0 && !index_.empty()) index_.for_each_avoiding(busy_, visit);
      return true;
    }
    int offers = 0;
    while (released_ != 0) {
      const int cluster = cluster_of(std::countr_zero(released_));
      released_ &= ~clusters_[cluster];
      // A processor that does not exist keeps a small cluster's holes from ever looking idle.
      const std::uint64_t guard = floor_.system.clusters[cluster] < 32 ? std::uint64_t{1} << 31 : 0;
      offers += lists_[cluster].for_each_avoiding(within(cluster, busy_) | guard, alone, visit);
    }
    if (offers > kMostOffers) leave_lists();  // Many share a mask, and the index offers only the first.
    return true;
  }

  void close(int processor, bool closed) { assign(closed_, processor, closed); }
  [[nodiscard]] int targets(int cluster) const { return std::popcount(open(cluster)); }
  Set pick_targets(int cluster, int count) {
    return {kernels_.shortest(lengths_, open(cluster), count, ties_)};
  }

  Candidate candidate() {
    if (settled_ || movers_->empty()) return {};
    const Candidate next = movers_->nearest(
        {busy_, open(kAnyCluster), clusters_, floor_.system.scheduler.migration == Migration::grid});
    settled_ = next.gang == nullptr;
    return next;
  }

  template <typename Visit>
  void for_each_share(Set set, const Visit& visit) const {
    while (set.bits != 0) {
      const int cluster = cluster_of(*set.begin());
      visit(cluster, share(set, cluster));
      set.bits &= ~clusters_[cluster];
    }
  }

  [[nodiscard]] int share(Set set, int cluster) const { return size({set.bits & clusters_[cluster]}); }

  [[nodiscard]] Set take_blocked(Set& set) const {
    const Set blocked{set.bits & busy_};
    set.bits &= ~busy_;
    return blocked;
  }
  static void merge(Set& set, Set other) { set.bits |= other.bits; }
  [[nodiscard]] static bool contains(Set set, int processor) { return (set.bits >> processor & 1) != 0; }
  [[nodiscard]] static int size(Set set) { return std::popcount(set.bits); }

 private:
  static constexpr int kMostOffers = 500;

  static void assign(std::uint64_t& mask, int processor, bool value) {
    mask = (mask & ~(std::uint64_t{1} << processor)) | std::uint64_t{value} << processor;
  }
  /// The cluster's part of a mask, from bit 0.
  [[nodiscard]] std::uint64_t within(int cluster, std::uint64_t mask) const {
    return (mask & clusters_[cluster]) >> std::countr_zero(clusters_[cluster]);
  }
  /// Spares a long search where a new gang is plainly no candidate.
  [[nodiscard]] bool may_move(std::uint64_t mask) const {
    return (mask & ~busy_) != 0 && size({mask & (busy_ | ~closed_)}) <= targets(kAnyCluster);
  }
  [[gnu::noinline]] void leave_lists();
  [[nodiscard]] std::uint64_t open(int cluster) const {
    return (cluster == kAnyCluster ? all_ : clusters_[cluster]) & ~busy_ & ~closed_;
  }

  Lengths lengths_;
  Floor& floor_;
  engine::Stream* ties_;
  MaskKernels kernels_ = mask_kernels();
  std::uint64_t all_ = 0;
  std::uint64_t busy_ = 0;
  std::uint64_t claimed_ = 0;
  std::uint64_t closed_ = 0;
  std::uint64_t released_ = 0;
  bool settled_ = true;  // No gang can migrate.
  std::vector<std::uint64_t> clusters_;
  std::array<int, kMaskBits> cluster_of_{};
  std::array<Job*, kMaskBits> holders_{};
  // Gangs wait in their cluster's list or, once a list has been too slow, in the index.
  std::vector<MaskList> lists_;
  MaskIndex index_;
  std::optional<MoveIndex> movers_;  // With migration they wait here instead.
};

}  // namespace gangq::gang::sim
