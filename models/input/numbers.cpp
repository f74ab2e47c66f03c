#include "gangq/models/input/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace gangq::input {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Whether `text` is digits in groups of three, as "12,345,678" is for a comma.
bool is_grouped(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if ((text.size() - place) % 4 == 0 ? text[place] != mark : !is_digit(text[place])) return false;
  }
  return true;
}

/// `text` with ASCII for the typographic minus, and a space for each blank or apostrophe that groups digits.
std::string in_ascii(std::string_view text) {
  std::string plain(text.substr(0, 400));
  for (const auto& [from, to] : {std::pair<std::string_view, const char*>{"\u2212", "-"},
                                 {"\u00A0", " "},
                                 {"\u202F", " "},
                                 {"\u2019", " "},
                                 {"'", " "}}) {
    for (std::size_t at = 0; (at = plain.find(from, at)) != std::string::npos;)
      plain.replace(at, from.size(), to);
  }
  return plain;
}

/// The number in `text` if its decimal mark is `mark`.
std::optional<double> parse_with_mark(std::string text, char mark) {
  const std::size_t point = std::min(text.find(mark), text.size());
  for (const char group : {other_mark(mark), ' '}) {
    if (is_grouped(std::string_view(text).substr(0, point), group)) {
      text.erase(std::remove(text.begin(), text.begin() + point, group), text.begin() + point);
      break;
    }
  }
  if (text.contains(other_mark(mark))) return std::nullopt;
  std::ranges::replace(text, mark, '.');
  return parse_number(text);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.size() > 1 && text.front() == '+' && text[1] != '-') text.remove_prefix(1);
  const char* begin = std::to_address(text.begin());
  const char* end = begin + text.size();
  // Most numbers in a log are whole, and those are read several times faster.
  std::int64_t whole = 0;
  if (const auto [stop, error] = std::from_chars(begin, end, whole); stop == end && error == std::errc{}) {
    return whole;
  }
  double value = 0;
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (stop != end || error != std::errc{} || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> Numbers::parse(std::string_view text) {
  const std::optional<double> plain = parse_number(text);
  if (plain && (known_.mark == '.' || !text.contains('.'))) return plain;

  const std::string ascii = in_ascii(text);
  const std::optional<double> with_point = parse_with_mark(ascii, '.');
  const std::optional<double> with_comma = parse_with_mark(ascii, ',');
  if (with_point == with_comma) return with_point;
  if (!with_point || !with_comma) {
    learn(with_point ? '.' : ',', text);
    return with_point ? with_point : with_comma;
  }
  char mark = known_.mark;
  if (mark == 0) {
    mark = ascii.contains('.') ? '.' : ',';
    if (guessed_.mark == 0) guessed_ = {mark, std::string(text), lines_.number()};
    if (guessed_.mark != mark) learn(mark, text);
  }
  return mark == '.' ? with_point : with_comma;
}

void Numbers::learn(char mark, std::string_view text) {
  for (const Example* earlier : {&known_, &guessed_}) {
    if (earlier->mark != other_mark(mark)) continue;
    lines_.fail(
        fmt::format("{} here and {} on line {} leave it unclear whether '.' or ',' is the decimal mark; "
                    "save the numbers with one decimal mark and no thousands separators",
                    excerpt(text), excerpt(earlier->text), earlier->line));
  }
  if (known_.mark == 0) known_ = {mark, std::string(text), lines_.number()};
}

void Numbers::finish() const {
  if (known_.mark != 0 || guessed_.mark == 0 || guessed_.mark == usual_mark_) return;
  lines_.fail(
      fmt::format("in {} the '{}' may mark decimals or thousands; save the numbers with '{}' for decimals "
                  "and no thousands separators",
                  excerpt(guessed_.text), guessed_.mark, usual_mark_),
      guessed_.line);
}

}  // namespace gangq::input
