#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace gangq::engine {

/// Records that come and go. Their addresses stay valid, and memory follows the most held at once.
template <typename Record>
class Slab {
 public:
  /// A default-initialised record.
  Record& take() {
    if (free_.empty()) [[unlikely]]
      return add();
    Record* record = free_.back();
    free_.pop_back();
    std::destroy_at(record);
    return *new (record) Record;
  }
  /// The record keeps its contents until it is taken again.
  void give_back(Record& record) { free_.push_back(&record); }

  /// Every record, those given back included, in blocks.
  [[nodiscard]] const std::vector<std::vector<Record>>& blocks() const { return blocks_; }

 private:
  static constexpr std::size_t kLargestBlock = 4096;

  [[gnu::noinline]] Record& add() {
    if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
      const std::size_t size = blocks_.empty() ? 16 : std::min(2 * blocks_.back().size(), kLargestBlock);
      blocks_.emplace_back().reserve(size);
    }
    return blocks_.back().emplace_back();
  }

  std::vector<std::vector<Record>> blocks_;  // None grows past what it has reserved.
  std::vector<Record*> free_;
};

}  // namespace gangq::engine
