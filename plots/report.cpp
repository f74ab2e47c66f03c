#include "gangq/plots/report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/format.h>

#include "gangq/plots/tables.hpp"

namespace gangq::plots {
namespace {

/// Longer tables make a browser slow and are not read by eye.
constexpr std::size_t kMostReportRows = 2000;

constexpr std::string_view kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: .2rem; white-space: pre-line }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
nav a { margin-right: 1rem }
a { color: #005c90 }
.scroll { overflow: auto; max-height: 34rem }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; white-space: nowrap; border-bottom: 1px solid #e6e6e6 }
th { position: sticky; top: 0; background: #f2f2f2 }
.good { background: #d9edf9 } .doubtful { background: #fdf0cf } .bad { background: #f8cfb4; font-weight: 600 }
.notes { font-size: 13px; color: #444; list-style: none; padding: 0 }
figure { margin: 1.6rem 0; break-inside: avoid }
img { width: 100%; max-width: 50rem; display: block }
figcaption { font-size: 13px; color: #444 }
pre { background: #f6f6f6; padding: .8rem; white-space: pre-wrap }
summary { cursor: pointer; margin: .8rem 0 }
@media print { .scroll { max-height: none; overflow: visible } nav { display: none } }
)";

std::string html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string base64(const std::string& bytes) {
  namespace it = boost::archive::iterators;
  using Encoder = it::base64_from_binary<it::transform_width<std::string::const_iterator, 6, 8>>;
  std::string text(Encoder(bytes.begin()), Encoder(bytes.end()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

/// The attribute that colours a verdict, an outcome or a status.
std::string_view tone_of(std::string_view cell) {
  const auto is_one_of =
      [word = cell.substr(0, cell.find(" ["))](std::initializer_list<std::string_view> words) {
        return std::ranges::contains(words, word);
      };
  if (is_one_of({"stable", "likely-stable", "feasible", "pass"})) return R"( class="good")";
  if (is_one_of({"inconclusive", "transient", "unsupported"})) return R"( class="doubtful")";
  if (is_one_of({"unstable", "overloaded", "infeasible", "fail", "not-converged"})) return R"( class="bad")";
  return "";
}

std::string table_html(const Table& table, std::string_view full_file) {
  if (table.rows.empty()) return "";
  std::string text = "<div class=\"scroll\" tabindex=\"0\"><table>\n<tr>";
  for (const std::string& name : table.header) text += fmt::format("<th>{}</th>", html(name));
  for (std::size_t row = 0; row < std::min(table.rows.size(), kMostReportRows); ++row) {
    text += "</tr>\n<tr>";
    for (const std::string& cell : table.rows[row])
      text += fmt::format("<td{}>{}</td>", tone_of(cell), html(cell));
  }
  text += "</tr>\n</table></div>\n<ul class=\"notes scroll\">";
  if (table.rows.size() > kMostReportRows) {
    text += fmt::format("<li>These are the first {} of {} lines; {} has them all.</li>", kMostReportRows,
                        table.rows.size(), full_file);
  }
  for (std::size_t note = 0; note < std::min(table.notes.size(), kMostReportRows); ++note) {
    text += fmt::format("<li>{}</li>\n", html(table.notes[note]));
  }
  return text + "</ul>\n";
}

std::string folded(std::string_view summary, const std::string& content) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", summary, content);
}

/// The answer in a few lines: the verdicts, the comparisons, and what the reader should know of the input.
std::string summary_html(const Results& results) {
  std::map<Stability, int> counts;
  for (const Verdict& verdict : results.verdicts) ++counts[verdict.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("<span{}>{} {}</span>", tone_of(name_of(verdict)), count, name_of(verdict)));
  }
  std::string text = fmt::format("<ul>\n<li>{} point{}: {}</li>\n", results.verdicts.size(),
                                 results.verdicts.size() == 1 ? "" : "s", fmt::join(parts, ", "));
  if (!results.comparisons.empty()) text += fmt::format("<li>{}</li>\n", html(comparison_summary(results)));
  std::set<Point> unsettled;
  for (const Row& row : results.rows) {
    if (row.status == Status::not_converged) unsettled.insert(row.point);
  }
  if (!unsettled.empty())
    text += fmt::format("<li class=\"bad\">The simulation did not converge at {} of them</li>\n",
                        unsettled.size());
  for (const std::string& notice : results.notices) text += fmt::format("<li>{}</li>\n", html(notice));
  return text + "</ul>\n";
}

std::string figures_html(const std::vector<Image>& images, const std::string& problem) {
  std::string text = problem.empty() ? "" : fmt::format("<p class=\"bad\">{}</p>\n", html(problem));
  for (const Image& image : images) {
    text += fmt::format(
        "<figure><img alt=\"{0}\" src=\"data:{1};base64,{2}\"><figcaption>{0} "
        "(figures/{3})</figcaption></figure>\n",
        html(image.caption), image.media_type, base64(image.bytes), html(image.name));
  }
  return text;
}

std::string tables_html(const Results& results) {
  std::string text;
  if (results.comparisons.empty()) {
    const Table values = results.axes.empty() ? row_table(results) : sweep_table(results);
    text = fmt::format("<h3>{}</h3>\n{}", html(values.title), table_html(values, "results.csv"));
    if (results.axes.empty()) return text;
  } else {
    const Table brief = comparison_table(results, true);
    text = fmt::format("<h3>{}</h3>\n{}", html(brief.title), table_html(brief, "comparisons.csv"));
    text += folded("Every comparison", table_html(comparison_table(results, false), "comparisons.csv"));
  }
  return text + folded("Every value", table_html(row_table(results), "results.csv"));
}

}  // namespace

std::string report_page(const Results& results, const std::vector<Image>& images,
                        const std::string& problem) {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
<nav><a href="#verdicts">Verdicts</a> <a href="#figures">Figures</a> <a href="#tables">Tables</a> <a href="#reproduce">Reproduce</a></nav>
<h2 id="verdicts">Verdicts</h2>
{summary}{verdicts}<h2 id="figures">Figures</h2>
{figures}<h2 id="tables">Tables</h2>
{tables}<h2 id="reproduce">Reproduce</h2>
<p>With gangq {version}, and the scenario below:</p>
<pre>{command}</pre>
<pre>
{source}</pre>
{resolved}</body>
</html>
)",
      fmt::arg("title", html(results.title.empty() ? results.name : results.title)),
      fmt::arg("style", kStyle), fmt::arg("summary", summary_html(results)),
      fmt::arg("verdicts", table_html(verdict_table(results), "verdicts.csv")),
      fmt::arg("figures", figures_html(images, problem)), fmt::arg("tables", tables_html(results)),
      fmt::arg("version", html(results.version)), fmt::arg("command", html(results.command)),
      fmt::arg("source", html(results.source)),
      fmt::arg("resolved", folded("Every key, with its default",
                                  fmt::format("<pre>{}</pre>\n", html(results.scenario)))));
}

}  // namespace gangq::plots
