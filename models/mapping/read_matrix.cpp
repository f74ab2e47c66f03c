// ETC matrices from files: a table with a row per task, or the benchmark format.
#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/core.h>

#include "gangq/models/input/csv.hpp"
#include "gangq/models/mapping/matrix.hpp"
#include "gangq/models/planning/plan.hpp"

namespace gangq::mapping {
namespace {

using input::excerpt;
using Fields = std::span<const std::string_view>;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, input::normalised(text)) > 0;
}

bool is_infinity(std::string_view text) {
  return !text.starts_with('-') && is_one_of(text, {"inf", "infinity"});
}

/// "512 16", to which the benchmark's own files add a 0.
bool are_counts(Fields fields) {
  const auto is_count = [](std::string_view text) {
    return text.find_first_not_of("0123456789") == text.npos && input::parse_number(text) > 0;
  };
  return (fields.size() == 2 || (fields.size() == 3 && fields[2] == "0")) && is_count(fields[0]) &&
         is_count(fields[1]);
}

/// Whether the first line that begins with a digit holds counts between blanks, and is no row between tabs.
bool is_benchmark(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = input::trim(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (line.empty() || std::isdigit(static_cast<unsigned char>(line[0])) == 0) continue;
    std::vector<std::string_view> fields;
    input::split(line, ' ', fields);
    return are_counts(fields) && (line.find('\t') == line.npos || input::guess_separator(text) == ' ');
  }
  return false;
}

/// Whether a line begins with a cell that is "#" alone.
bool has_hash_heading(std::string_view text) {
  const char separator = input::guess_separator(text);
  return separator != ' ' && fmt::format("\n{}", text).contains(fmt::format("\n#{}", separator));
}

class MatrixReader {
 public:
  explicit MatrixReader(const std::filesystem::path& path)
      : lines_(path),
        benchmark_(is_benchmark(lines_.ahead())),
        hash_heading_(has_hash_heading(lines_.ahead())),
        csv_(lines_, benchmark_ ? ' ' : input::guess_separator(lines_.ahead())) {}

  Matrix read() {
    if (benchmark_) {
      read_benchmark();
    } else {
      read_table();
    }
    return std::move(matrix_);
  }

 private:
  /// The row without the empty cells at its end.
  [[nodiscard]] Fields row() const {
    Fields fields = csv_.fields();
    while (fields.back().empty()) fields = fields.first(fields.size() - 1);
    return fields;
  }

  bool is_time(std::size_t column) { return csv_.number(column) || is_infinity(csv_.field(column)); }

  void add_time(std::size_t column) {
    const std::size_t task = matrix_.times.size() / matrix_.machines;
    const std::size_t machine = matrix_.times.size() % matrix_.machines;
    const std::optional<double> time = csv_.number(column);
    if (time ? !planning::is_time(*time) : !is_infinity(csv_.field(column))) {
      lines_.fail(
          fmt::format("the time of task {} on machine {} is {}; it must be 0, a number from {} to {}, or inf "
                      "where the task cannot run",
                      task + 1, machine + 1, excerpt(csv_.field(column)), planning::kShortestTime,
                      planning::kLongestTime));
    }
    matrix_.times.push_back(time ? std::abs(*time) : kForbidden);
    if (static_cast<int>(machine) + 1 == matrix_.machines &&
        std::ranges::min(matrix_.row(static_cast<int>(task))) == kForbidden)
      lines_.fail(fmt::format("no machine may run task {}: all its times are inf", task + 1));
  }

  void set_size(double tasks, double machines) {
    if (const std::string fault = size_fault(tasks, machines); !fault.empty()) lines_.fail(fault);
    matrix_.tasks = static_cast<int>(tasks);
    matrix_.machines = static_cast<int>(machines);
  }

  void read_benchmark() {
    while (!are_counts(csv_.fields())) {
      if (!csv_.next()) lines_.fail("the line with the task and machine counts is missing", 0);
    }
    set_size(csv_.number(0).value_or(0), csv_.number(1).value_or(0));
    const std::size_t cells = static_cast<std::size_t>(matrix_.tasks) * matrix_.machines;
    const std::string promise = fmt::format("line {} announces {} tasks on {} machines, or {} times",
                                            lines_.number(), matrix_.tasks, matrix_.machines, cells);
    constexpr std::string_view kHint = " (a table without counts needs commas between its columns)";
    bool by_rows = false;
    while (csv_.next()) {
      const auto width = std::ssize(csv_.fields());
      if (matrix_.times.empty()) by_rows = width == matrix_.machines && width > 1;
      if (by_rows && width != matrix_.machines)
        lines_.fail(fmt::format("this row has {} times, but {}", width, promise));
      if (matrix_.times.size() + width > cells)
        lines_.fail(fmt::format("there are too many times: {}{}", promise, kHint));
      for (int column = 0; column < width; ++column) add_time(column);
    }
    if (matrix_.times.size() < cells)
      lines_.fail(
          fmt::format("the file ends after {} times, but {}{}", matrix_.times.size(), promise, kHint));
  }

  static bool heads_names(std::string_view text) {
    return text.empty() || text == "#" ||
           is_one_of(text, {"name", "id", "no", "nr", "index", "task", "tasks", "taskid", "taskname", "job",
                            "jobs", "jobid", "jobname"});
  }

  /// Moves to the first row of times, past any titles, and returns the header's cells if there is one.
  std::vector<std::string> read_header() {
    std::vector<std::string> header;
    while (csv_.next()) {
      int times = 0;
      bool counts_up = true;  // Its cells from the second on are 0, 1, 2... or 1, 2, 3...
      for (std::size_t column = 0; column < row().size(); ++column) {
        times += is_time(column) ? 1 : 0;
        counts_up =
            counts_up && (column == 0 || row()[column] == std::to_string(column - (row()[1] == "0" ? 1 : 0)));
      }
      if (times == 0 && row().size() == 1 && header.empty()) continue;
      const bool numbered = header.empty() && counts_up && heads_names(row()[0]);
      if ((times > 0 && !numbered) || row().size() <= header.size()) {
        if (header.empty() && counts_up && row()[0] == "0" && row().size() > 2)
          lines_.fail(
              "this row may hold times or the machines' numbers; give the machines names such as m1, m2");
        return header;
      }
      header.assign(row().begin(), row().end());
    }
    lines_.fail("there are no times in it", 0);
  }

  /// The column whose heading says that it names the tasks. A header that begins with "#" is read as a
  /// comment.
  std::optional<std::size_t> declared_names(const std::vector<std::string>& header) const {
    if (header.empty()) return hash_heading_ ? std::optional<std::size_t>(0) : std::nullopt;
    for (const std::string& heading : header) {
      if (is_one_of(heading, {"qos", "arrival", "total", "sum", "mean", "average"}))
        lines_.fail(fmt::format("the column {} would be read as a machine; remove it", excerpt(heading)), 0);
    }
    const auto heading = std::ranges::find_if(header, heads_names);
    return heading == header.end() ? std::nullopt : std::optional<std::size_t>(heading - header.begin());
  }

  void read_table() {
    const std::vector<std::string> header = read_header();
    const std::int64_t first_line = lines_.number();
    const std::optional<std::size_t> declared = declared_names(header);
    const bool guessed = !declared && !is_time(0);
    const std::optional<std::size_t> names = guessed ? 0 : declared;
    // R writes no heading above the names of the rows.
    const bool short_header = guessed && row().size() == header.size() + 1;
    const std::size_t width = header.empty() || short_header ? row().size() : header.size();
    const std::size_t machines = names ? width - 1 : width;
    do {
      if (row().size() != width || machines == 0) {
        lines_.fail(fmt::format("this row has {} cells, but {} has {}", row().size(),
                                header.empty() ? fmt::format("line {}", first_line) : "the header", width));
      }
      set_size(matrix_.tasks + 1, static_cast<double>(machines));
      if (guessed && is_time(0)) {
        lines_.fail(
            fmt::format(
                "{} is no time, but line {} begins with one; a column of names needs the heading \"task\"",
                excerpt(matrix_.names.front()), lines_.number()),
            first_line);
      }
      for (std::size_t column = 0; column < width; ++column) {
        column == names ? add_name(row()[column]) : add_time(column);
      }
    } while (csv_.next());
    if (!names && header.size() > 1) refuse_task_numbers(header);
    if (std::ranges::count(matrix_.names, "") > 0) matrix_.names.clear();
  }

  void add_name(std::string_view name) {
    if (is_one_of(name, {"total", "sum", "mean", "average"}))
      lines_.fail(fmt::format("the row {} would be read as a task; remove it", excerpt(name)));
    matrix_.names.emplace_back(name);
  }

  /// A first column that counts the rows, under a heading unlike the next one, is hardly a machine.
  void refuse_task_numbers(const std::vector<std::string>& header) const {
    const auto stem = [](const std::string& name) {
      return name.substr(0, name.find_first_of("0123456789"));
    };
    if (matrix_.tasks < 4 || matrix_.times[0] > 1 || stem(header[0]) == stem(header[1]) ||
        header[0].size() == 1)
      return;
    for (int task = 0; task < matrix_.tasks; ++task) {
      if (matrix_.row(task)[0] != matrix_.times[0] + task) return;
    }
    lines_.fail(fmt::format("the column {} may hold times or the tasks' numbers; head it \"task\", or name "
                            "the machines m1, m2 and so on",
                            excerpt(header[0])),
                0);
  }

  input::Lines lines_;
  bool benchmark_;
  bool hash_heading_;
  input::Csv csv_;
  Matrix matrix_;
};

}  // namespace

Matrix read_matrix(const std::filesystem::path& path) { return MatrixReader(path).read(); }

}  // namespace gangq::mapping
