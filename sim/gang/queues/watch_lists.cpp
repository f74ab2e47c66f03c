#include "gangq/sim/gang/queues/watch_lists.hpp"

#include <algorithm>
#include <utility>

namespace gangq::gang::sim {

void WatchLists::add(Job& job) {
  if (unused_.empty()) {
    unused_.push_back(static_cast<int>(watchers_.size()));
    watchers_.emplace_back();
  }
  job.slot = unused_.back();
  unused_.pop_back();
  Watcher& watcher = watchers_[job.slot];
  watcher.job = &job;
  watcher.wide = job.tasks > kCopied;
  for (int task = 0; task < kCopied; ++task) watcher.processors[task] = job.at[std::min(task, job.tasks - 1)];
  watch(job.slot);
}

void WatchLists::block(const ProcessorList& processors, double until) {
  // The exponent's low bits and the mantissa's high ones. A wrap-around costs time, but no correctness.
  const auto due = static_cast<std::uint32_t>(engine::ordered_bits(until) >> 24) | 1;
  for (const int processor : processors) posts_[processor].due = due;
}

void WatchLists::unblock(const ProcessorList& processors) {
  std::size_t count = woken_.size();
  woken_.resize(count + processors.size());
  for (const int processor : processors) {
    woken_[count] = std::exchange(posts_[processor], {}).first;
    count += woken_[count] != kEnd ? 1 : 0;
  }
  woken_.resize(count);
}

bool WatchLists::watch(int id) {
  Watcher& watcher = watchers_[id];
  std::uint64_t latest = 0;
  const auto see = [&](unsigned processor) {
    latest = std::max(latest, std::uint64_t{posts_[processor].due} << 32 | processor);
  };
  for (const int processor : watcher.processors) see(processor);
  if (watcher.wide) std::for_each(watcher.job->at.begin() + kCopied, watcher.job->at.end(), see);
  if (latest >> 32 == 0) return false;
  watcher.next = std::exchange(posts_[static_cast<std::uint32_t>(latest)].first, id);
  watcher.after_next = watchers_[watcher.next].next;
  return true;
}

// The lists are walked side by side, so that their cache misses overlap.
void WatchLists::search() {
  std::size_t lists = woken_.size();
  while (lists > 0) {
    std::size_t longer = 0;
    for (std::size_t list = 0; list < lists; ++list) {
      const int id = woken_[list];
      const int next = woken_[longer] = watchers_[id].next;
      __builtin_prefetch(&watchers_[next]);
      __builtin_prefetch(&watchers_[watchers_[id].after_next]);
      longer += next != kEnd ? 1 : 0;
      if (watch(id)) continue;
      unblocked_.push_back(watchers_[id].job);
      prefetch_record(watchers_[id].job);
    }
    lists = longer;
  }
  woken_.clear();
}

}  // namespace gangq::gang::sim
