// The output of Slurm's sacct with --parsable2 or --parsable.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "gangq/models/gang/trace/clock.hpp"
#include "gangq/models/gang/trace/formats.hpp"

namespace gangq::gang {
namespace {

using Column = std::optional<std::size_t>;

/// A count, which sacct may shorten to "1.50K".
std::optional<double> slurm_count(std::string_view text) {
  if (!text.ends_with('K') && !text.ends_with('M')) return input::parse_number(text);
  const std::optional<double> count = input::parse_number(text.substr(0, text.size() - 1));
  return count ? std::optional(std::round(*count * (text.back() == 'K' ? 1 << 10 : 1 << 20))) : std::nullopt;
}

/// How much of `name` a list such as "cpu=8,gres/gpu=4,gres/gpu:a100=4" holds. The entries for each type
/// repeat the total, so they count only where that is missing.
std::optional<double> tres_count(std::string_view list, std::string_view name) {
  double by_type = 0;
  while (!list.empty()) {
    const std::string_view entry = input::trim(list.substr(0, list.find(',')));
    list.remove_prefix(std::min(list.find(','), list.size() - 1) + 1);
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) return std::nullopt;
    if (!entry.starts_with(name) || (equals != name.size() && entry[name.size()] != ':')) continue;
    const std::optional<double> count = slurm_count(entry.substr(equals + 1));
    if (!count || equals == name.size()) return count;
    by_type += *count;
  }
  return by_type;
}

/// Whether `text` is one of sacct's words for a time that is not there.
bool is_unset(std::string_view text) {
  if (!text.empty() && text.front() >= '0' && text.front() <= '9') return false;
  const std::string word = input::normalised(text);
  return text.empty() || word == "none" || word == "unknown" || word == "unlimited" ||
         word == "partitionlimit" || word == "invalid";
}

class SacctReader {
 public:
  SacctReader(input::Lines& lines, const Header& header, TraceUnit unit)
      : lines_(lines), header_(header), csv_(lines, header.separator) {
    if (header.separator == ' ')
      lines.fail("this is sacct's aligned table, which cuts values short: add --parsable2");
    constexpr std::array kTres{"cpu", "node", "gres/gpu"};
    tres_name_ = kTres[std::to_underlying(unit)];
    if (unit == TraceUnit::cpus) count_ = header.find({"alloccpus", "ncpus"});
    if (unit == TraceUnit::nodes) count_ = header.find({"nnodes", "allocnodes"});
    tres_ = header.find({"alloctres"});
    if (!count_ && !tres_ && unit == TraceUnit::cpus) count_ = header.find({"reqcpus"});
    if (!count_ && !tres_) tres_ = header.find({"reqtres"});
    const auto need = [&](bool there, std::string_view what) {
      if (there) return;
      lines.fail(
          fmt::format("the header lacks {}; run sacct --parsable2 "
                      "--format=JobID,Submit,Start,End,Elapsed,Timelimit,State,AllocTRES",
                      what));
    };
    need(id_.has_value(), "JobID, which tells jobs from their steps");
    need(submit_.has_value(), "Submit");
    need(elapsed_ || (start_ && end_), "Elapsed, or Start and End");
    need(count_ || tres_,
         std::array{"AllocCPUS or AllocTRES", "NNodes or AllocTRES", "AllocTRES"}[std::to_underlying(unit)]);
    find_free_text();
  }

  JobLog read() {
    while (csv_.next()) {
      if (!enter_row(row(), lines_, log_)) continue;
      const std::hash<std::string_view> hash;
      std::size_t identity = 0;
      for (const Column& column : {id_, submit_, start_, cluster_})
        identity = identity * 31 + hash(field(column));
      seen_.push_back({identity, log_.jobs.back().id, cancelled_});
    }
    drop_duplicates();
    start_clock(log_);
    sort_by_arrival(log_.jobs);
    return std::move(log_);
  }

 private:
  /// sacct does not quote, so a separator in a job's name adds a field. Such a row can still be read if
  /// every column that is needed lies to one side of all the columns that users fill.
  void find_free_text() {
    for (std::size_t column = 0; column < header_.names.size(); ++column) {
      for (const char* name :
           {"jobname", "comment", "admincomment", "systemcomment", "constraints", "extra", "submitline",
            "workdir", "wckey", "stdin", "stdout", "stderr", "container", "licenses", "reservation"}) {
        if (header_.names[column] != name) continue;
        first_text_ = first_text_.value_or(column);
        last_text_ = column;
      }
    }
    const auto is_between = [&](const Column& column) { return column > first_text_ && column < last_text_; };
    // A list of resources holds commas, so with those between fields no column is safe.
    survives_separators_ = first_text_ && header_.separator == '|' &&
                           std::ranges::none_of(std::array{id_, submit_, start_, end_, elapsed_, suspended_,
                                                           limit_, state_, cluster_, count_, tres_},
                                                is_between);
  }

  [[nodiscard]] std::string_view field(Column column) const {
    if (!column) return {};
    return csv_.field(*column + (column > last_text_ ? csv_.fields().size() - header_.names.size() : 0));
  }

  /// The value that `parse` finds in `column`; -1 where it is unset or unreadable.
  template <typename Parse>
  double value(Column column, const Parse& parse) {
    if (is_unset(field(column))) return -1;
    const std::optional<double> parsed = parse(field(column));
    if (!parsed) unreadable_ = {field(column)};
    return parsed.value_or(-1);
  }

  /// A date or, with SLURM_TIME_FORMAT=%s, the seconds since 1970. A small number is a spreadsheet's count of
  /// days.
  double date(Column column) {
    return value(column, [](std::string_view text) {
      if (const std::optional<double> date = parse_date(text)) return date;
      const std::optional<double> seconds = input::parse_number(text);
      return seconds > 1e8 ? seconds : std::nullopt;
    });
  }

  /// A column whose name ends in "Raw" counts `raw_seconds` at a time.
  double duration(Column column, double raw_seconds) {
    if (column && header_.names[*column].ends_with("raw"))
      return raw_seconds * value(column, input::parse_number);
    return value(column, parse_clock_duration);
  }

  TraceRow row() {
    const std::size_t fields = csv_.fields().size();
    if (fields < header_.names.size() || (fields > header_.names.size() && !survives_separators_))
      return Skip::wrong_field_count;
    if (field(id_).contains('.')) return Skip::job_step;
    unreadable_.reset();
    const double start = date(start_);
    const double end = date(end_);
    Record record{
        .arrival = date(submit_), .runtime = duration(elapsed_, 1), .estimate = duration(limit_, 60)};
    // Elapsed leaves out suspensions and changes of the clock, which End - Start does not.
    if (!elapsed_) record.runtime = end - start - std::max(duration(suspended_, 1), 0.0);
    record.tasks = count_ ? value(count_, slurm_count)
                          : value(tres_, [&](std::string_view list) { return tres_count(list, tres_name_); });
    if (unreadable_) return header_.is_repeated_in(csv_) ? TraceRow(Skip::repeated_header) : *unreadable_;

    const std::string state = input::normalised(field(state_));
    cancelled_ = state.starts_with("cancelled");
    // Older versions give a job that was cancelled in the queue that moment as its start.
    if ((start_ && start < 0) || state == "pending" || (cancelled_ && record.runtime == 0))
      return Skip::never_ran;
    if ((end_ && end < 0) || state == "running" || state == "suspended") return Skip::still_running;

    record.recorded_wait = start_ ? start - record.arrival : -1;
    return record;
  }

  /// A job that spans two exports is in both. Each run of a requeued job has its own start, and stays.
  void drop_duplicates() {
    std::ranges::sort(seen_, {}, [](const Seen& seen) { return std::pair(seen.identity, seen.id); });
    for (std::size_t place = 0; place < seen_.size(); ++place) {
      if (place > 0 && seen_[place].identity == seen_[place - 1].identity) {
        log_.jobs[seen_[place].id - 1].id = 0;
        ++log_.skipped[Skip::duplicate].rows;
      } else if (seen_[place].cancelled) {
        ++log_.cancelled;
      }
    }
    std::erase_if(log_.jobs, [](const TraceJob& job) { return job.id == 0; });
    std::int32_t id = 0;
    for (TraceJob& job : log_.jobs) job.id = ++id;
  }

  struct Seen {
    std::size_t identity;
    std::int32_t id;
    bool cancelled;
  };

  input::Lines& lines_;
  const Header& header_;
  input::Csv csv_;
  Column id_ = header_.find({"jobid", "jobidraw"});
  Column submit_ = header_.find({"submit", "eligible"});
  Column start_ = header_.find({"start"});
  Column end_ = header_.find({"end"});
  Column elapsed_ = header_.find({"elapsed", "elapsedraw"});
  Column suspended_ = header_.find({"suspended"});
  Column limit_ = header_.find({"timelimit", "timelimitraw"});
  Column state_ = header_.find({"state"});
  Column cluster_ = header_.find({"cluster"});
  Column count_;
  Column tres_;
  std::string_view tres_name_;
  Column first_text_;
  Column last_text_;
  bool survives_separators_ = false;

  std::optional<Unreadable> unreadable_;  ///< Of the current row, as is `cancelled_`.
  bool cancelled_ = false;
  JobLog log_;
  std::vector<Seen> seen_;
};

}  // namespace

JobLog read_sacct(input::Lines& lines, const Header& header, TraceUnit unit) {
  return SacctReader(lines, header, unit).read();
}

}  // namespace gangq::gang
