#pragma once
// What every test file includes: Catch2 in either version, and the places that tests read and write.

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include "gangq/models/files.hpp"

namespace gangq::test {

/// Matches a text that contains `part`.
inline auto contains(const std::string& part) {
#if __has_include(<catch2/catch_all.hpp>)
  return Catch::Matchers::ContainsSubstring(part);
#else
  return Catch::Matchers::Contains(part);
#endif
}

inline std::filesystem::path source_dir() { return GANGQ_SOURCE_DIR; }

/// A file of the public data that lies beside the checkout in shared/data. Where it is absent this
/// reports the skip and returns nothing.
inline std::optional<std::filesystem::path> public_data(const std::string& name) {
  std::filesystem::path path = source_dir() / ".." / "shared" / "data" / name;
  if (std::filesystem::exists(path)) return path;
  WARN("skipped: the public data " << path << " is not here");
  return std::nullopt;
}

/// A folder that is removed at the end of the test.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "gangq-test-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view content) const {
    write_file(path_ / name, content);
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace gangq::test
