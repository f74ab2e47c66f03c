// Which rows and comparisons go into which chart.
#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include <fmt/core.h>

#include "gangq/plots/charts/charts.hpp"
#include "gangq/plots/charts/grid.hpp"
#include "gangq/plots/charts/style.hpp"
#include "gangq/plots/charts/sweep_chart.hpp"

namespace gangq::plots {
namespace {

constexpr std::string_view kRecorded = "recorded_";
constexpr std::string_view kLimit = "max_rate";
constexpr std::string_view kSustained = "sustained_rate";
constexpr std::size_t kMostReductions = 16;

void append(std::vector<Figure>& figures, std::vector<Figure> more) {
  std::ranges::move(more, std::back_inserter(figures));
}

Metric quantity_of(const Results& results, std::string_view metric) {
  const Metric* known = results.describe(metric);
  return known != nullptr ? *known : Metric{std::string(metric), std::string(metric)};
}

/// A value of an axis that is no swept key. `label` is a number, or a word, or a range such as "9-16".
Coordinate extra(const std::string& key, const std::string& label) {
  Coordinate coordinate{key, label, label};
  double number = 0;
  const char* end = label.data() + label.size();
  if (!label.empty() && std::from_chars(label.data(), end, number).ptr == end) coordinate.number = number;
  return coordinate;
}

/// Adds the values that the data have for `key` as the axis at `place`, in the order of first use.
void insert_axis(SweepChart& chart, const std::string& key, std::size_t place) {
  Axis axis;
  for (const Datum& datum : chart.data) {
    const Coordinate* value = coordinate_of(datum.point, key);
    if (value != nullptr && !std::ranges::contains(axis, *value)) axis.push_back(*value);
  }
  if (!axis.empty()) chart.axes.insert(chart.axes.begin() + std::min(place, chart.axes.size()), axis);
}

/// Removes the axes along which no value changes: a stability limit is the same at any arrival rate.
void drop_idle_axes(SweepChart& chart) {
  std::erase_if(chart.axes, [&](const Axis& axis) {
    std::map<std::pair<Point, Role>, double> seen;
    std::vector<Datum> merged;
    for (Datum datum : chart.data) {
      std::erase_if(datum.point, [&](const Coordinate& value) { return value.key == axis.front().key; });
      const auto [entry, is_new] = seen.try_emplace({datum.point, datum.role}, datum.value);
      if (std::abs(entry->second - datum.value) > 1e-4 * std::abs(datum.value)) return false;
      if (is_new) merged.push_back(std::move(datum));
    }
    chart.data = std::move(merged);
    return true;
  });
}

/// The rows of `metric` that are worth drawing: at each point the simulated one, the best value by
/// theory, and the best bounds if `with_bounds` or if theory has no value.
std::vector<Datum> best_data(const Results& results, const std::string& metric, bool with_bounds) {
  std::map<Point, std::vector<Datum>> by_point;
  const auto is_value = [](const Datum& datum) {
    return datum.role == Role::exact || datum.role == Role::approximation;
  };
  const std::string recorded = std::string(kRecorded) + metric;
  for (const Row& row : results.rows) {
    if (row.metric != metric && row.metric != recorded) continue;
    std::optional<Datum> datum = datum_of(row);
    if (!datum) continue;
    if (row.metric == recorded) datum->role = Role::recorded;
    std::vector<Datum>& here = by_point[row.point];
    const auto same = [&](const Datum& other) {
      return other.role == datum->role || (is_value(other) && is_value(*datum));
    };
    if (std::ranges::none_of(here, same)) here.push_back(std::move(*datum));
  }
  std::vector<Datum> data;
  for (auto& [point, here] : by_point) {
    const bool bounds = with_bounds || std::ranges::none_of(here, is_value);
    for (Datum& datum : here) {
      if (bounds || (datum.role != Role::upper_bound && datum.role != Role::lower_bound))
        data.push_back(std::move(datum));
    }
  }
  return data;
}

/// A bar for each method that gives `metric`, or a line where it changes along a numeric axis.
SweepChart by_method(const Results& results, const Metric& metric) {
  SweepChart chart{.name = metric.name, .quantity = metric, .axes = results.axes};
  for (const Row& row : results.rows) {
    const bool recorded = row.metric == std::string(kRecorded) + metric.name;
    if ((row.metric != metric.name && !recorded) || !row.value) continue;
    chart.data.push_back(*datum_of(row));
    std::string label = row.kind == Kind::simulation ? "simulation" : row.method;
    if (row.kind == Kind::upper_bound) label += "\n(at most)";
    if (row.kind == Kind::lower_bound) label += "\n(at least)";
    if (recorded) chart.data.back().role = Role::recorded;
    chart.data.back().point.push_back(extra("method", recorded ? "recorded" : label));
  }
  drop_idle_axes(chart);
  const bool lines = !chart.axes.empty() && is_numeric(chart.axes.front()) && chart.axes.front().size() > 3;
  insert_axis(chart, "method", lines ? 1 : 0);
  if (lines) {
    for (Coordinate& method : chart.axes[1]) method.label = method.label.substr(0, method.label.find('\n'));
  }
  return chart;
}

/// The metrics `<family>.<index>` whose index starts with a digit, with the index as the axis `key`.
SweepChart family_chart(const Results& results, const std::string& family, const std::string& key) {
  std::set<std::pair<long, std::string>> members;
  for (const Row& row : results.rows) {
    if (!row.metric.starts_with(family + ".")) continue;
    const std::string index = row.metric.substr(family.size() + 1);
    long first = 0;
    if (std::from_chars(index.data(), index.data() + index.size(), first).ec == std::errc{})
      members.emplace(first, index);
  }
  SweepChart chart{.name = family, .quantity = quantity_of(results, family), .axes = results.axes};
  for (const auto& [first, index] : members) {
    for (Datum& datum : best_data(results, fmt::format("{}.{}", family, index), false)) {
      datum.point.push_back(extra(key, index));
      chart.data.push_back(std::move(datum));
    }
  }
  return chart;
}

/// The rows of one reduction, split by the words of the other axes while that gives few figures.
std::vector<Figure> reduction_figures(const Results& results, const std::vector<const Row*>& rows) {
  const Coordinate& baseline = *rows.front()->baseline;
  const std::string& metric = rows.front()->metric;
  Grid apart;
  for (std::size_t place = 1; place < results.axes.size(); ++place) {
    const Axis& axis = results.axes[place];
    if (axis.front().is_word() && axis.front().key != baseline.key && apart.size() * axis.size() <= 3)
      apart.add(axis);
  }
  const Metric reduced = quantity_of(results, metric.substr(metric.find('_') + 1));
  std::vector<Figure> figures;
  for (std::size_t part = 0; part < apart.size(); ++part) {
    SweepChart chart{.name = fmt::format("{}-from-{}", metric, baseline.label),
                     .title = "against " + caption({baseline}),
                     .quantity = {metric, "reduction in " + reduced.label, Metric::Unit::share},
                     .axes = results.axes,
                     .signed_values = true};
    for (const Coordinate& value : apart.at(part)) chart.name += "-" + value.label;
    for (const Row* row : rows) {
      if (row->value && apart.place_of(row->point) == part) chart.data.push_back(*datum_of(*row));
    }
    append(figures, arrange(std::move(chart), results));
  }
  return figures;
}

}  // namespace

std::vector<Figure> metric_charts(const Results& results) {
  const bool swept = Grid(results.axes).size() > 1;
  std::vector<Figure> figures;
  for (const Metric& metric : results.metrics) {
    const bool recorded =
        std::ranges::count(results.rows, std::string(kRecorded) + metric.name, &Row::metric) > 0;
    if (!(metric.featured || recorded) || metric.name == kLimit || metric.name == kSustained) continue;
    SweepChart clusters = family_chart(results, metric.name, "cluster");
    if (!clusters.data.empty()) {
      insert_axis(clusters, "cluster", 1);
      if (!swept)
        std::ranges::for_each(clusters.axes.back(), [](Coordinate& value) { value.number.reset(); });
      clusters.most_colours = 4;
      append(figures, arrange(std::move(clusters), results));
    } else if (swept) {
      std::vector<Datum> data = best_data(results, metric.name, !is_numeric(results.axes.front()));
      append(figures, arrange({metric.name, "", metric, results.axes, std::move(data)}, results));
    } else {
      append(figures, arrange(by_method(results, metric), results));
    }
  }
  std::set<std::string> families;
  for (const Row& row : results.rows) {
    const std::size_t place = row.metric.find(".size.");
    if (place != std::string::npos && !row.metric.starts_with(kRecorded))
      families.insert(row.metric.substr(0, place));
  }
  for (const std::string& family : families) {
    SweepChart sizes = family_chart(results, family + ".size", "gang size (tasks)");
    sizes.quantity = quantity_of(results, family);
    sizes.most_colours = 4;
    insert_axis(sizes, "gang size (tasks)", 0);
    append(figures, arrange(std::move(sizes), results));
  }
  return figures;
}

std::vector<Figure> reduction_charts(const Results& results) {
  std::map<std::pair<std::string, Coordinate>, std::vector<const Row*>> groups;
  for (const Row& row : results.rows) {
    if (row.baseline) groups[{row.metric, *row.baseline}].push_back(&row);
  }
  std::vector<Figure> figures;
  for (const auto& [key, rows] : groups) {
    if (figures.size() < kMostReductions) append(figures, reduction_figures(results, rows));
  }
  return figures;
}

std::vector<Figure> error_charts(const Results& results) {
  const bool swept = Grid(results.axes).size() > 1;
  SweepChart chart{.name = "approximation-error",
                   .quantity = {"", "error of the approximation", Metric::Unit::share},
                   .axes = results.axes,
                   .signed_values = true,
                   .tolerance = results.tolerance,
                   .simulation_label = "against simulation"};
  std::map<std::pair<Point, std::string>, Status> doubts;
  for (const Row& row : results.rows) {
    if (row.kind == Kind::simulation && row.value && row.status != Status::ok)
      doubts[{row.point, row.metric}] = row.status;
  }
  std::set<Point> seen;
  for (const Metric& metric : results.metrics) {
    if (swept && !chart.data.empty()) break;
    for (const Comparison& c : results.comparisons) {
      if (c.kind != Kind::approximation || c.metric != metric.name || !c.error) continue;
      Datum datum{c.point,  Role::simulation,         doubts[{c.point, c.metric}],
                  *c.error, c.low.value_or(*c.error), c.high.value_or(*c.error)};
      datum.point.push_back(extra("metric", metric.name));
      if (seen.insert(datum.point).second) chart.data.push_back(std::move(datum));
    }
  }
  insert_axis(chart, "metric", chart.axes.size());
  return arrange(std::move(chart), results);
}

std::vector<Figure> limit_charts(const Results& results) {
  const Metric limit = quantity_of(results, kLimit);
  std::vector<Figure> figures = arrange(by_method(results, limit), results);

  SweepChart held = family_chart(results, std::string(kSustained), "backlog");
  insert_axis(held, "backlog", 0);
  if (held.data.empty()) return figures;
  const Axis backlogs = held.axes.front();
  for (Datum& datum : held.data) datum.point.push_back(extra("", "held backlog"));
  for (const Row& row : results.rows) {
    if (row.metric != kLimit || !row.value) continue;
    for (const Coordinate& backlog : backlogs) {
      held.data.push_back(*datum_of(row));
      held.data.back().point.insert(held.data.back().point.end(),
                                    {backlog, extra("", row.method + " limit")});
    }
  }
  held.axes.erase(held.axes.begin());
  drop_idle_axes(held);
  insert_axis(held, "", 0);
  insert_axis(held, "backlog", 0);
  held.most_colours = 1;
  held.nudged = false;
  append(figures, arrange(std::move(held), results));
  return figures;
}

}  // namespace gangq::plots
