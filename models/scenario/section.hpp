#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gangq {

namespace detail {
struct Document;
}

/// The numbers that a key may have.
struct Range {
  /// Sums and squares of numbers up to this size cannot overflow.
  static constexpr double kLargest = 1e18;

  double low = 0;
  double high = kLargest;
  bool excludes_low = false;
  bool excludes_high = false;

  static constexpr Range positive() { return {.excludes_low = true}; }
  static constexpr Range non_negative() { return {}; }
  static constexpr Range between(double low, double high) { return {low, high}; }
  static constexpr Range strictly_between(double low, double high) { return {low, high, true, true}; }
  static constexpr Range probability() { return {0, 1}; }
};

/// A table of a scenario at one sweep point, from which a model reads its keys.
///
/// Every accessor checks its value and throws an InputError that gives the file, line, key, value and
/// what is allowed. Without a fallback the key is required. A fallback that is used is written into the
/// scenario, so that `resolved` is complete. An empty key means this section's own value.
class Section {
 public:
  using Words = std::vector<std::string_view>;
  enum class Shape { absent, scalar, list, table };

  Section(std::shared_ptr<detail::Document> document, std::string path);

  /// Refuses any key of this table that is not one of `keys`, and suggests the nearest.
  void expect(const Words& keys) const;
  /// The table `key`, which may be absent and may hold only `keys`.
  [[nodiscard]] Section table(std::string_view key, const Words& keys) const;
  /// The entries of `[[key]]`; none if it is absent.
  [[nodiscard]] std::vector<Section> tables(std::string_view key, const Words& keys) const;
  /// The value `key`, unchecked: for a reader that must look inside before it can call `expect`.
  [[nodiscard]] Section child(std::string_view key) const;

  [[nodiscard]] Shape shape(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return shape(key) != Shape::absent; }
  [[nodiscard]] bool is_word(std::string_view key) const;

  double number(std::string_view key, Range range, std::optional<double> fallback = {}) const;
  /// A number in the scenario's time unit or, where there is one, a text such as "4h".
  double duration(std::string_view key, Range range, std::optional<double> fallback = {}) const;
  std::int64_t integer(std::string_view key, Range range, std::optional<std::int64_t> fallback = {}) const;
  /// An integer, or nothing where the key is absent or is the word `otherwise` ("none" also takes `inf`).
  std::optional<std::int64_t> integer_or(std::string_view key, Range range,
                                         std::string_view otherwise = "none") const;
  bool flag(std::string_view key, bool fallback) const;
  std::string text(std::string_view key, std::optional<std::string_view> fallback = {}) const;
  std::string word(std::string_view key, const Words& choices,
                   std::optional<std::string_view> fallback = {}) const;

  /// A word as an enumerator, whose value is the word's place in `names`.
  template <typename Enum>
  Enum choice(std::string_view key, const Words& names, std::optional<Enum> fallback = {}) const {
    const std::string chosen =
        fallback ? word(key, names, names[std::to_underlying(*fallback)]) : word(key, names);
    std::size_t place = 0;
    while (names[place] != chosen) ++place;
    return static_cast<Enum>(place);
  }

  /// The entries of a required, non-empty list. Read each with the empty key.
  [[nodiscard]] std::vector<Section> entries(std::string_view key) const;
  std::vector<double> numbers(std::string_view key, Range range) const;
  std::vector<double> durations(std::string_view key, Range range) const;
  std::vector<int> integers(std::string_view key, Range range) const;
  /// Writes a default, given as TOML, for a key that no fallback above can express. Entries or numbers that
  /// were set on their own take their places in it.
  void default_to(std::string_view key, const std::string& toml) const;

  /// Reads the data file that `key` names, once for all points of a sweep. The path is relative to the
  /// scenario file, or to the current folder if an option gave it. `variant` must spell out every
  /// setting that `read` depends on.
  template <typename Data>
  std::shared_ptr<const Data> load(std::string_view key, std::string_view variant,
                                   const std::function<Data(const std::filesystem::path&)>& read) const {
    return std::static_pointer_cast<const Data>(
        load_any(key, variant, [&](const auto& path) { return std::make_shared<const Data>(read(path)); }));
  }

  /// The scenario's `time_unit`, or "" where time has none.
  [[nodiscard]] std::string time_unit() const;

  /// Refuses the value of `key`. `why` completes "key = value ...", such as "must not exceed max".
  [[noreturn]] void reject(std::string_view key, std::string_view why) const;
  /// As `reject`, for a value that has no meaning beside another: throws Unsupported.
  [[noreturn]] void unsupported(std::string_view key, std::string_view why) const;

  /// This table as JSON, with the defaults that have been read so far.
  [[nodiscard]] std::string resolved() const;
  /// The data files that have been loaded.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// Every key that has been declared through `expect`, dotted.
  [[nodiscard]] std::vector<std::string> known_keys() const;

 private:
  using AnyReader = std::function<std::shared_ptr<const void>(const std::filesystem::path&)>;
  std::shared_ptr<const void> load_any(std::string_view key, std::string_view variant,
                                       const AnyReader& read) const;
  [[nodiscard]] std::string complaint(std::string_view key, std::string_view why) const;

  std::shared_ptr<detail::Document> document_;
  std::string path_;
};

/// `; did you mean "x"?` for the choice nearest to `word`, or "" if none is near.
std::string suggestion(std::string_view word, const Section::Words& choices);

}  // namespace gangq
