#pragma once

#include <memory>
#include <vector>

#include "gangq/sim/gang/gang.hpp"

namespace gangq::gang::sim {

/// Waiting gangs in arrival order. It finds the first that is narrow or short enough without a walk over
/// a long queue.
class BackfillQueue {
 public:
  /// A gang fits the hole if it needs at most `idle` processors, and either at most `spare` or no time
  /// after `until`.
  struct Hole {
    int idle;
    int spare;
    double now;
    double until;

    [[nodiscard]] bool takes(int tasks, double estimate) const {
      return tasks <= idle && (tasks <= spare || now + estimate <= until);
    }
  };

  void push(Gang& gang);
  void erase(const Gang& gang);

  /// Null if none waits.
  [[nodiscard]] Gang* first() const {
    return earlier(listed_.empty() ? nullptr : listed_.front(), sizes_[1].first);
  }
  [[nodiscard]] Gang* first_for(const Hole& hole) const;
  [[nodiscard]] bool has_gang_within(int tasks) const { return first_for({tasks, tasks, 0, 0}) != nullptr; }

 private:
  /// Gangs in arrival order. Each leaf of a tree of least estimates stands for a few of them.
  class Lane {
   public:
    void append(Gang& gang);
    void erase(const Gang& gang);
    [[nodiscard]] Gang* first() const { return head_ < gangs_.size() ? gangs_[head_] : nullptr; }
    [[nodiscard]] double least_estimate() const { return least_[1]; }
    /// Lowers `first`, which may be null, to the first gang that ends in time. There must be one.
    void search(const Hole& hole, Gang*& first) const;

   private:
    static constexpr std::size_t kPerLeaf = 8;

    void compact();
    void refresh(std::size_t leaf);

    std::vector<Gang*> gangs_;  // Null where one has left.
    std::vector<std::int64_t> numbers_;
    std::vector<double> estimates_;  // For all leaves; kNever where there is no gang.
    std::vector<double> least_;
    std::size_t head_ = 0;
  };

  /// What the lanes of a range of sizes hold.
  struct Summary {
    Gang* first = nullptr;
    double least_estimate = kNever;
  };

  static constexpr std::size_t kMostListed = 32;
  static constexpr int kBand = 16;

  void summarise(std::size_t tasks);
  /// Lowers `first` to the first gang that fits the hole under `node`, whose sizes begin at `least`.
  void search(const Hole& hole, std::size_t node, int least, int width, Gang*& first) const;

  std::int64_t newest_ = -1;
  std::vector<Gang*> listed_;                 // A few gangs, and those that have come back, in order.
  std::vector<std::unique_ptr<Lane>> lanes_;  // The others, by size,
  std::vector<Summary> sizes_ = std::vector<Summary>(2);  // under a binary tree.
  std::vector<Lane> bands_;  // The same gangs in lanes of kBand sizes, so that a search visits few lanes.
};

}  // namespace gangq::gang::sim
