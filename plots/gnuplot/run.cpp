// The one place that starts another program.
#include <sstream>

#include <fmt/core.h>
#include <gnuplot-iostream.h>

#include "gangq/models/files.hpp"
#include "gangq/models/shell_word.hpp"
#include "gangq/plots/gnuplot/gnuplot.hpp"

namespace gangq::plots {
namespace {

constexpr std::size_t kMaxLogBytes = 64 << 20;

/// The first line of gnuplot's log that is a message, and not our own or the echo of a command.
std::string first_message(const std::string& log) {
  std::istringstream lines(log);
  bool after_caret = !log.contains("^\n");
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (after_caret && !line.starts_with("drawn ")) return line;
    after_caret = after_caret || line == "^";
  }
  return "it stopped without a message";
}

}  // namespace

std::string run_gnuplot(const std::filesystem::path& folder, const std::vector<std::string>& names,
                        const std::vector<std::string>& formats) {
  if (names.empty() || formats.empty()) return "";
  {
    // gnuplot-iostream hides the exit status, so each image reports to a log. The loop takes the commands
    // that a missing or failed gnuplot leaves, which would otherwise end this process with SIGPIPE.
    Gnuplot gnuplot(
        fmt::format("cd {} && gnuplot --default-settings >gnuplot.log 2>&1; while read -r rest; do :; done",
                    shell_word(std::filesystem::absolute(folder).string())));
    for (const std::string& format : formats) {
      for (const std::string& name : names) {
        gnuplot << fmt::format("format = {}; load '{}.gp'; print 'drawn {}.'.format\n",
                               gnuplot_string(format), name, name);
      }
    }
  }
  const std::string log = read_file(folder / "gnuplot.log", kMaxLogBytes);
  std::filesystem::remove(folder / "gnuplot.log");
  std::size_t missing = 0;
  for (const std::string& format : formats) {
    for (const std::string& name : names) {
      const std::string image = fmt::format("{}.{}", name, format);
      if (log.contains(fmt::format("drawn {}\n", image))) continue;
      std::filesystem::remove(folder / image);
      ++missing;
    }
  }
  if (missing == 0) return "";
  return fmt::format(
      "gnuplot did not draw {} of {} images ({}). Their data and scripts are written. Install gnuplot 5.4 or "
      "later with its cairo terminals (Debian and Ubuntu: apt install gnuplot-nox), then run gangq plot on "
      "the "
      "results folder",
      missing, names.size() * formats.size(), first_message(log));
}

}  // namespace gangq::plots
