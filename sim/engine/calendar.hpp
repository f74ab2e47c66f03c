#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace gangq::engine {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// Increases with the value.
inline std::uint64_t ordered_bits(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits ^ (bits >> 63 | std::numeric_limits<std::int64_t>::min());
}

/// Future events, earliest first. Events at one instant come in no stated order, but always the same.
/// Nothing is cancelled: give an event a version, and drop it when it comes up stale.
///
/// The few events up to `limit_` are kept sorted. Later ones lie unsorted in a radix heap: by the first
/// digit in which their time differs from the limit. An event moves down a few times, in sequential
/// memory, so its cost hardly grows with their number.
template <typename Event>
class Calendar {
 public:
  void schedule(double time, const Event& event) {
    if (time > limit_) return file({time, event});
    insert<true>({time, event});
    if (soon_.size() > 2 * kSorted) [[unlikely]]
      lower_limit();
  }

  [[nodiscard]] bool empty() const { return soon_.size() == 1 && levels_ == 0; }
  [[nodiscard]] double next_time() const { return soon_.back().time; }

  /// A hint for prefetching: the event after `ahead` others if the order is known that far, or else Event{}.
  [[nodiscard]] const Event& upcoming(std::size_t ahead) const {
    return soon_[std::max(soon_.size() - 1, ahead) - ahead].event;
  }

  Event pop() {
    if (levels_ != 0 && soon_.size() <= kSorted / 4) refill();
    const Event event = soon_.back().event;
    soon_.pop_back();
    return event;
  }

 private:
  static constexpr std::size_t kSorted = 16;
  static constexpr int kDigitBits = 5;
  static constexpr int kDigits = 1 << kDigitBits;
  static constexpr int kLevels = 63 / kDigitBits + 1;
  static constexpr std::size_t kMostKept = 4096;  // A drained bucket frees any more room than this.

  struct Entry {
    double time;
    Event event;
  };
  struct Bucket {
    std::vector<Entry> entries;
    double earliest = kNever;
  };

  [[nodiscard]] int level_of(double time) const {
    return static_cast<int>(
        static_cast<unsigned>(63 - std::countl_zero((ordered_bits(time) ^ ordered_bits(limit_)) | 1)) /
        kDigitBits);
  }

  /// An entry that is due `kSoon` takes its first steps without a branch, which would be mispredicted.
  template <bool kSoon = false>
  void insert(const Entry& entry) {
    constexpr std::ptrdiff_t kSteps = 8;
    soon_.push_back(entry);
    Entry* hole = &soon_.back();
    if (const std::ptrdiff_t last = hole - soon_.data(); kSoon && last >= kSteps / 2) {
      std::ptrdiff_t steps = 0;
      for (std::ptrdiff_t back = 1; back <= kSteps; ++back)
        steps += soon_[last - std::min(back, last)].time < entry.time ? 1 : 0;
      for (std::ptrdiff_t back = 0; back < kSteps; ++back) {
        Entry* to = hole - std::min(back, steps);
        *to = to[-1];
      }
      hole -= steps;
    }
    for (; hole[-1].time < entry.time; --hole) *hole = hole[-1];
    *hole = entry;
  }

  void file(const Entry& entry) {
    const int level = level_of(entry.time);
    const auto digit = static_cast<int>(ordered_bits(entry.time) >> (level * kDigitBits)) & (kDigits - 1);
    Bucket& bucket = buckets_[level * kDigits + digit];
    bucket.entries.push_back(entry);
    bucket.earliest = std::min(bucket.earliest, entry.time);
    digits_[level] |= 1U << digit;
    levels_ |= 1U << level;
    soon_.front().time = std::min(soon_.front().time, entry.time);
  }

  Bucket& first_bucket() {
    const int level = std::countr_zero(levels_);
    return buckets_[level * kDigits + std::countr_zero(digits_[level])];
  }

  /// Takes the first bucket out of the heap, and leaves its entries for the caller to `drain`.
  Bucket& unlink_first() {
    Bucket& bucket = first_bucket();
    std::uint32_t& digits = digits_[std::countr_zero(levels_)];
    digits &= digits - 1;
    levels_ &= levels_ - (digits == 0 ? 1 : 0);
    soon_.front().time = levels_ == 0 ? kNever : first_bucket().earliest;
    return bucket;
  }

  static void drain(Bucket& bucket) {
    bucket.earliest = kNever;
    bucket.entries.clear();
    if (bucket.entries.capacity() > kMostKept) bucket.entries.shrink_to_fit();
  }

  [[gnu::noinline]] void refill() {
    while (levels_ != 0 && soon_.size() <= kSorted / 2) {
      Bucket& bucket = unlink_first();
      if (bucket.entries.size() <= kSorted) {
        for (const Entry& entry : bucket.entries) insert(entry);
        limit_ = levels_ == 0 ? kNever : soon_[1].time;
      } else {
        limit_ = bucket.earliest;
        for (const Entry& entry : bucket.entries) entry.time > limit_ ? file(entry) : insert(entry);
      }
      drain(bucket);
    }
  }

  // The levels below the first digit in which the limit changes must be filed again.
  [[gnu::noinline]] void lower_limit() {
    const double limit = soon_[soon_.size() - kSorted].time;
    if (limit == limit_) return;
    const auto kept =
        std::find_if(soon_.begin() + 1, soon_.end(), [&](const Entry& at) { return at.time <= limit; });
    std::vector<Entry> moving(soon_.begin() + 1, kept);
    soon_.erase(soon_.begin() + 1, kept);
    while (levels_ != 0 && std::countr_zero(levels_) < level_of(limit)) {
      Bucket& bucket = unlink_first();
      moving.insert(moving.end(), bucket.entries.begin(), bucket.entries.end());
      drain(bucket);
    }
    limit_ = limit;
    buckets_.resize(kLevels * kDigits);
    for (const Entry& entry : moving) file(entry);
  }

  std::vector<Entry> soon_{{kNever, Event{}}};  // Latest first, behind a sentinel with the heap's first time.
  double limit_ = kNever;
  std::uint32_t levels_ = 0;                     // A bit for each level that holds events,
  std::array<std::uint32_t, kLevels> digits_{};  // and for each of its buckets that does.
  std::vector<Bucket> buckets_;
};

}  // namespace gangq::engine
