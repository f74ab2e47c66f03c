#include "gangq/plots/gnuplot/page.hpp"

#include <algorithm>
#include <cmath>

namespace gangq::plots {
namespace {

constexpr double kEdge = 10;
constexpr double kKeySample = 46;
constexpr double kLongestTic = 300;

double text_height(std::string_view text) {
  return text.empty() ? 0 : Page::kLine * (1 + std::ranges::count(text, '\n'));
}

/// The most that `measure` gives for a tic label of any frame.
double largest_tic(const Page& page, Ruler Page::Frame::* ruler, double (*measure)(std::string_view)) {
  double largest = 0;
  for (const Page::Frame& frame : page.frames) {
    for (const auto& tic : (frame.*ruler).tics) largest = std::max(largest, measure(tic.second));
  }
  return largest;
}

/// Whether two neighbouring words along an axis of `width` would touch.
bool is_crowded(const Ruler& ruler, double width) {
  const auto touch = [&](const auto& left, const auto& right) {
    return (text_width(left.second) + text_width(right.second)) / 2 + 6 > width / ruler.tics.size();
  };
  return ruler.worded && std::ranges::adjacent_find(ruler.tics, touch) != ruler.tics.end();
}

/// Sets the key's entries in centred columns from `top` down, and returns where they end.
double place_key(std::span<const Series> key, double top, Page& page) {
  if (key.empty()) return top;
  double width = 0;
  double height = Page::kLine;
  for (const Series& entry : key) {
    width = std::max(width, kKeySample + text_width(entry.label) + 4);
    height = std::max(height, text_height(entry.label));
  }
  const auto fitting = std::max<std::size_t>(1, static_cast<std::size_t>((page.width - kEdge) / width));
  const std::size_t rows = (key.size() + fitting - 1) / fitting;
  const std::size_t columns = (key.size() + rows - 1) / rows;
  const double left = std::max(0.0, (page.width - columns * width) / 2) + kKeySample;
  for (std::size_t entry = 0; entry < key.size(); ++entry) {
    const std::size_t row = entry / columns;
    page.key.push_back({left + (entry % columns) * width, top + row * height + Page::kLine / 2});
  }
  return top + rows * height + 4;
}

}  // namespace

double text_width(std::string_view text) {
  double widest = 0;
  double line = 0;
  for (const unsigned char byte : text) {
    const bool continues_character = (byte & 0xC0) == 0x80;
    const double width = byte >= 0xE3 ? 13 : (byte >= '0' && byte <= 'Z' ? 8 : 6.7);
    line = byte == '\n' ? 0 : line + (continues_character ? 0 : width);
    widest = std::max(widest, line);
  }
  return widest;
}

std::string wrap(std::string text, double width) {
  // "key = value" stays on one line.
  const auto next_break = [&](std::size_t place) {
    const auto binds = [&] {
      return text[place] == ' ' && (text[place - 1] == '=' || text[place + 1] == '=');
    };
    do {
      place = text.find_first_of(" \n", place + 1);
    } while (place != std::string::npos && binds());
    return place;
  };
  std::size_t start = 0;
  for (std::size_t place = next_break(0); place != std::string::npos; place = next_break(place)) {
    if (text_width(std::string_view(text).substr(start, next_break(place) - start)) > width)
      text[place] = '\n';
    if (text[place] == '\n') start = place + 1;
  }
  return text;
}

Page lay_out(const Figure& figure) {
  const std::size_t count = figure.panels.size();
  const std::size_t columns = count == 1 ? 1 : (count <= 4 || count == 8 ? 2 : 3);
  Page page{.width = 500.0 + 130 * columns};
  const double frame_height = count == 1 ? 310 : (count == 2 ? 260 : 190);
  for (std::size_t place = 0; place < count; ++place) {
    const std::span<const Panel> panels =
        figure.shared_ranges ? std::span(figure.panels) : std::span(figure.panels).subspan(place, 1);
    page.frames.push_back(
        {.x = fit_ruler(figure.x, panels, Direction::x, count == 1 ? 8 : (figure.shared_ranges ? 5 : 4)),
         .y = fit_ruler(figure.y, panels, Direction::y, count <= 2 ? 8 : 6),
         .first_in_row = place % columns == 0,
         .last_in_column = place + columns >= count});
  }
  const double y_label = text_height(wrap(figure.y.label, frame_height + 40));
  const double y_tics = std::min(largest_tic(page, &Page::Frame::y, text_width), kLongestTic) + 12;
  const double left = kEdge + y_label + 4 + y_tics;
  const double gap = figure.shared_ranges ? 22 : y_tics + 16;
  const double frame_width = (page.width - left - 2.5 * kEdge - gap * (columns - 1)) / columns;
  const double widest_tic = largest_tic(page, &Page::Frame::x, text_width);
  page.slanted_tics = is_crowded(page.frames.front().x, frame_width);
  const double x_tics = 8 + largest_tic(page, &Page::Frame::x, text_height) +
                        (page.slanted_tics ? 0.71 * std::min(widest_tic, kLongestTic) : 0);
  page.y_label_x = kEdge + Page::kLine / 2;
  page.x_label_below = x_tics + Page::kLine / 2 + 2;

  double titles = 0;
  for (std::size_t place = 0; place < count; ++place) {
    page.frames[place].title = wrap(figure.panels[place].title, frame_width + 10);
    titles = std::max(titles, text_height(page.frames[place].title));
  }
  page.title = wrap(figure.title, page.width - 4 * kEdge);
  const double top = kEdge + text_height(page.title) + titles + 6;
  for (std::size_t place = 0; place < count; ++place) {
    Page::Frame& frame = page.frames[place];
    const std::size_t row = place / columns;
    frame.left = left + (place % columns) * (frame_width + gap);
    frame.right = frame.left + frame_width;
    frame.top = top + row * (frame_height + x_tics + titles + 16 + (count % columns == 0 ? 0 : Page::kLine));
    frame.bottom = frame.top + frame_height;
  }
  const double key_top = page.frames.back().bottom + x_tics + text_height(figure.x.label) + 12;
  page.height = std::ceil(place_key(figure.marks, place_key(figure.key, key_top, page), page) + kEdge / 2);
  return page;
}

}  // namespace gangq::plots
