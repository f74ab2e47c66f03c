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
      add_block();
    Record* record = free_.back();
    free_.pop_back();
    std::destroy_at(record);
    return *new (record) Record;
  }
  /// The record keeps its contents until it is taken again.
  void give_back(Record& record) { free_.push_back(&record); }

  /// Every record, in blocks, with those given back and those that are still zero.
  [[nodiscard]] const std::vector<std::vector<Record>>& blocks() const { return blocks_; }

 private:
  static constexpr std::size_t kLargestBlock = 4096;

  [[gnu::noinline]] void add_block() {
    const std::size_t size = blocks_.empty() ? 16 : std::min(2 * blocks_.back().size(), kLargestBlock);
    std::vector<Record>& block = blocks_.emplace_back(size);
    for (std::size_t index = size; index-- > 0;) free_.push_back(&block[index]);
  }

  std::vector<std::vector<Record>> blocks_;
  std::vector<Record*> free_;
};

}  // namespace gangq::engine
