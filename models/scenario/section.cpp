#include "gangq/models/scenario/section.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gangq/models/errors.hpp"
#include "gangq/models/scenario/document.hpp"
#include "gangq/models/time_unit.hpp"

namespace gangq {
namespace {

using detail::join_keys;
using detail::Json;

/// Smaller magnitudes would underflow when squared.
constexpr double kSmallestNumber = 1 / Range::kLargest;

/// The insertions, deletions, changes and swaps of neighbours that turn `typed` into `known`, whatever its
/// case.
std::size_t edit_distance(std::string_view typed, std::string_view known) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(typed[i - 1])) == known[j - 1];
  };
  std::vector<std::size_t> row(known.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= typed.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= known.size(); ++j) {
      row[j] = std::min({above[j - 1] + (same(i, j) ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

bool within(const Range& range, double x) {
  return (range.excludes_low ? x > range.low : x >= range.low) &&
         (range.excludes_high ? x < range.high : x <= range.high);
}

/// "a number above 0 and at most 1". A limit that only keeps arithmetic safe is named if `value` is past it.
std::string allowed(std::string_view noun, const Range& range, double value = 0) {
  std::string text = fmt::format("{} {} {}", noun, range.excludes_low ? "above" : "of at least", range.low);
  if (range.high < Range::kLargest || value > range.high) {
    text += fmt::format(" and {} {}", range.excludes_high ? "below" : "at most", range.high);
  }
  return text;
}

template <typename Value>
std::optional<Json> as_json(const std::optional<Value>& value) {
  return value ? std::optional<Json>(Json(*value)) : std::nullopt;
}

/// The value at `key`, after writing `fallback` there if it is absent.
template <typename Describe>
[[gnu::no_dangling]] const Json& required(detail::Document& document, const std::string& key,
                                          const std::optional<Json>& fallback, const Describe& what) {
  if (const Json* value = document.find(key)) return *value;
  const detail::Origin origin = document.origin_of(key);
  if (!fallback)
    throw InputError(fmt::format("{}: {} is missing; it must be {}", origin.text(), key, what()));
  return document.make(key, origin) = *fallback;
}

/// Whether a table only changes parts of a default: entries of a list, as `--set KEY.1=VALUE` does, or
/// numbers of a table.
bool amends(const Json& table, const Json& fallback) {
  const auto entries = table.items();
  return fallback.is_array() || std::all_of(entries.begin(), entries.end(), [&](const auto& entry) {
           return fallback.contains(entry.key()) && fallback[entry.key()].is_number();
         });
}

/// The suggestion for a key that `table` does not know. It may have been typed without its own table.
std::string key_suggestion(const Json& table, const std::string& path, const std::string& typed,
                           const Section::Words& keys) {
  for (const std::string_view key : keys) {
    const auto inner = table.find(std::string(key));
    if (inner != table.end() && inner->contains(typed))
      return fmt::format("; did you mean \"{}\"?", join_keys(join_keys(path, key), typed));
  }
  return suggestion(typed, keys);
}

}  // namespace

std::string suggestion(std::string_view word, const Section::Words& choices) {
  const auto distance = [&](std::string_view choice) { return edit_distance(word.substr(0, 100), choice); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest == choices.end() || 2 * distance(*nearest) > std::max(word.size(), nearest->size())) return "";
  return fmt::format("; did you mean \"{}\"?", *nearest);
}

Section::Section(std::shared_ptr<detail::Document> document, std::string path)
    : document_(std::move(document)), path_(std::move(path)) {}

Section Section::child(std::string_view key) const { return {document_, join_keys(path_, key)}; }

Section::Shape Section::shape(std::string_view key) const {
  const Json* value = document_->find(join_keys(path_, key));
  if (value == nullptr) return Shape::absent;
  if (value->is_object()) return Shape::table;
  return value->is_array() ? Shape::list : Shape::scalar;
}

bool Section::is_word(std::string_view key) const {
  const Json* value = document_->find(join_keys(path_, key));
  return value != nullptr && value->is_string();
}

void Section::expect(const Words& keys) const {
  for (const std::string_view key : keys) document_->known_keys.insert(join_keys(path_, key));
  const Json* table = document_->find(path_);
  if (table == nullptr) return;
  if (!table->is_object())
    reject("", fmt::format("must be a table with keys from {}", fmt::join(keys, ", ")));
  for (const auto& entry : table->items()) {
    if (std::ranges::count(keys, entry.key()) > 0) continue;
    const std::string key = join_keys(path_, entry.key());
    const std::string value = entry.value().is_primitive()
                                  ? " = " + entry.value().dump(-1, ' ', false, Json::error_handler_t::replace)
                                  : "";
    throw InputError(fmt::format("{}: unknown key {}{:.60} (known here: {}){}",
                                 document_->origin_of(key).text(), key, value, fmt::join(keys, ", "),
                                 key_suggestion(*table, path_, entry.key(), keys)));
  }
}

Section Section::table(std::string_view key, const Words& keys) const {
  Section section = child(key);
  section.expect(keys);
  return section;
}

std::vector<Section> Section::tables(std::string_view key, const Words& keys) const {
  if (!has(key)) {
    child(key).expect(keys);
    return {};
  }
  std::vector<Section> sections = entries(key);
  for (const Section& section : sections) section.expect(keys);
  return sections;
}

double Section::number(std::string_view key, Range range, std::optional<double> fallback) const {
  const Json& value = required(*document_, join_keys(path_, key), as_json(fallback),
                               [&] { return allowed("a number", range); });
  const double x = value.is_number() ? value.get<double>() : std::nan("");
  if (!within(range, x)) reject(key, "must be " + allowed("a number", range, x));
  if (x != 0 && std::abs(x) < kSmallestNumber)
    reject(key, fmt::format("is below the limit of {}", kSmallestNumber));
  return x;
}

double Section::duration(std::string_view key, Range range, std::optional<double> fallback) const {
  const auto seconds = is_word(key) ? parse_seconds(text(key)) : std::nullopt;
  if (!seconds) return number(key, range, fallback);
  if (time_unit().empty())
    reject(key, "has a unit, but the scenario sets no time_unit (such as time_unit = \"s\")");
  const double time = *seconds / seconds_in(time_unit()).value();
  if (!within(range, time)) reject(key, "must be " + allowed("a time", range, time));
  return time;
}

std::int64_t Section::integer(std::string_view key, Range range, std::optional<std::int64_t> fallback) const {
  const Json& value = required(*document_, join_keys(path_, key), as_json(fallback),
                               [&] { return allowed("a whole number", range); });
  const double x = value.is_number() ? value.get<double>() : std::nan("");
  if (!within(range, x) || x != std::floor(x)) reject(key, "must be " + allowed("a whole number", range, x));
  return value.get<std::int64_t>();
}

std::optional<std::int64_t> Section::integer_or(std::string_view key, Range range,
                                                std::string_view otherwise) const {
  if (has(key) && !is_word(key)) return integer(key, range);
  const std::string given = text(key, otherwise);
  if (given != otherwise && !(otherwise == "none" && given == "inf")) {
    reject(key, fmt::format("must be \"{}\" or {}", otherwise, allowed("a whole number", range)));
  }
  return std::nullopt;
}

bool Section::flag(std::string_view key, bool fallback) const {
  const Json& value =
      required(*document_, join_keys(path_, key), Json(fallback), [] { return "true or false"; });
  if (!value.is_boolean()) reject(key, "must be true or false");
  return value.get<bool>();
}

std::string Section::text(std::string_view key, std::optional<std::string_view> fallback) const {
  const Json& value = required(*document_, join_keys(path_, key), as_json(fallback), [] { return "a text"; });
  if (!value.is_string()) reject(key, "must be a text in quotes");
  return value.get<std::string>();
}

std::string Section::word(std::string_view key, const Words& choices,
                          std::optional<std::string_view> fallback) const {
  const auto one_of = [&] { return fmt::format("one of {}", fmt::join(choices, ", ")); };
  const Json& value = required(*document_, join_keys(path_, key), as_json(fallback), one_of);
  std::string given = value.is_string() ? value.get<std::string>() : "";
  if (std::ranges::count(choices, given) == 0)
    reject(key, "must be " + one_of() + suggestion(given, choices));
  return given;
}

std::vector<Section> Section::entries(std::string_view key) const {
  const Json& list = required(*document_, join_keys(path_, key), {}, [] { return "a list"; });
  if (list.is_primitive())
    reject(key, fmt::format("must be a list in square brackets, such as [{:.60}]", list.dump()));
  if (!list.is_array() || list.empty())
    reject(key, "must be a list in square brackets, with at least one entry");
  std::vector<Section> sections;
  for (std::size_t i = 1; i <= list.size(); ++i) sections.push_back(child(join_keys(key, std::to_string(i))));
  return sections;
}

std::vector<double> Section::numbers(std::string_view key, Range range) const {
  std::vector<double> values;
  for (const Section& entry : entries(key)) values.push_back(entry.number("", range));
  return values;
}

std::vector<double> Section::durations(std::string_view key, Range range) const {
  std::vector<double> values;
  for (const Section& entry : entries(key)) values.push_back(entry.duration("", range));
  return values;
}

std::vector<int> Section::integers(std::string_view key, Range range) const {
  range.high = std::min<double>(range.high, std::numeric_limits<int>::max());
  std::vector<int> values;
  for (const Section& entry : entries(key)) values.push_back(static_cast<int>(entry.integer("", range)));
  return values;
}

void Section::default_to(std::string_view key, const std::string& toml) const {
  if (has(key) && shape(key) != Shape::table) return;
  const std::string full_key = join_keys(path_, key);
  const detail::Origin origin = document_->origin_of(full_key);
  const Json fallback = detail::parse_toml_value(toml, origin);
  if (has(key) && !amends(*document_->find(full_key), fallback)) return;
  const Json entries = std::exchange(document_->make(full_key, origin), fallback);
  for (const auto& entry : entries.items())
    document_->make(join_keys(full_key, entry.key()), origin) = entry.value();
}

std::shared_ptr<const void> Section::load_any(std::string_view key, std::string_view variant,
                                              const AnyReader& read) const {
  const std::filesystem::path given = text(key);
  const bool from_file = document_->origin_of(join_keys(path_, key)).line > 0;
  const std::filesystem::path path = from_file ? document_->folder / given : given;
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    reject(key, fmt::format("names no file: {}: {}", path.string(),
                            error ? error.message() : "not a regular file"));
  }
  document_->files.push_back(path);
  const std::scoped_lock lock(document_->cache->mutex);
  auto& data =
      document_->cache->loaded[fmt::format("{}\n{}\n{}", join_keys(path_, key), variant, path.string())];
  if (!data) data = read(path);
  return data;
}

std::string Section::time_unit() const {
  const Section root(document_, "");
  if (!root.has("time_unit")) return "";
  std::string unit = root.text("time_unit");
  if (!seconds_in(unit)) root.reject("time_unit", "must be one of us, ms, s, min, h, d, w");
  return unit;
}

std::string Section::complaint(std::string_view key, std::string_view why) const {
  constexpr std::size_t kShown = 80;
  const std::string full_key = join_keys(path_, key);
  std::string shown;
  if (const Json* value = document_->find(full_key)) {
    shown = " = " + value->dump(-1, ' ', false, Json::error_handler_t::replace);
    if (shown.size() > kShown) shown = shown.substr(0, kShown) + "...";
  }
  return fmt::format("{}: {}{} {}", document_->origin_of(full_key).text(), full_key, shown, why);
}

void Section::reject(std::string_view key, std::string_view why) const {
  throw InputError(complaint(key, why));
}

void Section::unsupported(std::string_view key, std::string_view why) const {
  throw Unsupported(complaint(key, why));
}

std::string Section::resolved() const {
  const Json* table = document_->find(path_);
  return table == nullptr ? "{}" : table->dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<std::filesystem::path> Section::files() const { return document_->files; }

std::vector<std::string> Section::known_keys() const {
  return {document_->known_keys.begin(), document_->known_keys.end()};
}

}  // namespace gangq
