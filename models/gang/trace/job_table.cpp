// A CSV file of jobs: arrival, tasks, runtime and optionally estimate, wait, bag and priority.
#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "gangq/models/gang/trace/clock.hpp"
#include "gangq/models/gang/trace/formats.hpp"
#include "gangq/models/time_unit.hpp"

namespace gangq::gang {
namespace {

/// Whether `text` is one of the ways in which programs write that there is no value.
bool is_blank_cell(std::string_view text) {
  const std::string word = input::normalised(text);
  return text.empty() || text == "-" || word == "na" || word == "nan" || word == "null" || word == "none";
}

class JobTableReader {
 public:
  JobTableReader(input::Lines& lines, const Header& header)
      : lines_(lines), header_(header), csv_(lines, header.separator) {}

  JobLog read() {
    while (csv_.next()) {
      if (enter_row(row(), lines_, log_) && bag_) note_bag();
    }
    if (dated_ == true) start_clock(log_);
    if (!bag_) {
      sort_by_arrival(log_.jobs);
      return std::move(log_);
    }
    const std::vector<std::int32_t> leaders = find_leaders();
    const auto leader = [&](const TraceJob& job) { return leaders[job.id]; };
    std::ranges::sort(log_.jobs, {},
                      [&](const TraceJob& job) { return std::tuple(job.arrival, leader(job), job.id); });
    for (TraceJob& job : log_.jobs) job.continues_bag = leader(job) != job.id;
    return std::move(log_);
  }

 private:
  std::optional<std::size_t> optional_column(std::string_view name) const {
    if (std::ranges::count(header_.names, name) > 1)
      lines_.fail(fmt::format("the header has two columns named {}", name));
    return header_.find({name});
  }

  std::size_t required_column(std::string_view name) const {
    const std::optional<std::size_t> column = optional_column(name);
    if (!column)
      lines_.fail(
          fmt::format("the header has no column named {}; a trace needs arrival, tasks and runtime", name));
    return *column;
  }

  /// -1, as for a cell that is blank.
  double no_number(std::size_t column) {
    if (!is_blank_cell(csv_.field(column))) unreadable_ = {csv_.field(column)};
    return -1;
  }

  /// A number of seconds, "4h" or "04:00:00". Two parts, as in "04:00", could be hours or minutes.
  double seconds(std::optional<std::size_t> column) {
    if (!column) return -1;
    if (const std::optional<double> number = csv_.number(*column)) return *number;
    const std::string_view text = csv_.field(*column);
    const std::optional<double> time =
        std::ranges::count(text, ':') == 2 ? parse_clock_duration(text) : parse_seconds(text);
    return time ? *time : no_number(*column);
  }

  double arrival() {
    const std::optional<double> date = parse_date(csv_.field(arrival_));
    const double time = date ? *date : seconds(arrival_);
    if (time >= 0 && std::exchange(dated_, date.has_value()) == !date.has_value()) {
      lines_.fail(fmt::format("arrival {}: the column mixes dates and seconds",
                              input::excerpt(csv_.field(arrival_))));
    }
    return time;
  }

  bool is_priority() {
    if (!priority_) return false;
    const std::string word = input::normalised(csv_.field(*priority_));
    const std::optional<double> number = csv_.number(*priority_);
    if (number == 1 || word == "true" || word == "yes") return true;
    if (number == 0 || word == "false" || word == "no" || is_blank_cell(csv_.field(*priority_))) return false;
    lines_.fail(
        fmt::format("priority {} must be 1 for a job that interrupts gangs, or 0; rename a column that "
                    "means something else",
                    input::excerpt(csv_.field(*priority_))));
  }

  TraceRow row() {
    // Spreadsheets add and drop empty cells at the end of a row.
    const auto fields = csv_.fields();
    const auto beyond = fields.subspan(std::min(fields.size(), header_.names.size()));
    if (fields.size() <= std::max({arrival_, tasks_, runtime_}) ||
        !std::ranges::all_of(beyond, &std::string_view::empty)) {
      return Skip::wrong_field_count;
    }
    unreadable_.reset();
    const std::optional<double> tasks = csv_.number(tasks_);
    Record record{arrival(), tasks ? *tasks : no_number(tasks_), seconds(runtime_), seconds(estimate_),
                  seconds(wait_)};
    if (unreadable_) return header_.is_repeated_in(csv_) ? TraceRow(Skip::repeated_header) : *unreadable_;
    record.priority = is_priority();
    return record;
  }

  void note_bag() {
    const std::string_view name = csv_.field(*bag_);
    if (log_.jobs.back().priority || is_blank_cell(name)) return;
    members_.push_back({std::hash<std::string_view>()(name), static_cast<std::uint32_t>(lines_.number()),
                        log_.jobs.back().id});
  }

  /// By id: the id of the first job of its bag. Sorting finds them many times faster than a hash table does.
  std::vector<std::int32_t> find_leaders() {
    std::vector<std::int32_t> leaders(log_.jobs.size() + 1);
    std::ranges::iota(leaders, 0);
    std::ranges::sort(members_, {}, [](const Member& member) { return std::pair(member.bag, member.id); });
    const Member* first = members_.data();
    for (const Member& member : members_) {
      if (member.bag != first->bag) first = &member;
      leaders[member.id] = first->id;
      if (&member == first || log_.jobs[member.id - 1].arrival == log_.jobs[first->id - 1].arrival) continue;
      lines_.fail(
          fmt::format("this bag has another arrival on line {}; a bag's gangs arrive together", first->line),
          member.line);
    }
    return leaders;
  }

  struct Member {
    std::size_t bag;  ///< The hash of its name.
    std::uint32_t line;
    std::int32_t id;
  };

  input::Lines& lines_;
  const Header& header_;
  input::Csv csv_;
  std::size_t arrival_ = required_column("arrival");
  std::size_t tasks_ = required_column("tasks");
  std::size_t runtime_ = required_column("runtime");
  std::optional<std::size_t> estimate_ = optional_column("estimate");
  std::optional<std::size_t> wait_ = optional_column("wait");
  std::optional<std::size_t> bag_ = optional_column("bag");
  std::optional<std::size_t> priority_ = optional_column("priority");

  std::optional<Unreadable> unreadable_;  ///< Of the current row.
  std::optional<bool> dated_;
  JobLog log_;
  std::vector<Member> members_;
};

}  // namespace

JobLog read_job_table(input::Lines& lines, const Header& header) {
  return JobTableReader(lines, header).read();
}

}  // namespace gangq::gang
