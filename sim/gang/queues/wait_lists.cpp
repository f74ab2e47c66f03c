#include "gangq/sim/gang/queues/wait_lists.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace gangq::gang::sim {
namespace {

// Sizes up to 16 have a shelf each. Larger ones share one from each power of two.
constexpr int kExactSizes = 16;
constexpr int kSizeRanges = 32;

int size_range(int tasks) {
  return tasks < kExactSizes
             ? tasks
             : kExactSizes - 1 + static_cast<int>(std::bit_width(unsigned(tasks / kExactSizes)));
}
int least_size(int range) { return range < kExactSizes ? range : kExactSizes << (range - kExactSizes); }

}  // namespace

WaitLists::WaitLists(int processors, int clusters)
    : lists_(processors), in_use_(processors), shelves_(std::size_t{kSizeRanges} * (clusters + 1)) {}

void WaitLists::add(Job& job, int blocked) {
  if (unused_ids_.empty()) {
    unused_ids_.push_back(static_cast<int>(waiters_.size()));
    waiters_.emplace_back();
    counters_.emplace_back();
  }
  const int id = job.slot = unused_ids_.back();
  unused_ids_.pop_back();
  ++count_;
  if (unlisted_ != nullptr) list();
  unlisted_ = &job;
  const int shelf = (job.spread ? 0 : job.cluster + 1) * kSizeRanges + size_range(job.tasks);
  waiters_[id] = {&job, job.order, job.tasks, job.tasks, shelf, waiters_[id].noticed};
  counters_[id] = {blocked, job.tasks};
  if (blocked < counters_[id].alarm) notice(id);
}

void WaitLists::list() {
  for (const int processor : unlisted_->at) {
    lists_[processor].push_back(unlisted_->slot);
    in_use_[processor] = 1;
  }
  unlisted_ = nullptr;
}

void WaitLists::remove(const Job& job) {
  const int id = job.slot;
  if (unlisted_ == &job) {
    unlisted_ = nullptr;
  } else {
    for (const int processor : job.at) prefetch(processor);
    for (const int processor : job.at) {
      auto& ids = lists_[processor];
      *std::ranges::find(ids, id) = ids.back();
      ids.pop_back();
      in_use_[processor] = ids.empty() ? 0 : 1;
    }
  }
  waiters_[id].tasks = waiters_[id].filed = 0;
  unused_ids_.push_back(id);
  --count_;
}

void WaitLists::notice(int id) {
  Waiter& waiter = waiters_[id];
  if (counters_[id].blocked == 0) {
    unblocked_.push_back(waiter.job);
    prefetch_record(waiter.job);
  }
  if (waiter.noticed) return;
  waiter.noticed = true;
  counters_[id].alarm = 1;
  noticed_.push_back(id);
}

// Gives the gang a key with its present count, or none if it has no idle processor.
void WaitLists::file(int id) {
  Waiter& waiter = waiters_[id];
  waiter.filed = std::min(counters_[id].blocked, waiter.tasks);
  counters_[id].alarm = std::max(1, waiter.filed);
  if (waiter.filed == waiter.tasks) return;
  Shelf& shelf = shelves_[waiter.shelf];
  shelf.keys.push({waiter.filed, id, waiter.order});
  ++filings_;
  if (!std::exchange(shelf.active, true)) active_.push_back(waiter.shelf);
}

void WaitLists::file_noticed() {
  for (const int id : noticed_) {
    waiters_[id].noticed = false;
    counters_[id].alarm = std::max(1, waiters_[id].filed);
    if (counters_[id].blocked < waiters_[id].filed) file(id);
  }
  noticed_.clear();
  if (filings_ < 8 * waiters_.size() + 1000) return;
  for (const int shelf : active_) shelves_[shelf].keys = {};
  for (int id = 0; id < std::ssize(waiters_); ++id) file(id);
  filings_ = 0;
}

void WaitLists::search(Shelf& shelf, const std::function<bool(const Job&)>& feasible, int most, Key& best) {
  while (!shelf.keys.empty() && shelf.keys.top().blocked <= most && best > shelf.keys.top()) {
    const Key key = shelf.keys.top();
    const Waiter& waiter = waiters_[key.id];
    const bool valid =
        waiter.filed == key.blocked && waiter.filed < waiter.tasks && waiter.order.number == key.order.number;
    const bool current = valid && counters_[key.id].blocked == key.blocked;
    if (current && feasible(*waiter.job)) {
      best = key;
      break;
    }
    shelf.keys.pop();
    if (current) {
      passed_over_.push_back(key);
    } else if (valid) {
      file(key.id);
    }
  }
  for (const Key& key : passed_over_) shelf.keys.push(key);
  passed_over_.clear();
}

WaitLists::Job* WaitLists::nearest(const std::function<Room(int)>& room,
                                   const std::function<bool(const Job&)>& feasible) {
  file_noticed();
  Key best{std::numeric_limits<int>::max(), -1};
  for (std::size_t at = 0; at < active_.size();) {
    Shelf& shelf = shelves_[active_[at]];
    const auto [idle, targets] = room(active_[at] / kSizeRanges - 1);
    if (least_size(active_[at] % kSizeRanges) <= idle) search(shelf, feasible, targets, best);
    if (shelf.keys.empty()) {
      shelf.active = false;
      active_[at] = active_.back();
      active_.pop_back();
    } else {
      ++at;
    }
  }
  return best.id < 0 ? nullptr : waiters_[best.id].job;
}

}  // namespace gangq::gang::sim
