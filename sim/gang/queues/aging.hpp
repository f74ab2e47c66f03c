#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "gangq/sim/gang/queues/cohorts.hpp"

namespace gangq::gang::sim {

/// Closes each processor that holds a waiting task which has been displaced as often as the limit allows.
///
/// A migration displaces a task at most once, and most gangs are gone long before the limit. So a gang is
/// young at first and costs nothing. If it lasts, its ages are read from a log of the last migrations, and
/// its tasks are stamped and counted in Cohorts from then on.
template <typename Processors>
class Aging {
 public:
  using Job = typename Processors::Job;
  using Set = typename Processors::Set;

  Aging(Processors& processors, int count, int limit)
      : processors_(processors), cohorts_(count, limit), youth_(std::min(limit, Processors::kLongestYouth)) {}

  Aging(const Aging&) = delete;
  Aging& operator=(const Aging&) = delete;

  void begin_waiting(Job& job) {
    if (!job.stamps.empty()) return count_in(job);
    if (job.older != &job) return stamp(job);
    job.born = migrations_;
    counted_ < kCrowd ? job.link(waiting_) : stamp(job);
  }

  void end_waiting(Job& job) {
    if (!job.stamps.empty()) return count_out(job);
    job.unlink();
    const std::array<Youth*, 2> rings{&job, &holding_};  // If no migration has passed, it is as new.
    job.link(*rings[job.born != migrations_]);
  }

  static void finished(Job& job) { job.unlink(); }

  /// Call before a migrating gang reserves its idle processors. At least one task stays.
  void keep_idle_tasks(Job& job) const {
    auto kept = job.stamps.begin();
    for (const Stamp task : job.stamps) {
      *kept = task;
      kept += processors_.idle(task.processor) ? 1 : 0;
    }
    if (!job.stamps.empty()) job.stamps.erase(kept, job.stamps.end());
  }

  /// Ages the tasks that wait at the targets. The gang's tasks that have moved there start from zero.
  void migrated(Job& job, const Set& targets) {
    Entry& entry = log_[migrations_++ % log_.size()];
    entry.gang = job.order.number;
    entry.targets = targets;
    if (counted_ > 0) displace(targets);
    if (!job.stamps.empty()) {
      for (const int processor : targets) job.stamps.push_back(cohorts_.stamp(processor, 0));
    }
    stamp_from(waiting_, youth_);
    stamp_from(holding_, Processors::kLongestYouth);
  }

 private:
  static constexpr int kCrowd = 32;  // Behind so many old gangs, a new one will grow old too.

  struct Entry {
    std::int64_t gang;
    Set targets;
  };

  [[gnu::noinline]] void count_in(const Job& job) {
    ++counted_;
    for (const Stamp task : job.stamps) {
      cohorts_.begin_waiting(task);
      if (cohorts_.at_limit(task)) processors_.close(task.processor, true);
    }
  }

  [[gnu::noinline]] void count_out(const Job& job) {
    --counted_;
    for (const Stamp task : job.stamps) {
      cohorts_.end_waiting(task);
      if (cohorts_.at_limit(task)) processors_.close(task.processor, cohorts_.closed(task.processor));
    }
  }

  [[gnu::noinline]] void displace(const Set& targets) {
    for (const int processor : targets) {
      cohorts_.displace(processor);
      processors_.close(processor, cohorts_.closed(processor));
    }
  }

  void stamp_from(Youth& ring, std::uint64_t migrations) {
    ring.born = migrations_;  // Ends the loop.
    while (migrations_ - ring.younger->born >= migrations) stamp(static_cast<Job&>(*ring.younger));
  }

  [[gnu::noinline]] void stamp(Job& job) {
    job.unlink();
    job.stamps.reserve(job.tasks);
    for (const int processor : job.at) {
      std::uint32_t age = 0;
      for (std::uint64_t at = job.born; at < migrations_; ++at) {
        const Entry& entry = log_[at % log_.size()];
        const std::uint32_t target = Processors::contains(entry.targets, processor);
        const std::uint32_t own = entry.gang == job.order.number;
        age = (age + target) & ((own & target) - 1);
      }
      job.stamps.push_back(cohorts_.stamp(processor, age));
    }
    if (job.spell != 0) count_in(job);
  }

  Processors& processors_;
  Cohorts cohorts_;
  std::uint64_t youth_;  // No gang stays young while it waits through more migrations.
  std::uint64_t migrations_ = 0;
  std::int64_t counted_ = 0;  // Waiting gangs that have stamps.
  Youth waiting_;             // The ring of young gangs that wait,
  Youth holding_;  // and of those that have waited and now hold their processors, where they do not age.
  std::array<Entry, std::size_t{2} * Processors::kLongestYouth> log_{};
};

}  // namespace gangq::gang::sim
