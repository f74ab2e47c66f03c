// The stability region: a cell for each point, coloured by its verdict.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "gangq/plots/charts/charts.hpp"
#include "gangq/plots/charts/grid.hpp"
#include "gangq/plots/charts/style.hpp"

namespace gangq::plots {
namespace {

constexpr std::size_t kMostRegions = 9;

/// Blue keeps up and orange does not; dark is proved and light is not.
Series verdict_series(Stability verdict) {
  constexpr std::array kColours{"#0072b2", "#9fd3f2", "#f5c565", "#b84a00", "#0072b2", "#b84a00", "#dddddd"};
  return {std::string(name_of(verdict)), Mark::box, kColours[std::to_underlying(verdict)]};
}

}  // namespace

std::vector<Figure> stability_charts(const Results& results) {
  std::vector<Axis> axes = results.axes;
  std::erase_if(axes, [](const Axis& axis) { return axis.size() < 2; });
  const auto is_news = [](const Verdict& verdict) {
    return verdict.verdict != Stability::unsupported && verdict.verdict != Stability::feasible;
  };
  if (axes.size() < 2 || std::ranges::none_of(results.verdicts, is_news)) return {};
  std::stable_partition(axes.begin() + 1, axes.end(), is_numeric);
  for (Axis& axis : axes) {
    if (is_numeric(axis)) std::ranges::stable_sort(axis, {}, &Coordinate::number);
  }
  const std::span<const Axis> all = axes;
  const Grid x(all.first(1));
  const Grid y(all.subspan(1, 1));
  const Grid panels(all.subspan(2));

  std::map<std::size_t, std::map<Stability, std::vector<Sample>>> cells;
  for (const Verdict& verdict : results.verdicts) {
    const double row = y.place_of(verdict.point);
    cells[panels.place_of(verdict.point)][verdict.verdict].push_back(
        {static_cast<double>(x.place_of(verdict.point)), row, row - 0.5, row + 0.5, 1});
  }
  Figure figure{.name = "stability",
                .caption = "the verdict at each point",
                .x = category_scale(axes[0]),
                .y = category_scale(axes[1])};
  std::set<Stability> shown;
  for (const std::size_t place : spread(panels.size(), kMostRegions)) {
    Panel& panel = figure.panels.emplace_back(Panel{.title = caption(panels.at(place))});
    for (auto& [verdict, samples] : cells[place]) {
      panel.series.push_back(verdict_series(verdict));
      panel.series.back().samples = std::move(samples);
      shown.insert(verdict);
    }
  }
  for (const Stability verdict : shown) figure.key.push_back(verdict_series(verdict));
  note_selection(figure, figure.panels.size(), panels.size());
  return {figure};
}

}  // namespace gangq::plots
