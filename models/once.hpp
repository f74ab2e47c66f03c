#pragma once

#include <mutex>
#include <optional>

namespace gangq {

/// A value that the first thread to ask for it makes.
template <typename Value>
class Once {
 public:
  template <typename Make>
  const Value& get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = make();
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace gangq
