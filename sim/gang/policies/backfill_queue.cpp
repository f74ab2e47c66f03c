#include "gangq/sim/gang/policies/backfill_queue.hpp"

#include <algorithm>
#include <bit>

namespace gangq::gang::sim {
namespace {

std::int64_t number_of(const Gang* gang) { return gang->order.number; }

}  // namespace

void BackfillQueue::push(Gang& gang) {
  if (number_of(&gang) <= newest_) {
    listed_.insert(std::ranges::upper_bound(listed_, number_of(&gang), {}, number_of), &gang);
  } else if (listed_.size() < kMostListed) {
    listed_.push_back(&gang);
  } else {
    if (gang.tasks >= std::ssize(lanes_)) {
      lanes_.resize(std::bit_ceil(gang.tasks + 1U));
      bands_.resize(lanes_.size() / kBand + 1);
      sizes_.assign(2 * lanes_.size(), {});
      for (std::size_t tasks = 1; tasks < lanes_.size(); ++tasks) {
        if (lanes_[tasks]) summarise(tasks);
      }
    }
    if (!lanes_[gang.tasks]) lanes_[gang.tasks] = std::make_unique<Lane>();
    lanes_[gang.tasks]->append(gang);
    if (gang.tasks >= kBand) bands_[gang.tasks / kBand].append(gang);
    summarise(gang.tasks);
  }
  newest_ = std::max(newest_, number_of(&gang));
}

void BackfillQueue::erase(const Gang& gang) {
  if (const auto listed = std::ranges::find(listed_, &gang); listed != listed_.end()) {
    listed_.erase(listed);
  } else {
    lanes_[gang.tasks]->erase(gang);
    if (gang.tasks >= kBand) bands_[gang.tasks / kBand].erase(gang);
    summarise(gang.tasks);
  }
}

void BackfillQueue::summarise(std::size_t tasks) {
  Summary summary{lanes_[tasks]->first(), lanes_[tasks]->least_estimate()};
  for (std::size_t node = lanes_.size() + tasks; node > 0; node /= 2) {
    Summary& known = sizes_[node];
    if (known.first == summary.first && known.least_estimate == summary.least_estimate) return;
    known = summary;
    const Summary& sibling = sizes_[node ^ 1];
    summary = {earlier(summary.first, sibling.first),
               std::min(summary.least_estimate, sibling.least_estimate)};
  }
}

Gang* BackfillQueue::first_for(const Hole& hole) const {
  const auto listed = std::ranges::find_if(
      listed_, [&](const Gang* gang) { return hole.takes(gang->tasks, gang->estimate); });
  Gang* first = listed == listed_.end() ? nullptr : *listed;
  search(hole, 1, 0, static_cast<int>(lanes_.size()), first);
  return first;
}

void BackfillQueue::search(const Hole& hole, std::size_t node, int least, int width, Gang*& first) const {
  const Summary& here = sizes_[node];
  if (!hole.takes(least, here.least_estimate) || earlier(first, here.first) == first) return;
  if (hole.takes(here.first->tasks, here.first->estimate)) {
    first = here.first;
  } else if (width == 1) {
    lanes_[least]->search(hole, first);
  } else if (width == kBand && least > hole.spare && least + kBand - 1 <= hole.idle) {
    bands_[least / kBand].search(hole, first);
  } else {
    search(hole, 2 * node, least, width / 2, first);
    search(hole, 2 * node + 1, least + width / 2, width / 2, first);
  }
}

void BackfillQueue::Lane::append(Gang& gang) {
  if (gangs_.size() == estimates_.size()) compact();
  estimates_[gangs_.size()] = gang.estimate;
  refresh(gangs_.size() / kPerLeaf);
  gangs_.push_back(&gang);
  numbers_.push_back(number_of(&gang));
}

void BackfillQueue::Lane::erase(const Gang& gang) {
  const auto slot =
      first() == &gang ? head_ : std::ranges::lower_bound(numbers_, number_of(&gang)) - numbers_.begin();
  gangs_[slot] = nullptr;
  estimates_[slot] = kNever;
  refresh(slot / kPerLeaf);
  while (head_ < gangs_.size() && gangs_[head_] == nullptr) ++head_;
}

void BackfillQueue::Lane::search(const Hole& hole, Gang*& first) const {
  const std::size_t leaves = least_.size() / 2;
  std::size_t node = 1;
  while (node < leaves) node = 2 * node + (hole.now + least_[2 * node] > hole.until ? 1 : 0);
  std::size_t slot = (node - leaves) * kPerLeaf;
  if (first != nullptr && numbers_[slot] > number_of(first)) return;
  while (hole.now + estimates_[slot] > hole.until) ++slot;
  if (first == nullptr || numbers_[slot] < number_of(first)) first = gangs_[slot];
}

// Closes the gaps, and leaves room for at least half as many gangs again.
void BackfillQueue::Lane::compact() {
  std::size_t kept = 0;
  for (std::size_t slot = head_; slot < gangs_.size(); ++slot) {
    numbers_[kept] = numbers_[slot];
    estimates_[kept] = estimates_[slot];
    kept += (gangs_[kept] = gangs_[slot]) != nullptr ? 1 : 0;
  }
  head_ = 0;
  gangs_.resize(kept);
  numbers_.resize(kept);
  estimates_.resize(kept);
  const std::size_t leaves = (kept + kept / 2) / kPerLeaf + 2;
  estimates_.resize(leaves * kPerLeaf, kNever);
  least_.assign(2 * std::bit_ceil(leaves), kNever);
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) refresh(leaf);
}

void BackfillQueue::Lane::refresh(std::size_t leaf) {
  double least = kNever;
  for (std::size_t slot = leaf * kPerLeaf; slot < (leaf + 1) * kPerLeaf; ++slot)
    least = std::min(least, estimates_[slot]);
  for (std::size_t node = least_.size() / 2 + leaf; node > 0 && least_[node] != least; node /= 2) {
    least_[node] = least;
    least = std::min(least, least_[node ^ 1]);
  }
}

}  // namespace gangq::gang::sim
