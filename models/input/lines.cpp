#include "gangq/models/input/lines.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <zlib.h>

#include "gangq/models/errors.hpp"

namespace gangq::input {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string normalised(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (c >= 'A' && c <= 'Z') letters += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) letters += c;
  }
  return letters;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kShown = 60;
  std::string shown;
  for (const char c : text.substr(0, kShown)) shown += c >= ' ' && c <= '~' ? c : (c == '\t' ? ' ' : '?');
  return fmt::format("\"{}{}\"", shown, text.size() > kShown ? "..." : "");
}

Lines::Lines(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) fail(fmt::format("cannot read it: {}", std::strerror(errno)));
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) size_ = size;
  if (size_ > kMaxBytes) fail(fmt::format("the file is larger than the limit of {} GiB", kMaxBytes >> 30));
  fill();
}

bool Lines::fill() {
  constexpr unsigned kBlock = 1 << 18;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t old_size = buffer_.size();
  if (old_size > kMaxLineBytes) {
    fail(fmt::format("the line is longer than the limit of {} MiB", kMaxLineBytes >> 20), number_ + 1);
  }
  buffer_.resize(old_size + kBlock);
  const int count = gzread(file_.get(), buffer_.data() + old_size, kBlock);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) fail(fmt::format("cannot read it: {}", std::strerror(errno)), 0);
  if (error != Z_OK) fail("the gzip data is damaged or cut short", 0);
  buffer_.resize(old_size + count);

  bytes_ += count;
  if (bytes_ > kMaxBytes)
    fail(fmt::format("its text is larger than the limit of {} GiB", kMaxBytes >> 30), 0);
  if (bytes_ > kFreeBytes && bytes_ / kMaxExpansion > static_cast<std::uint64_t>(gzoffset(file_.get()))) {
    fail(fmt::format("the gzip data expands past the limit of {} times its size; unpack it first",
                     kMaxExpansion),
         0);
  }
  if (buffer_.find('\0', old_size) != std::string::npos) {
    fail("this is not UTF-8 text (it may be UTF-16, a workbook or an archive); save it as UTF-8 text or CSV",
         0);
  }
  if (after_return_ || buffer_.find('\r', old_size) != std::string::npos) {
    std::size_t kept = old_size;
    for (const char c : std::string_view(buffer_).substr(old_size)) {
      if (!std::exchange(after_return_, c == '\r') || c != '\n') buffer_[kept++] = c == '\r' ? '\n' : c;
    }
    buffer_.resize(kept);
  }
  return count > 0;
}

std::optional<std::string_view> Lines::next() {
  std::size_t length = ahead().find('\n');
  while (length == std::string::npos) {
    const std::size_t searched = ahead().size();
    if (!fill()) {
      if (searched == 0) return std::nullopt;
      buffer_ += '\n';
    }
    length = ahead().find('\n', searched);
  }
  std::string_view line = ahead().substr(0, length);
  start_ += length + 1;
  ++number_;
  // Files that were joined have a byte-order mark at each seam.
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

double Lines::progress() const {
  const auto read = static_cast<double>(gzoffset(file_.get()));
  return read > 0 && read < static_cast<double>(size_) ? read / static_cast<double>(size_) : 1;
}

void Lines::fail(std::string_view why, std::optional<std::int64_t> line) const {
  const std::int64_t shown = line.value_or(number_);
  throw InputError(shown > 0 ? fmt::format("{}:{}: {}", name_, shown, why)
                             : fmt::format("{}: {}", name_, why));
}

}  // namespace gangq::input
