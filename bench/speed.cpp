// The speed of gangq, per CPU second and beside its peers. docs/performance.md has the figures.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <unistd.h>

#include "speed/features.hpp"
#include "speed/growth.hpp"
#include "speed/peers.hpp"

namespace gangq::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage =
    "usage: bench_speed GANGQ [--mjqm SIMULATOR_TOML] [--cimba MM1_SINGLE] [--rounds N] [SECTION...]\n"
    "sections: peers study processors backlog trace threads models commands (default: all)";

int run(const Words& arguments) {
  if (arguments.empty()) throw std::invalid_argument(kUsage);
  Command command{fs::absolute(arguments.at(0))};
  Peers peers{command};
  const std::vector<std::pair<std::string, std::function<void()>>> sections{
      {"peers", [&] { peers.pools(); }},
      {"study", [&] { peers.study(); }},
      {"processors", [&] { against_processors(command); }},
      {"backlog", against_backlog},
      {"trace", [&] { against_trace_length(command); }},
      {"threads", [&] { against_threads(command); }},
      {"models", [&] { time_models(command); }},
      {"commands", [&] { time_commands(command); }}};
  Words wanted;
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if ((word == "--mjqm" || word == "--cimba") && ++at < arguments.size()) {
      (word == "--mjqm" ? peers.mjqm : peers.cimba) = fs::absolute(arguments[at]);
    } else if (word == "--rounds" && ++at < arguments.size()) {
      command.rounds = std::stoi(arguments[at]);
    } else if (std::ranges::any_of(sections, [&](const auto& section) { return section.first == word; })) {
      wanted.push_back(word);
    } else {
      throw std::invalid_argument(kUsage);
    }
  }
  const fs::path folder = fs::temp_directory_path() / fmt::format("gangq-speed-{}", getpid());
  fs::create_directory(folder);
  fs::current_path(folder);
  write_file("pooled.toml", kPooled);
  write_file("study.toml", kStudy);
  for (const auto& [name, measure] : sections) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) measure();
    std::fflush(stdout);
  }
  fs::remove_all(folder);
  return 0;
}

}  // namespace
}  // namespace gangq::bench

int main(int argc, char** argv) { return gangq::bench::run_program(gangq::bench::run, argc, argv); }
