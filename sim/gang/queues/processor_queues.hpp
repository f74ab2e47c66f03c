#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <vector>

#include "gangq/sim/gang/policy.hpp"
#include "gangq/sim/gang/queues/aging.hpp"
#include "gangq/sim/gang/queues/strict_order.hpp"

namespace gangq::gang::sim {

/// Clusters in which each processor has its own queue: the rules of the pass, of priority jobs and of
/// migration. See Run for the interface.
///
/// `Processors` holds the state, in a form that suits their number, and answers the searches:
/// - `place` picks a gang's processors; `join` and `leave` change queue lengths;
/// - `occupy` and `release` change which are idle; `holder` is the job that occupies one;
/// - `claim` marks one as having priority jobs; `pick_unclaimed` picks another, or gives -1;
/// - `enqueue` and `dequeue` change the waiting gangs; `offer_unblocked` visits at least the first of those
///   that releases have left with only idle processors, or returns false and leaves them to `candidate`;
/// - `decline` hands back one that was offered and does not start;
/// - `candidate` is the next to migrate, or to start if it needs no move;
/// - `close` bars one as a target; `targets` counts them and `pick_targets` picks the shortest;
/// - `for_each_share` visits a set as counts by cluster, and `share` is one of them;
/// - `take_blocked` moves the processors that are not
/// idle out of a set.
template <typename Processors>
class ProcessorQueues {
 public:
  using Job = typename Processors::Job;
  using Set = typename Processors::Set;
  static constexpr bool kHoldsEachTask = true;

  explicit ProcessorQueues(Floor& floor)
      : processors_(floor),
        floor_(floor),
        scheduler_(floor.system.scheduler),
        policy_(make_policy(scheduler_.policy)),
        ranking_(dynamic_cast<const OrderPolicy*>(policy_.get())) {
    if (ranking_ == nullptr) throw std::invalid_argument(scheduler_.policy + " needs a pooled cluster");
    const int count = floor.system.processors();
    const bool migrates = scheduler_.migration != Migration::none;
    if (!ranking_->overtakes()) strict_.emplace(count);
    if (migrates && scheduler_.aging_limit) aging_.emplace(processors_, count, *scheduler_.aging_limit);
    if (floor.census.has_priority) priority_jobs_.resize(count);
    searched_ = migrates || !strict_;
  }

  void admit(Job& job) {
    job.order.rank = ranking_->rank(job);
    job.in_second = job.cluster == 1 ? job.tasks : 0;
    processors_.place(job);
    processors_.join(job.at);
    floor_.load(job.cluster).waiting += job.tasks;
    report(&Observer::arrived, job);
    processors_.idle(job.at) ? offer(job) : enqueue(job);
  }

  void admit_priority(Job& job) {
    const int processor = priority_processor(job.cluster);
    job.at.push_back(processor);
    job.in_second = job.cluster == 1 ? 1 : 0;
    processors_.join(job.at);
    ++floor_.load(job.cluster).queued;
    report(&Observer::arrived, job);
    const bool first = priority_jobs_[processor].empty();
    priority_jobs_[processor].push(job);
    if (!first) return;
    if (!processors_.idle(processor)) evict(processors_.holder(processor));
    processors_.claim(processor, true);
    run(job, &Load::queued);
  }

  void finish(Job& job) {
    processors_.leave(job.at);
    release(job);
    if (aging_) aging_->finished(job);
    for_each_share(job, [](Load& load, int tasks) { load.busy -= tasks; });
  }

  [[gnu::noinline]] void finish_priority(Job& job) {
    const int processor = *job.at.begin();
    finish(job);
    priority_jobs_[processor].pop();
    if (Gang* next = priority_jobs_[processor].first()) {
      run(static_cast<Job&>(*next), &Load::queued);
    } else {
      processors_.claim(processor, false);
    }
  }

  [[nodiscard]] double until_reservation(double time) const {
    return std::min(time, reservations_.next_time());
  }

  [[gnu::always_inline]] void anticipate() const { processors_.anticipate(); }

  void end_reservations() {
    while (reservations_.next_time() <= floor_.now) {
      Job& job = *reservations_.pop();
      if (job.reserved_until != floor_.now) continue;
      job.reserved_until = kNever;
      shift(job, &Load::reserved, &Load::busy);
      floor_.start(job);
    }
  }

  void pass() {
    const bool all_offered =
        strict_ || processors_.offer_unblocked(offers_.empty(), [&](Job& job) { offer(job); });
    if (std::exchange(unsorted_, false))
      std::ranges::sort(offers_, [](Job* a, Job* b) { return a->order < b->order; });
    for (Job* job : offers_) {
      job->offered = false;
      if (all_offered && processors_.idle(job->at) && (!strict_ || strict_->leads(*job))) {
        if (job->spell != 0) dequeue(*job);
        run(*job, &Load::waiting);
      } else if (job->spell == 0) {
        enqueue(*job);
      } else {
        processors_.decline(*job);
      }
    }
    offers_.clear();
    if (scheduler_.migration == Migration::none) return;
    // A migration only takes idle processors away, so no local candidate follows a grid one.
    for (Candidate next; (next = processors_.candidate()).gang != nullptr;) {
      Job& job = static_cast<Job&>(*next.gang);
      dequeue(job);
      next.moves > 0 || strict_ ? migrate(job, next) : run(job, &Load::waiting);
    }
  }

 private:
  /// Has the next pass look at a gang. All that it leaves out are still blocked.
  void offer(Job& job) {
    if (std::exchange(job.offered, true)) return;
    unsorted_ = unsorted_ || (!offers_.empty() && job.order < offers_.back()->order);
    offers_.push_back(&job);
  }

  void run(Job& job, std::int64_t Load::* from) {
    processors_.occupy(job.at, job);
    shift(job, from, &Load::busy);
    floor_.start(job);
  }

  void release(Job& job) {
    processors_.release(job.at);
    if (!strict_) return;
    for (const int processor : job.at) {
      if (Job* first = strict_->first(processor)) offer(*first);
    }
  }

  void enqueue(Job& job) {
    job.spell = ++spells_;
    if (searched_) processors_.enqueue(job);
    if (strict_) strict_->add(job);
    if (aging_) aging_->begin_waiting(job);
  }

  void dequeue(Job& job) {
    job.spell = 0;
    if (searched_) processors_.dequeue(job);
    if (aging_) aging_->end_waiting(job);
  }

  int priority_processor(int cluster) {
    const int unclaimed = processors_.pick_unclaimed(cluster);
    if (unclaimed >= 0) return unclaimed;
    const std::vector<int>& sizes = floor_.system.clusters;
    const int first = std::accumulate(sizes.begin(), sizes.begin() + cluster, 0);
    return first +
           crowded_processor(floor_, sizes[cluster], [&](int at) { return processors_.length(first + at); });
  }

  void evict(Job& job) {
    release(job);
    if (job.running()) {
      shift(job, &Load::busy, &Load::waiting);
      floor_.interrupt(job, floor_.system.priority.restart);
    } else {
      shift(job, &Load::reserved, &Load::waiting);
      job.reserved_until = kNever;
      if (floor_.observer != nullptr) floor_.observer->interrupted(job, floor_.now);
    }
    offer(job);
  }

  void migrate(Job& job, Candidate how) {
    for_each_share(job, [](Load& load, int tasks) { load.waiting -= tasks; });
    if (aging_) aging_->keep_idle_tasks(job);
    const Set blocked = processors_.take_blocked(job.at);
    processors_.occupy(job.at, job);
    const Set targets = reserve_targets(job, blocked, how);
    processors_.leave(blocked);
    processors_.join(targets);
    Processors::merge(job.at, targets);
    if (aging_) aging_->migrated(job, targets);
    job.cluster = processors_.cluster_of(*job.at.begin());
    if (spans_two_) job.in_second = processors_.share(job.at, 1);
    for_each_share(job, [](Load& load, int tasks) { load.reserved += tasks; });
    job.reserved_until = floor_.now + (how.local ? scheduler_.local_overhead : scheduler_.grid_overhead);
    reservations_.schedule(job.reserved_until, &job);
    report(&Observer::migrated, job);
  }

  /// A target for each blocked task, in its own cluster while that has any.
  Set reserve_targets(Job& job, const Set& blocked, Candidate how) {
    Set targets;
    const auto reserve = [&](int cluster, int count) {
      if (count == 0) return;
      const Set picked = processors_.pick_targets(cluster, count);
      processors_.occupy(picked, job);
      Processors::merge(targets, picked);
    };
    int abroad = 0;
    const auto reserve_at_home = [&](int cluster, int count) {
      const int at_home = how.local ? count : std::min(count, processors_.targets(cluster));
      reserve(cluster, at_home);
      abroad += count - at_home;
    };
    if (job.spread) {
      processors_.for_each_share(blocked, reserve_at_home);
    } else {
      reserve_at_home(job.cluster, how.moves);
    }
    reserve(kAnyCluster, abroad);
    job.spread = job.spread || abroad > 0;
    floor_.ledger.moved(job, how.moves);
    return targets;
  }

  template <typename Change>
  void for_each_share(const Job& job, const Change& change) {
    if (spans_two_) {  // Both are changed, since a branch on `spread` would be mispredicted.
      change(floor_.load(0), job.tasks - job.in_second);
      return change(floor_.load(1), job.in_second);
    }
    if (!job.spread) return change(floor_.load(job.cluster), job.tasks);
    processors_.for_each_share(job.at, [&](int cluster, int tasks) { change(floor_.load(cluster), tasks); });
  }

  void shift(const Job& job, std::int64_t Load::* from, std::int64_t Load::* to) {
    for_each_share(job, [&](Load& load, int tasks) {
      load.*from -= tasks;
      load.*to += tasks;
    });
  }

  using Event = void (Observer::*)(const Gang&, std::span<const int>, double);
  void report(Event event, const Job& job) {
    if (floor_.observer != nullptr) report_with_processors(event, job);
  }
  [[gnu::noinline]] void report_with_processors(Event event, const Job& job) {
    std::vector<int> processors;
    for (const int processor : job.at) processors.push_back(processor);
    (floor_.observer->*event)(job, processors, floor_.now);
  }

  Processors processors_;
  Floor& floor_;
  const Scheduler& scheduler_;
  std::unique_ptr<Policy> policy_;
  const OrderPolicy* ranking_;
  bool searched_;  // Whether anything asks `processors_` about the waiting gangs.
  bool spans_two_ = scheduler_.migration == Migration::grid && floor_.loads.size() == 2;
  std::int64_t spells_ = 0;
  std::vector<Job*> offers_;
  bool unsorted_ = false;
  engine::Calendar<Job*> reservations_;  // An entry is stale unless its time is the gang's `reserved_until`.
  std::optional<StrictOrder<Job>> strict_;
  std::optional<Aging<Processors>> aging_;
  std::vector<Line<Gang>> priority_jobs_;  // By processor. The first runs.
};

}  // namespace gangq::gang::sim
