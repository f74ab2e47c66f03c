#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace gangq::input {

/// `text` without the blanks at its ends, no-break spaces included.
std::string_view trim(std::string_view text);

/// The letters and digits of `text` in lower case, so that "Run_Time " matches "runtime".
std::string normalised(std::string_view text);

/// The start of `text` in quotes, safe to print in a message.
std::string excerpt(std::string_view text);

/// The lines of a text file, plain or gzip, read in constant memory. Any line ending will do, and
/// byte-order marks are dropped. Every method throws InputError on a file that is unreadable, not text,
/// damaged or past a limit.
class Lines {
 public:
  static constexpr std::size_t kMaxLineBytes = 64 << 20;
  static constexpr std::uint64_t kMaxBytes = std::uint64_t{4} << 30;
  /// How far gzip data may expand, beyond the first kFreeBytes. Job logs expand about tenfold.
  static constexpr std::uint64_t kMaxExpansion = 100;
  static constexpr std::uint64_t kFreeBytes = 64 << 20;

  explicit Lines(const std::filesystem::path& path);

  /// The next line without its ending, valid until the next call; nothing at the end of the file.
  std::optional<std::string_view> next();
  /// The text ahead, up to some hundred kilobytes, for telling formats apart.
  [[nodiscard]] std::string_view ahead() const { return std::string_view(buffer_).substr(start_); }
  /// The number of the line that `next` gave last, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }
  /// Roughly the share of the file that has been read; 1 where its size is not known.
  [[nodiscard]] double progress() const;

  /// Throws "FILE:LINE: why", for the current line or for `line`; "FILE: why" where that is 0.
  [[noreturn]] void fail(std::string_view why, std::optional<std::int64_t> line = {}) const;

 private:
  /// Appends a block of the file to the buffer, with "\n" for each line ending. False at the end.
  bool fill();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::uint64_t size_ = 0;  // Of the file, or 0.
  std::uint64_t bytes_ = 0;
  std::int64_t number_ = 0;
  bool after_return_ = false;
};

}  // namespace gangq::input
