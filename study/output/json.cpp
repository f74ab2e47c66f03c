#include "gangq/study/output/json.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gangq/models/errors.hpp"
#include "gangq/models/files.hpp"
#include "gangq/models/time_unit.hpp"

namespace gangq::study {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxResultBytes = std::size_t{1} << 30;
constexpr int kMaxResultDepth = 64;

// Each type's fields stand once, for writing and for reading.

void fields(auto& field, Row& row) {
  field("point", row.point);
  field("metric", row.metric);
  if (!field.kWrites || row.baseline) field("baseline", row.baseline);
  field("kind", row.kind);
  field("method", row.method);
  field("value", row.value);
  field("low", row.low);
  field("high", row.high);
  field("status", row.status);
  field("note", row.note);
}

void fields(auto& field, Verdict& verdict) {
  field("point", verdict.point);
  field("verdict", verdict.verdict);
  field("reason", verdict.reason);
  field("limit", verdict.limit);
  field("bottleneck", verdict.bottleneck);
  field("headroom", verdict.headroom);
}

void fields(auto& field, Comparison& comparison) {
  field("point", comparison.point);
  field("metric", comparison.metric);
  field("method", comparison.method);
  field("kind", comparison.kind);
  field("error", comparison.error);
  field("low", comparison.low);
  field("high", comparison.high);
  field("outcome", comparison.outcome);
  field("note", comparison.note);
}

void fields(auto& field, Curve& curve) {
  field("point", curve.point);
  field("figure", curve.figure);
  field("label", curve.label);
  field("x_label", curve.x_label);
  field("y_label", curve.y_label);
  field("log_x", curve.log_x);
  field("mark", curve.mark);
  field("mark_label", curve.mark_label);
  field("x", curve.x);
  field("y", curve.y);
  field("low", curve.low);
  field("high", curve.high);
}

void fields(auto& field, Gantt::Bar& bar) {
  field("lane", bar.lane);
  field("lanes", bar.lanes);
  field("start", bar.start);
  field("finish", bar.finish);
  field("label", bar.label);
}

void fields(auto& field, Gantt& gantt) {
  field("point", gantt.point);
  field("lane_label", gantt.lane_label);
  field("lanes", gantt.lanes);
  field("from", gantt.from);
  field("to", gantt.to);
  field("bars", gantt.bars);
}

void fields(auto& field, Metric& metric) {
  field("name", metric.name);
  field("label", metric.label);
  field("unit", metric.unit);
  field("featured", metric.featured);
}

/// All but `format` and `scenario`, which also holds the axes.
void fields(auto& field, Results& results) {
  field("version", results.version);
  field("name", results.name);
  field("title", results.title);
  field("command", results.command);
  field("source", results.source);
  field("time_unit", results.time_unit);
  field("confidence", results.confidence);
  field("tolerance", results.tolerance);
  field("image_formats", results.image_formats);
  field("notices", results.notices);
  field("metrics", results.metrics);
  field("rows", results.rows);
  field("verdicts", results.verdicts);
  field("comparisons", results.comparisons);
  field("curves", results.curves);
  field("gantts", results.gantts);
}

template <typename T>
concept Listed = std::is_same_v<T, std::vector<typename T::value_type>> && !std::is_same_v<T, Point>;
template <typename T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

struct FieldWriter {
  static constexpr bool kWrites = true;
  Json object = Json::object();

  void operator()(const char* name, const auto& value) { object[name] = to_json(value); }

  template <typename T>
  static Json to_json(const T& value) {
    if constexpr (Plain<T>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else if constexpr (Optional<T>) {
      return value ? to_json(*value) : Json();
    } else if constexpr (std::is_same_v<T, Coordinate>) {
      return to_json(Point{value});
    } else if constexpr (std::is_same_v<T, Point>) {
      Json point = Json::object();
      for (const Coordinate& coordinate : value) point[coordinate.key] = Json::parse(coordinate.json);
      return point;
    } else if constexpr (Listed<T>) {
      Json list = Json::array();
      for (const auto& entry : value) list.push_back(to_json(entry));
      return list;
    } else {
      FieldWriter writer;
      fields(writer, const_cast<T&>(value));  // The writer changes nothing.
      return std::move(writer.object);
    }
  }
};

/// Writes the top-level fields without holding a list's JSON in memory.
struct FieldPrinter {
  std::ostream& out;

  template <typename T>
  void operator()(const char* name, const T& value) {
    out << ",\n  \"" << name << "\": ";
    if constexpr (Listed<T>) {
      out << '[';
      for (const auto& entry : value)
        out << (&entry == value.data() ? "\n    " : ",\n    ") << json_text(FieldWriter::to_json(entry));
      out << ']';
    } else {
      out << json_text(FieldWriter::to_json(value));
    }
  }
};

struct FieldReader {
  static constexpr bool kWrites = false;
  const Json& object;

  template <typename T>
  void operator()(const char* name, T& value) {
    if (!Optional<T> || object.contains(name)) from_json(object.at(name), value);
  }

  template <typename T>
  static void from_json(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, double>) {
      value = json.is_null() ? std::nan("") : json.get<double>();  // A gap in a curve.
    } else if constexpr (Plain<T>) {
      json.get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
      const auto words = words_of(value);
      const auto word = std::ranges::find(words, json.get<std::string>());
      if (word == words.end()) throw std::invalid_argument("unknown word " + json_text(json));
      value = static_cast<T>(word - words.begin());
    } else if constexpr (Optional<T>) {
      if (!json.is_null()) from_json(json, value.emplace());
    } else if constexpr (std::is_same_v<T, Coordinate>) {
      Point point;
      from_json(json, point);
      value = point.at(0);
    } else if constexpr (std::is_same_v<T, Point>) {
      for (const auto& entry : json.items())
        value.push_back(Coordinate::from_json(entry.key(), json_text(entry.value())));
    } else if constexpr (Listed<T>) {
      value.clear();
      for (const Json& entry : json) from_json(entry, value.emplace_back());
    } else {
      FieldReader reader{json};
      fields(reader, value);
    }
  }
};

/// Refuses what figures and tables could not rely on.
void check_consistent(const Results& results) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw std::invalid_argument(what);
  };
  const auto on_axes = [&](const auto& entry) {
    return std::ranges::equal(entry.point, results.axes, [](const Coordinate& at, const Axis& axis) {
      return std::ranges::contains(axis, at);
    });
  };
  for (const std::string& format : results.image_formats) {
    require(format == "png" || format == "svg" || format == "pdf", "an image format is unknown");
  }
  require(!results.metrics.empty(), "it names no metrics");
  require(results.time_unit.empty() || seconds_in(results.time_unit), "its time_unit is unknown");
  require(std::ranges::all_of(results.rows, on_axes) && std::ranges::all_of(results.verdicts, on_axes) &&
              std::ranges::all_of(results.comparisons, on_axes),
          "a point is not in the scenario's sweep");
  for (const Curve& curve : results.curves) {
    require(curve.y.size() == curve.x.size() && curve.low.size() == curve.high.size() &&
                (curve.low.empty() || curve.low.size() == curve.x.size()),
            "a curve's lists differ in length");
  }
}

}  // namespace

void write_json(std::ostream& out, const Results& results) {
  Json scenario = Json::parse(results.scenario);
  scenario.erase("sweep");
  for (const Axis& axis : results.axes) {
    for (const Coordinate& value : axis) scenario["sweep"][value.key].push_back(Json::parse(value.json));
  }
  out << "{\n  \"format\": " << Json(Results::kFormat) << ",\n  \"scenario\": " << json_text(scenario);
  FieldPrinter printer{out};
  fields(printer, const_cast<Results&>(results));
  out << "\n}\n";
}

Results read_json(const std::filesystem::path& file) {
  const std::string text = read_file(file, kMaxResultBytes);
  Results results;
  try {
    // Rows are taken out of the tree as they are parsed, which keeps a large sweep within memory.
    std::vector<Row> rows;
    std::string field;
    const Json json = Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
      if (depth > kMaxResultDepth) throw std::invalid_argument("it nests too deeply");
      if (depth == 1 && event == Json::parse_event_t::key) field = parsed;
      if (depth == 1 && event == Json::parse_event_t::value && field == "format" &&
          parsed != Results::kFormat) {
        throw std::invalid_argument(
            fmt::format("its format is {}, and this release reads {}", json_text(parsed), Results::kFormat));
      }
      if (field != "rows" || depth != 2 || event != Json::parse_event_t::object_end) return true;
      FieldReader::from_json(parsed, rows.emplace_back());
      return false;
    });
    if (!json.contains("format")) throw std::invalid_argument("it names no format");
    FieldReader::from_json(json, results);
    results.rows = std::move(rows);
    results.scenario = json_text(json.at("scenario"));
    const Json sweep = json.at("scenario").value("sweep", Json::object());
    for (const auto& axis : sweep.items()) {
      Axis& values = results.axes.emplace_back();
      for (const Json& value : axis.value())
        values.push_back(Coordinate::from_json(axis.key(), json_text(value)));
      if (values.empty()) throw std::invalid_argument("an axis is empty");
    }
    check_consistent(results);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: not results that gangq {} can read: {}", file.string(), GANGQ_VERSION,
                                 error.what()));
  }
  return results;
}

}  // namespace gangq::study
