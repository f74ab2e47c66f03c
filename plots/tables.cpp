#include "gangq/plots/tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gangq/models/time_unit.hpp"

namespace gangq::plots {
namespace {

using Cells = std::vector<std::string>;

/// Builds a table whose first columns are the swept keys, and whose notes stand once each.
class PointTable {
 public:
  PointTable(const Results& results, std::string title, const Cells& columns) : axes_(results.axes) {
    table_.title = std::move(title);
    for (const Axis& axis : axes_) table_.header.push_back(axis.front().key);
    table_.header.append_range(columns);
  }

  void add(const Point& point, const Cells& cells) {
    Cells& line = table_.rows.emplace_back();
    for (const Coordinate& coordinate : point) line.push_back(coordinate.label);
    line.resize(axes_.size());
    line.append_range(cells);
  }

  /// `cell` with a reference to `note`.
  std::string noted(const std::string& cell, const std::string& note) {
    if (note.empty()) return cell;
    const auto [entry, added] = numbers_.try_emplace(note, numbers_.size() + 1);
    if (added) table_.notes.push_back(fmt::format("[{}] {}", entry->second, note));
    return fmt::format("{}{}[{}]", cell, cell.empty() ? "" : " ", entry->second);
  }

  /// The table without the columns that stayed empty.
  Table finish() {
    for (std::size_t column = table_.header.size(); column-- > 0;) {
      if (std::ranges::any_of(table_.rows, [&](const Cells& line) { return !line[column].empty(); }))
        continue;
      table_.header.erase(table_.header.begin() + column);
      for (Cells& line : table_.rows) line.erase(line.begin() + column);
    }
    return std::move(table_);
  }

 private:
  const std::vector<Axis>& axes_;
  std::map<std::string, std::size_t> numbers_;
  Table table_;
};

/// The entries of each point, with the points in the order in which they first appear.
template <typename Entry>
std::vector<std::vector<const Entry*>> group_by_point(const std::vector<Entry>& entries) {
  std::map<Point, std::size_t> places;
  std::vector<std::vector<const Entry*>> groups;
  for (const Entry& entry : entries) {
    const auto [place, added] = places.try_emplace(entry.point, groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(&entry);
  }
  return groups;
}

template <typename Entry, typename Test>
const Entry* first_where(const std::vector<const Entry*>& entries, const Test& test) {
  const auto found = std::ranges::find_if(entries, [&](const Entry* entry) { return test(*entry); });
  return found == entries.end() ? nullptr : *found;
}

std::string signed_percent(double share) { return fmt::format("{:+.1f}%", 100 * share); }

std::string value_cell(const Results& results, const Row& row) {
  return row.value ? format_value(results, row.metric, *row.value) : "";
}

std::string interval_cell(const Results& results, const Row& row) {
  if (!row.low || !row.high || (*row.low == *row.high)) return "";
  return format_value(results, row.metric, *row.low) + " to " + format_value(results, row.metric, *row.high);
}

std::string status_cell(const Row& row) {
  return row.status == Status::ok ? "" : std::string(name_of(row.status));
}

std::string interval_heading(const Results& results) {
  return fmt::format("{:g}% interval", 100 * results.confidence);
}

/// A value that shows its own kind: ≈ 2.5, ≥ 2.5, 2.5 ± 0.1.
std::string marked_value(const Results& results, const Row& row) {
  if (!row.value) return status_cell(row);
  constexpr std::array<std::string_view, 5> kMarks{"", "≤ ", "≥ ", "≈ ", ""};
  std::string cell = std::string(kMarks.at(static_cast<std::size_t>(row.kind))) + value_cell(results, row);
  if (row.low && row.high && *row.low < *row.high) {
    const double reach = std::max(*row.high - *row.value, *row.value - *row.low);
    const double unit = std::pow(10, std::floor(std::log10(reach)) - 1);
    cell += " ± " + format_value(results, row.metric, std::ceil(reach / unit) * unit);
  }
  return cell;
}

/// The metrics that fit side by side: the featured ones, or their first numbered parts such as utilization.1.
Cells sweep_columns(const Results& results) {
  constexpr std::size_t kMostColumns = 5;
  std::set<std::string_view> present;
  for (const Row& row : results.rows) present.insert(row.metric);
  Cells columns;
  for (const Metric& metric : results.metrics) {
    if (!metric.featured && &metric != &results.metrics.front()) continue;
    for (const std::string& name : {metric.name, metric.name + ".1", metric.name + ".2"}) {
      if (present.contains(name) && columns.size() < kMostColumns) columns.push_back(name);
    }
  }
  return columns;
}

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return text;
}

}  // namespace

std::string format_number(double value) {
  return std::abs(value) >= 99'999.5 && std::abs(value) < 1e12 ? fmt::format("{:.0f}", value)
                                                               : fmt::format("{:.5g}", value + 0.0);
}

std::string format_value(const Results& results, std::string_view metric, double value) {
  const Metric* known = results.describe(metric);
  const bool timed = known != nullptr && known->unit == Metric::Unit::time && !results.time_unit.empty();
  return timed ? format_duration(value, results.time_unit) : format_number(value);
}

Table verdict_table(const Results& results) {
  std::map<std::pair<Point, std::string>, const Row*> limits;
  for (const Row& row : results.rows) {
    if (row.metric == "max_rate" && row.value) limits.try_emplace({row.point, row.method}, &row);
  }
  PointTable table(results, "Verdicts", {"verdict", "max_rate", "limit", "bottleneck", "headroom", "reason"});
  for (const Verdict& verdict : results.verdicts) {
    const auto limit = limits.find({verdict.point, verdict.limit});
    table.add(verdict.point,
              {std::string(name_of(verdict.verdict)),
               limit == limits.end() ? "" : marked_value(results, *limit->second), verdict.limit,
               verdict.bottleneck, verdict.headroom ? signed_percent(*verdict.headroom) : "",
               table.noted("", verdict.reason)});
  }
  return table.finish();
}

Table row_table(const Results& results) {
  PointTable table(results, "Values",
                   {"metric", "against", "value", interval_heading(results), "kind", "method", "status"});
  for (const Row& row : results.rows) {
    table.add(row.point, {row.metric, row.baseline ? describe({*row.baseline}) : "", value_cell(results, row),
                          interval_cell(results, row), std::string(name_of(row.kind)), row.method,
                          table.noted(status_cell(row), row.note)});
  }
  return table.finish();
}

Table sweep_table(const Results& results) {
  const Cells metrics = sweep_columns(results);
  Cells columns = metrics;
  columns.emplace_back("status");
  PointTable table(
      results,
      fmt::format("Values (≈ approximation, ≥ or ≤ bound, ± {} of a simulation)", interval_heading(results)),
      columns);
  for (const auto& rows : group_by_point(results.rows)) {
    Cells cells;
    const Row* troubled = nullptr;
    for (const std::string& metric : metrics) {
      const Row* row = first_where(rows, [&](const Row& r) { return r.metric == metric; });
      cells.push_back(row != nullptr ? marked_value(results, *row) : "");
      if (troubled == nullptr && row != nullptr && row->status != Status::ok) troubled = row;
    }
    cells.push_back(troubled != nullptr ? table.noted(status_cell(*troubled), troubled->note) : "");
    table.add(rows.front()->point, cells);
  }
  return table.finish();
}

Table comparison_table(const Results& results, bool brief) {
  PointTable table(
      results, "Theory against simulation",
      {"metric", "method", "theory", "simulation", interval_heading(results), "error", "outcome", "status"});
  std::map<Point, std::vector<const Comparison*>> comparisons;
  for (const Comparison& comparison : results.comparisons)
    comparisons[comparison.point].push_back(&comparison);

  for (const auto& rows : group_by_point(results.rows)) {
    // A point that lacks the model's main metric has its own first.
    const Row* leading =
        first_where(rows, [&](const Row& r) { return r.metric == results.metrics.front().name; });
    const std::string& main = (leading != nullptr ? leading : rows.front())->metric;
    const auto add = [&](const std::string& metric, const Comparison* compared) {
      const Row* simulated =
          first_where(rows, [&](const Row& r) { return r.metric == metric && r.kind == Kind::simulation; });
      const Row* theory = first_where(rows, [&](const Row& r) {
        return r.metric == metric && r.kind != Kind::simulation &&
               (compared == nullptr || r.method == compared->method);
      });
      Cells cells(8);
      cells[0] = metric;
      if (theory != nullptr) {
        cells[1] = theory->method;
        cells[2] = table.noted(marked_value(results, *theory), theory->value ? "" : theory->note);
      }
      if (simulated != nullptr) {
        cells[3] = value_cell(results, *simulated);
        cells[4] = interval_cell(results, *simulated);
        if (simulated->status != Status::ok) cells[7] = table.noted(status_cell(*simulated), simulated->note);
      }
      if (compared != nullptr) {
        cells[5] = compared->error ? signed_percent(*compared->error) : "";
        cells[6] = name_of(compared->outcome);
      }
      table.add(rows.front()->point, cells);
    };
    const auto& here = comparisons[rows.front()->point];
    const Comparison* best = first_where(here, [&](const Comparison& c) { return c.metric == main; });
    add(main, best);
    for (const Comparison* other : here) {
      if (other != best && (!brief || other->outcome == Outcome::fail)) add(other->metric, other);
    }
  }
  return table.finish();
}

std::string comparison_summary(const Results& results) {
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(results.comparisons, outcome, &Comparison::outcome);
  };
  return fmt::format("{} comparison{}: {} pass, {} inconclusive, {} fail", results.comparisons.size(),
                     results.comparisons.size() == 1 ? "" : "s", count(Outcome::pass),
                     count(Outcome::inconclusive), count(Outcome::fail));
}

std::string to_text(const Table& table) {
  std::vector<std::size_t> widths(table.header.size());
  const auto measure = [&](const Cells& line) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], text_width(line[i]));
  };
  measure(table.header);
  std::ranges::for_each(table.rows, measure);

  std::string text = printable(table.title) + "\n";
  const auto print = [&](const Cells& line) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += "  " + printable(line[i]) + std::string(widths[i] - text_width(line[i]), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  print(table.header);
  std::ranges::for_each(table.rows, print);
  for (const std::string& note : table.notes) text += "  " + printable(note) + "\n";
  return text;
}

}  // namespace gangq::plots
