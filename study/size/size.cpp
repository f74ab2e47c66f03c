#include "gangq/study/size/size.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gangq/study/size/sizer.hpp"

namespace gangq::study {
namespace {

bool covers(const Section::Words& keys, const std::string& key) {
  return std::ranges::any_of(keys, [&](std::string_view known) {
    return key == known || key.starts_with(std::string(known) + ".");
  });
}

/// The first point of the sweep that has a meaning; Study has seen that there is one.
Section first_root(const Scenario& scenario) {
  for (const Point& point : scenario.points()) {
    try {
      return Subject(scenario, point).root();
    } catch (const Unsupported&) {
      continue;
    }
  }
  return scenario.at();
}

Search prepare_search(const Scenario& scenario, const SizeQuestion& question, const Results& about) {
  Search search{scenario, question.key, Target::parse(question.target, about), true, false, question};
  const Section root = first_root(scenario);
  if (root.shape(search.key) == Section::Shape::list && root.entries(search.key).size() == 1)
    search.key += ".1";
  if (root.shape(search.key) != Section::Shape::scalar) {
    const std::vector<std::string> known = root.known_keys();
    const std::string hint = root.shape(search.key) == Section::Shape::list
                                 ? fmt::format("; name one entry, such as {}.1", search.key)
                             : std::ranges::count(known, search.key) > 0
                                 ? ""
                                 : suggestion(search.key, {known.begin(), known.end()});
    throw InputError(
        fmt::format("--vary {}: the key must have a number in the scenario{}", search.key, hint));
  }
  const Model& model = model_of(scenario);
  search.whole = covers(model.capacities, search.key) && !root.child(search.key).resolved().contains('.');
  if (!question.smallest && !covers(model.capacities, search.key) && !covers(model.demands, search.key)) {
    throw InputError(fmt::format("--vary {}: add --find smallest or --find largest", search.key));
  }
  search.smallest = question.smallest.value_or(covers(model.capacities, search.key));
  for (const Axis& axis : scenario.axes()) {
    if (axis.front().key == search.key) search.scenario.set(search.key + "=" + axis.front().json);
  }
  if (const std::optional<double> p = search.target.percentile())
    search.scenario.set(fmt::format("run.percentiles=[{}]", *p));
  return search;
}

std::vector<std::string> size_command(const SizeQuestion& question) {
  std::vector<std::string> words{"size", "--vary", question.key, "--target", question.target};
  if (question.range)
    words.insert(words.end(),
                 {"--range", fmt::format("{}:{}", question.range->first, question.range->second)});
  if (question.step) words.insert(words.end(), {"--step", fmt::format("{}", *question.step)});
  if (question.smallest) words.insert(words.end(), {"--find", *question.smallest ? "smallest" : "largest"});
  return words;
}

}  // namespace

Results size(const Scenario& scenario, const SizeQuestion& question, const Options& options) {
  Results results = Study(scenario).blank_results(size_command(question));
  const Search search = prepare_search(scenario, question, results);
  const std::vector<Point> points = search.scenario.points();
  std::vector<Results> found(points.size());
  ProgressCounter progress(options, points.size());
  options.workers->for_each(points.size(), [&](std::size_t i) {
    try {
      found[i] = size_point(search, points[i], *options.workers, [&] { progress.count_run(); });
    } catch (const Unsupported& refusal) {
      found[i].notices = {describe(points[i]) + ": " + refusal.what()};
    }
    progress.count_point();
  });

  Axis tried;
  for (const Results& part : found) {
    results.rows.append_range(part.rows);
    results.verdicts.append_range(part.verdicts);
    results.notices.append_range(part.notices);
    for (const Verdict& verdict : part.verdicts) tried.push_back(verdict.point.front());
  }
  std::ranges::sort(tried, {}, &Coordinate::number);
  tried.erase(std::unique(tried.begin(), tried.end()), tried.end());
  results.axes = search.scenario.axes();
  results.axes.insert(results.axes.begin(), tried);
  results.confidence = confidence_per_look(results.confidence);
  Metric shown = *results.describe(search.target.metric);
  if (shown.name != search.target.metric) shown.label = search.target.metric;
  results.metrics = {{search.target.metric, shown.label, shown.unit, true}, {"size", search.key}};
  return results;
}

}  // namespace gangq::study
