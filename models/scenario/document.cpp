#include "gangq/models/scenario/document.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "gangq/models/errors.hpp"

namespace gangq::detail {
namespace {

/// Removes the first part of a dotted key and returns it.
std::string_view pop_part(std::string_view& key) {
  const std::string_view part = key.substr(0, key.find('.'));
  key.remove_prefix(std::min(part.size() + 1, key.size()));
  return part;
}

Json* child_of(Json& parent, std::string_view part) {
  if (parent.is_object()) {
    const auto found = parent.find(std::string(part));
    return found == parent.end() ? nullptr : &*found;
  }
  std::size_t entry = 0;
  const char* end = std::to_address(part.end());
  const bool numbered = std::from_chars(std::to_address(part.begin()), end, entry).ptr == end;
  return parent.is_array() && numbered && entry >= 1 && entry <= parent.size() ? &parent[entry - 1] : nullptr;
}

}  // namespace

Json* Document::find(std::string_view key) {
  Json* node = &tree;
  while (node != nullptr && !key.empty()) node = child_of(*node, pop_part(key));
  return node;
}

Json& Document::make(std::string_view key, const Origin& origin) {
  if (std::ranges::count(key, '.') >= kMaxNesting) {
    throw InputError(fmt::format("{}: a key may have at most {} parts", origin.text(), kMaxNesting));
  }
  Json* node = &tree;
  std::string reached;
  for (std::string_view rest = key; !rest.empty();) {
    const std::string_view part = pop_part(rest);
    Json* child = child_of(*node, part);
    if (child == nullptr && node->is_array()) {
      throw InputError(fmt::format("{}: cannot set {}: {} is a list with entries 1 to {}", origin.text(), key,
                                   reached, node->size()));
    }
    if (child == nullptr && !node->is_object()) {
      throw InputError(fmt::format("{}: cannot set {}: {} is {}, not a table; set {} as a whole",
                                   origin.text(), key, reached, node->dump(), reached));
    }
    reached = join_keys(reached, part);
    if (child == nullptr) {
      child = &((*node)[std::string(part)] = Json::object());
      origins[reached] = origin;
    }
    node = child;
  }
  return *node;
}

void Document::assign(const std::string& key, const Json& value, const Origin& origin) {
  make(key, origin) = value;
  origins.erase(origins.lower_bound(key + '.'), origins.lower_bound(key + static_cast<char>('.' + 1)));
  origins[key] = origin;
}

const Origin& Document::origin_of(std::string_view key) const {
  while (!key.empty() && !origins.contains(key)) {
    const std::size_t dot = key.rfind('.');
    key = key.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  return origins.find(key)->second;
}

}  // namespace gangq::detail
