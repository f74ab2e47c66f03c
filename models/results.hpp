#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gangq/models/point.hpp"

namespace gangq {

enum class Kind { exact, upper_bound, lower_bound, approximation, simulation };
enum class Status { ok, transient, not_converged, unstable, unsupported };
/// `feasible` and `infeasible` are for models whose work is finite.
enum class Stability { stable, likely_stable, overloaded, unstable, feasible, infeasible, unsupported };
enum class Outcome { pass, fail, inconclusive };

/// The words of the result format, in the order of the enumerators.
constexpr auto words_of(Kind /*type*/) {
  return std::to_array<std::string_view>(
      {"exact", "upper-bound", "lower-bound", "approximation", "simulation"});
}
constexpr auto words_of(Status /*type*/) {
  return std::to_array<std::string_view>({"ok", "transient", "not-converged", "unstable", "unsupported"});
}
constexpr auto words_of(Stability /*type*/) {
  return std::to_array<std::string_view>(
      {"stable", "likely-stable", "overloaded", "unstable", "feasible", "infeasible", "unsupported"});
}
constexpr auto words_of(Outcome /*type*/) {
  return std::to_array<std::string_view>({"pass", "fail", "inconclusive"});
}
template <typename Enum>
constexpr std::string_view name_of(Enum value) {
  return words_of(value)[std::to_underlying(value)];
}

/// One answer: a metric at a point, by one method. Whoever computes it leaves `point` to the study.
struct Row {
  std::string metric;
  Kind kind = Kind::exact;
  std::string method;
  std::optional<double> value;  ///< Finite; absent where the status is `unstable` or `unsupported`.
  std::optional<double> low;    ///< The confidence interval of a simulated value.
  std::optional<double> high;
  Status status = Status::ok;
  std::string note;
  Point point;
  std::optional<Coordinate> baseline;  ///< What a metric that relates two points is measured against.
};

/// A row that says why there is no value.
inline Row no_value(std::string metric, Kind kind, std::string method, Status status, std::string why) {
  return {.metric = std::move(metric),
          .kind = kind,
          .method = std::move(method),
          .status = status,
          .note = std::move(why)};
}

/// Whether a point keeps up with its work, without simulating it.
struct Verdict {
  Stability verdict = Stability::unsupported;
  std::string reason;
  std::string limit;               ///< The method of the binding limit.
  std::string bottleneck;          ///< Such as "cluster 2".
  std::optional<double> headroom;  ///< The binding limit over the offered rate, less 1.
  Point point;
};

/// Whether it is proved that there is nothing to solve or simulate.
inline bool is_hopeless(const Verdict& of) {
  return of.verdict == Stability::unstable || of.verdict == Stability::infeasible;
}

/// What `check` says of one point.
struct Assessment {
  std::vector<Row> rows;
  Verdict verdict;
};

/// A solver's row held against the simulated row of the same point and metric.
struct Comparison {
  Point point;
  std::string metric;
  std::string method;
  Kind kind = Kind::exact;
  std::optional<double> error;  ///< (theory - simulation) / simulation, with its interval.
  std::optional<double> low;
  std::optional<double> high;
  Outcome outcome = Outcome::inconclusive;
  std::string note;
};

/// A quantity against another within one point: a warm-up curve, the backlog over time.
/// Curves with the same `figure` and point are drawn together.
struct Curve {
  std::string figure;  ///< A file name stem, such as "warmup".
  std::string label;
  std::string x_label;
  std::string y_label;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> low;  ///< A band around y, or empty.
  std::vector<double> high;
  std::optional<double> mark;  ///< An x to mark, such as the warm-up cut.
  std::string mark_label;
  bool log_x = false;
  Point point;
};

/// Who ran where and when, within a time window.
struct Gantt {
  struct Bar {
    int lane = 0;  ///< The first lane that it covers, from 0.
    int lanes = 1;
    double start = 0;
    double finish = 0;
    std::string label;  ///< Bars with one label get one colour.
  };
  std::string lane_label = "processor";
  int lanes = 0;
  double from = 0;
  double to = 0;
  std::vector<Bar> bars;
  Point point;
};

/// What a metric means. It also covers the metrics that extend its name: "wait" covers "wait.p95".
struct Metric {
  enum class Unit { plain, time, rate, share };
  std::string name;
  std::string label;  ///< For an axis: "mean response time".
  Unit unit = Unit::plain;
  bool featured = false;  ///< Gets a figure, and a place in the short table.
};
constexpr auto words_of(Metric::Unit /*type*/) {
  return std::to_array<std::string_view>({"plain", "time", "rate", "share"});
}

/// Everything that one command found. Tables, figures and the report are made from this alone.
struct Results {
  static constexpr int kFormat = 1;

  std::string version;
  std::string name;
  std::string title;
  std::string command;    ///< The command line that reproduces it.
  std::string source;     ///< The scenario file's text.
  std::string scenario;   ///< The scenario as JSON, with defaults filled in.
  std::string time_unit;  ///< "" where time has none.
  double confidence = 0.95;
  double tolerance = 0.25;
  std::vector<std::string> image_formats{"png"};
  std::vector<Axis> axes;
  std::vector<Metric> metrics;       ///< The main metric comes first.
  std::vector<std::string> notices;  ///< What the user should know about the input, such as skipped rows.

  std::vector<Row> rows;
  std::vector<Verdict> verdicts;
  std::vector<Comparison> comparisons;
  std::vector<Curve> curves;
  std::vector<Gantt> gantts;

  /// The entry of `metrics` that covers `metric`, or null.
  [[nodiscard]] const Metric* describe(std::string_view metric) const;
};

/// The best row with a value for `metric`, simulated or not as asked; null if there is none.
const Row* find_row(const std::vector<Row>& rows, std::string_view metric, bool simulated);

}  // namespace gangq
