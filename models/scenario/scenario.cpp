#include "gangq/models/scenario/scenario.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <set>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "gangq/models/errors.hpp"
#include "gangq/models/files.hpp"
#include "gangq/models/scenario/document.hpp"

namespace gangq {
namespace {

using detail::Json;
using detail::Origin;

Coordinate coordinate_of(const std::string& key, const Json& value) {
  return Coordinate::from_json(key, value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool is_inside(const std::string& key, const std::string& table) { return key.starts_with(table + "."); }

std::pair<std::string, std::string> split_assignment(std::string_view text, const Origin& origin) {
  const std::size_t equals = text.find('=');
  std::string key = boost::trim_copy(std::string(text.substr(0, equals)));
  if (equals == std::string_view::npos || key.empty() || key.ends_with('.')) {
    throw InputError(fmt::format("{}: \"{}\" must have the form KEY=VALUE", origin.text(), text));
  }
  return {key, boost::trim_copy(std::string(text.substr(equals + 1)))};
}

/// Splits at the commas that are outside brackets and quotes.
std::vector<std::string> split_values(const std::string& text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char c : text) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if ((c == '"' || c == '\'') && (depth > 0 || boost::trim_copy(values.back()).empty())) {
      quote = c;
    } else if (c == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else {
      depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    }
    values.back() += c;
  }
  for (std::string& value : values) boost::trim(value);
  return values;
}

/// The values of FROM:TO:STEP, or nothing if the text has another form.
std::optional<Json> expand_steps(const std::string& text, const Origin& origin) {
  std::vector<std::string> parts;
  boost::split(parts, text, [](char c) { return c == ':'; });
  if (parts.size() == 1 || text.find_first_not_of("0123456789.:eE+-_ ") != std::string::npos)
    return std::nullopt;
  Json numbers = Json::array();
  for (const std::string& part : parts) numbers.push_back(detail::parse_toml_value(part, origin));
  if (parts.size() != 3 || !std::ranges::all_of(numbers, &Json::is_number)) {
    throw InputError(
        fmt::format("{}: {} must be FROM:TO:STEP, three numbers such as 0.5:0.9:0.1", origin.text(), text));
  }
  const double from = numbers[0];
  const double step = numbers[2];
  const double steps = (numbers[1].get<double>() - from) / step;
  if (step == 0 || steps < 0)
    throw InputError(fmt::format("{}: in {} the STEP does not lead from FROM to TO", origin.text(), text));
  if (!(steps < Scenario::kMaxPoints)) {
    throw InputError(fmt::format("{}: {} must lead from FROM to TO in fewer than {} steps", origin.text(),
                                 text, Scenario::kMaxPoints));
  }
  Json values = Json::array();
  for (int i = 0; i <= steps + 1e-9; ++i) {
    // Rounding to 12 digits makes 0.1 + 2 * 0.1 the 0.3 that a user would type.
    const double value = std::abs(from + i * step) < 1e-12 * std::abs(step) ? 0 : from + i * step;
    const bool whole = numbers[0].is_number_integer() && numbers[2].is_number_integer();
    values.push_back(Json::parse(whole ? fmt::format("{:.0f}", value) : fmt::format("{:.12g}", value)));
  }
  return values;
}

}  // namespace

Scenario Scenario::load(const std::filesystem::path& file) { return parse(read_file(file, kMaxBytes), file); }

Scenario Scenario::parse(std::string_view toml, const std::filesystem::path& file) {
  Scenario scenario;
  scenario.recipe_ = {file.string(), std::string(toml)};
  detail::Document document = detail::parse_toml(toml, file.string());
  document.folder = file.parent_path();
  if (document.tree.contains("sweep")) {
    scenario.read_axes(document);
    std::ranges::sort(scenario.axes_, {},
                      [](const Assignment& axis) { return std::pair(axis.line, axis.column); });
    document.tree.erase("sweep");
  }
  scenario.document_ = std::make_shared<const detail::Document>(std::move(document));
  return scenario;
}

Scenario Scenario::follow(const Recipe& recipe) {
  Scenario scenario = parse(recipe.source, recipe.file);
  for (const auto& [option, argument] : recipe.edits) scenario.edit(option, argument);
  return scenario;
}

void Scenario::read_axes(const detail::Document& document) {
  const std::string table = "sweep";
  // A dotted key without quotes arrives as nested tables.
  const auto visit = [&](const auto& self, const Json& node, const std::string& key) -> void {
    const Origin& origin = document.origin_of(detail::join_keys(table, key));
    if (node.is_object()) {
      for (const auto& entry : node.items()) self(self, entry.value(), detail::join_keys(key, entry.key()));
      return;
    }
    if (key.empty() || !node.is_array() || node.empty()) {
      throw InputError(fmt::format(
          "{}: {} = {:.60}: [sweep] must give each key a list of values, such as \"bags.rate\" = [1, 2]",
          origin.text(), detail::join_keys(table, key), node.dump()));
    }
    Assignment axis{{}, origin.source, origin.line, origin.column};
    for (const Json& value : node) axis.values.push_back(coordinate_of(key, value));
    add_axis(std::move(axis));
  };
  visit(visit, document.tree[table], "");
}

void Scenario::add_axis(Assignment axis) {
  const std::string where = Origin{axis.source, axis.line}.text();
  if (axis.key() == "model" || axis.key() == "time_unit") {
    throw InputError(fmt::format("{}: {} cannot be swept", where, axis.key()));
  }
  std::set<std::string> seen;
  for (const Coordinate& value : axis.values) {
    if (!seen.insert(value.number ? fmt::format("{}", *value.number) : value.json).second) {
      throw InputError(fmt::format("{}: the sweep of {} has {} twice", where, value.key, value.label));
    }
  }
  const auto same = std::ranges::find(axes_, axis.key(), &Assignment::key);
  if (same == axes_.end()) {
    axes_.push_back(std::move(axis));
  } else {
    *same = std::move(axis);
  }
}

Scenario& Scenario::set(std::string_view assignment) {
  const Origin origin{"--set"};
  const auto [key, value] = split_assignment(assignment, origin);
  std::erase_if(axes_, [&key = key](const Assignment& axis) { return axis.key() == key; });
  overrides_.push_back({{coordinate_of(key, detail::parse_toml_value(value, origin))}, origin.source});
  recipe_.edits.emplace_back(origin.source, assignment);
  return *this;
}

Scenario& Scenario::sweep(std::string_view assignment) {
  const Origin origin{"--sweep"};
  const auto [key, text] = split_assignment(assignment, origin);
  std::optional<Json> values = expand_steps(text, origin);
  if (!values) {
    values = Json::array();
    for (const std::string& value : split_values(text))
      values->push_back(detail::parse_toml_value(value, origin));
  }
  Assignment axis{{}, origin.source};
  for (const Json& value : *values) axis.values.push_back(coordinate_of(key, value));
  add_axis(std::move(axis));
  recipe_.edits.emplace_back(origin.source, assignment);
  return *this;
}

std::vector<Axis> Scenario::axes() const {
  return {std::from_range, axes_ | std::views::transform(&Assignment::values)};
}

std::vector<Point> Scenario::points() const {
  double count = 1;
  for (const Assignment& axis : axes_) count *= static_cast<double>(axis.values.size());
  if (count > kMaxPoints) {
    throw InputError(fmt::format("{}: the sweep has {} points, more than the limit of {}", recipe_.file,
                                 count, kMaxPoints));
  }
  std::vector<Point> points(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::size_t rest = i;
    for (const Assignment& axis : axes_) {
      points[i].push_back(axis.values[rest % axis.values.size()]);
      rest /= axis.values.size();
    }
  }
  return points;
}

Section Scenario::at(const Point& point) const {
  auto document = std::make_shared<detail::Document>(*document_);
  const auto apply = [&](const Coordinate& value, const Assignment& from) {
    document->assign(value.key, Json::parse(value.json), {from.source, from.line});
  };
  const auto within_axis = [&](const Assignment& fixed) {
    return std::ranges::any_of(point,
                               [&](const Coordinate& swept) { return is_inside(fixed.key(), swept.key); });
  };
  // A table is set before the keys inside it, so that neither undoes the other.
  for (const Assignment& fixed : overrides_) {
    if (!within_axis(fixed)) apply(fixed.values.front(), fixed);
  }
  Point outer_first = point;
  std::ranges::stable_sort(outer_first, {}, [](const Coordinate& swept) { return swept.key.size(); });
  for (const Coordinate& swept : outer_first) {
    const auto axis = std::ranges::find(axes_, swept.key, &Assignment::key);
    apply(swept, axis == axes_.end() ? Assignment{{}, "--vary"} : *axis);
    for (const Assignment& fixed : overrides_) {
      if (is_inside(fixed.key(), swept.key)) apply(fixed.values.front(), fixed);
    }
  }
  return {document, ""};
}

}  // namespace gangq
