#include "gangq/study/output/schedule.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include <unistd.h>

#include "gangq/models/errors.hpp"
#include "gangq/study/output/csv_line.hpp"
#include "gangq/study/output/folder.hpp"

namespace gangq::study {

void check_schedule_target(const std::filesystem::path& file) {
  const std::filesystem::path folder = absolute(file).parent_path();
  if (access(folder.c_str(), W_OK) != 0) {
    throw EnvironmentError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
  }
  if (!exists(symlink_status(file))) return;
  constexpr std::string_view kHeader = "id,arrival,start,finish,";
  std::string start(kHeader.size(), '\0');
  if (is_regular_file(symlink_status(file))) std::ifstream(file).read(start.data(), kHeader.size());
  if (start != kHeader) {
    throw EnvironmentError(file.string() +
                           " exists and is no schedule that gangq wrote: move it or choose another name");
  }
}

void write_schedule(const std::filesystem::path& file, const Schedule& schedule) {
  check_schedule_target(file);
  replace_file(file, [&](std::ostream& out) {
    CsvLine line;
    for (const std::string& column : schedule.columns) line << column;
    if (!schedule.names.empty()) line << "name";
    line.end(out);
    const std::size_t width = schedule.columns.size();
    for (std::size_t row = 0; row * width < schedule.cells.size(); ++row) {
      for (std::size_t column = 0; column < width; ++column) line << schedule.cells[row * width + column];
      if (!schedule.names.empty()) line << schedule.names[row];
      line.end(out);
    }
  });
}

}  // namespace gangq::study
