#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "gangq/sim/gang/line.hpp"
#include "gangq/sim/gang/queues/job.hpp"
#include "gangq/sim/gang/simd/moves.hpp"

namespace gangq::gang::sim {

/// Waiting gangs by the mask of their processors, to find the one that is nearest to running.
///
/// A short queue lies in a plain row. A long one lies in pages that hold a bitmap of slots for each
/// processor, so that a search reads only those of the idle processors. There gangs with one mask form a
/// line, of which only the first can be next.
class MoveIndex {
 public:
  /// The processors of each cluster.
  explicit MoveIndex(std::span<const std::uint64_t> clusters);

  void add(Gang& gang, std::uint64_t mask) {
    if (~row_.used == 0 || filed_.size() >= kMaskBits) return add_to_pages(gang, mask);
    gang.slot = std::countr_one(row_.used);
    row_.used |= std::uint64_t{1} << gang.slot;
    row_.masks[gang.slot] = mask;
    entries_[gang.slot] = {mask, turn_of(gang.order), &gang};
  }

  /// No earlier gang may have the same mask.
  void remove(const Gang& gang) {
    if (gang.slot >= kMaskBits) return remove_from_pages(gang);
    row_.used &= ~(std::uint64_t{1} << gang.slot);
  }

  [[nodiscard]] bool empty() const { return (row_.used | pages_.size()) == 0; }

  [[nodiscard]] bool is_long() const { return !pages_.empty(); }

  [[nodiscard]] Candidate nearest(const Moves& moves) const {
    return kernel_({&row_, entries_.data(), pages_.data(), labels_}, moves);
  }

 private:
  /// The pages for the gangs of one cluster, or of several, and of one size or of any.
  struct Shelf {
    PageLabel label;
    std::vector<int> free_slots;
    int masks = 0;  // Of this size, on whichever shelf.
  };
  struct Filed {
    Line<Gang> line;
    int slot;
    int shelf;
  };

  [[gnu::noinline]] void add_to_pages(Gang& gang, std::uint64_t mask);
  [[gnu::noinline]] void remove_from_pages(const Gang& gang);
  [[nodiscard]] int shelf_of(std::uint64_t mask, int size) const;
  void file(std::uint64_t mask, Filed& filed);
  void lead(std::uint64_t mask, const Filed& filed);
  void flip(std::uint64_t mask, int size, int slot);
  void repack();

  MaskRow row_;
  NearestKernel kernel_ = nearest_kernel();
  std::vector<MoveEntry> entries_ =
      std::vector<MoveEntry>(kMaskBits);  // By slot: the row's, then the pages'.
  std::vector<MaskPage> pages_;
  std::vector<PageLabel> labels_;
  std::vector<std::uint64_t> clusters_;  // And last, all processors.
  std::vector<Shelf> shelves_;           // By cluster, then by size, where 0 is any.
  std::unordered_map<std::uint64_t, Filed> filed_;
  std::size_t removals_ = 0;  // Since the pages were laid out.
};

}  // namespace gangq::gang::sim
