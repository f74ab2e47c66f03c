// A libFuzzer harness for the reader of ETC matrices. From the project's root, with a corpus of small files:
//
//   clang++-22 -std=c++23 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
//     -Ibuild/models/include tests/fuzz/matrix.cpp models/input/*.cpp models/mapping/*matrix.cpp
//     -lfmt -lz -o fuzz_matrix
//   ./fuzz_matrix -max_total_time=60 corpus
#include "gangq/models/mapping/matrix.hpp"

#include <algorithm>

#include "file_input.hpp"
#include "gangq/models/planning/plan.hpp"

namespace {

/// Whether `matrix` keeps the promises on which the schedulers rely.
bool is_sound(const gangq::mapping::Matrix& matrix) {
  using gangq::mapping::kForbidden;
  if (matrix.tasks < 1 || matrix.machines < 1 || std::ssize(matrix.times) != matrix.tasks * matrix.machines)
    return false;
  if (!matrix.names.empty() && std::ssize(matrix.names) != matrix.tasks) return false;
  for (int task = 0; task < matrix.tasks; ++task) {
    if (std::ranges::min(matrix.row(task)) == kForbidden) return false;
  }
  return std::ranges::all_of(
      matrix.times, [](double time) { return time == kForbidden || gangq::planning::is_time(time); });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return gangq::fuzz::with_file(
      data, size, [](const std::string& path) { return is_sound(gangq::mapping::read_matrix(path)); });
}
