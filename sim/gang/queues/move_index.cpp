#include "gangq/sim/gang/queues/move_index.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace gangq::gang::sim {
namespace {

constexpr int kShelvesPerCluster = kMaskBits + 1;
/// With so many masks a size gets pages of its own, which a search skips while too few processors are idle.
constexpr int kCommonSize = kPageSlots;

}  // namespace

MoveIndex::MoveIndex(std::span<const std::uint64_t> clusters) : clusters_(clusters.begin(), clusters.end()) {
  clusters_.push_back(std::reduce(clusters.begin(), clusters.end(), std::uint64_t{0}, std::bit_or()));
  for (const std::uint64_t among : clusters_) {
    for (int size = 0; size < kShelvesPerCluster; ++size) shelves_.push_back({{among, std::max(1, size), 0}});
  }
}

int MoveIndex::shelf_of(std::uint64_t mask, int size) const {
  const auto home =
      std::ranges::find_if(clusters_, [&](std::uint64_t among) { return (mask & ~among) == 0; });
  return static_cast<int>(home - clusters_.begin()) * kShelvesPerCluster + size;
}

void MoveIndex::add_to_pages(Gang& gang, std::uint64_t mask) {
  const auto [at, is_new] = filed_.try_emplace(mask);
  at->second.line.push(gang);
  if (!is_new) return lead(mask, at->second);
  ++shelves_[shelf_of(mask, gang.tasks)].masks;
  file(mask, at->second);
}

void MoveIndex::remove_from_pages(const Gang& gang) {
  const std::uint64_t mask = entries_[gang.slot].mask;
  const auto at = filed_.find(mask);
  Filed& filed = at->second;
  filed.line.pop();
  if (!filed.line.empty()) return lead(mask, filed);
  flip(mask, gang.tasks, filed.slot);
  shelves_[filed.shelf].free_slots.push_back(filed.slot);
  --shelves_[shelf_of(mask, gang.tasks)].masks;
  filed_.erase(at);
  const bool sparse = 2 * filed_.size() < pages_.size() * kPageSlots;
  if (filed_.empty() || (++removals_ > 4 * pages_.size() * kPageSlots && sparse)) repack();
}

void MoveIndex::file(std::uint64_t mask, Filed& filed) {
  const int size = filed.line.first()->tasks;
  filed.shelf = shelf_of(mask, size);
  if (shelves_[filed.shelf].masks < kCommonSize) filed.shelf -= size;
  Shelf& shelf = shelves_[filed.shelf];
  if (shelf.free_slots.empty()) {
    pages_.emplace_back();
    labels_.push_back(shelf.label);
    entries_.resize(std::max(entries_.size(), kMaskBits + pages_.size() * kPageSlots));
    shelf.free_slots.resize(kPageSlots);
    std::iota(shelf.free_slots.rbegin(), shelf.free_slots.rend(),
              kMaskBits + (pages_.size() - 1) * kPageSlots);
  }
  filed.slot = shelf.free_slots.back();
  shelf.free_slots.pop_back();
  flip(mask, size, filed.slot);
  lead(mask, filed);
}

// Notes which gang is first in the line.
void MoveIndex::lead(std::uint64_t mask, const Filed& filed) {
  Gang& first = *filed.line.first();
  first.slot = filed.slot;
  entries_[filed.slot] = {mask, turn_of(first.order), &first};
}

// Enters a mask in its page, or takes it out.
void MoveIndex::flip(std::uint64_t mask, int size, int slot) {
  const auto index = static_cast<unsigned>(slot - kMaskBits);
  MaskPage& page = pages_[index / kPageSlots];
  const unsigned word = index % kPageSlots / kMaskBits;
  for (; mask != 0; mask &= mask - 1)
    page.at[std::countr_zero(mask)][word] ^= std::uint64_t{1} << index % kMaskBits;
  for (int bit = 0; bit < kSizeBits; ++bit)
    page.sizes[bit][word] ^= static_cast<std::uint64_t>(size >> bit & 1) << index % kMaskBits;
  int& most_size = labels_[index / kPageSlots].most_size;
  most_size = std::max(most_size, size);
}

void MoveIndex::repack() {
  pages_.clear();
  labels_.clear();
  removals_ = 0;
  for (Shelf& shelf : shelves_) shelf.free_slots.clear();
  for (auto& [mask, filed] : filed_) file(mask, filed);
}

}  // namespace gangq::gang::sim
