// A libFuzzer harness for the trace readers. From the project's root, with a corpus folder of small traces:
//
//   clang++-22 -std=c++23 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
//   -Ibuild/models/include
//     tests/fuzz/trace.cpp models/input/*.cpp models/time_unit.cpp
//     models/gang/trace/{clock,formats,job_table,log,sacct,swf}.cpp -lfmt -lz -o fuzz_trace
//   ./fuzz_trace -max_total_time=60 corpus
#include "file_input.hpp"
#include "gangq/models/gang/trace/log.hpp"

namespace {

/// Whether `log` keeps the promises on which a replay relies.
bool is_sound(const gangq::gang::JobLog& log) {
  std::vector<bool> seen(log.jobs.size() + 1);
  double arrival = 0;
  for (const gangq::gang::TraceJob& job : log.jobs) {
    const bool ordered =
        job.continues_bag ? &job != log.jobs.data() && job.arrival == arrival : job.arrival >= arrival;
    const bool timed =
        job.runtime >= 0 && job.estimate >= job.runtime && job.estimate <= gangq::gang::kMaxTraceSeconds;
    if (!ordered || !timed || job.tasks < 1 || job.id < 1 || seen.at(job.id)) return false;
    seen[job.id] = true;
    arrival = job.arrival;
  }
  return true;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto unit = static_cast<gangq::gang::TraceUnit>(size % 8 < 3 ? size % 8 : 0);
  return gangq::fuzz::with_file(data, size,
                                [&](const std::string& path) { return is_sound(read_job_log(path, unit)); });
}
