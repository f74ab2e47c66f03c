// Figures and the report through gnuplot and a browser.
#include <regex>

#include <unistd.h>

#include "cli/shell.hpp"
#include "plots/sample.hpp"
#include "support/property.hpp"

namespace gangq::test {
namespace {

/// Each of these would leave a file named `ran` if gnuplot or a shell executed it.
const std::string kOddText =
    R"x(gpu_a100 it's "1" `touch ran` $(touch ran) $HOME @x 50%s \n a^b{c} ';!touch ran;' #)x";

Results with_odd_text(const std::string& text) {
  Results results = small_sweep();
  results.title = text + "\nsystem 'touch ran'";
  results.source = results.command = results.scenario = text;
  results.notices = {text};
  results.metrics.front().label = text;
  for (Row& row : results.rows) row.note = text;
  results.axes[1][0].label = text;
  results.curves = {{.figure = "../" + text,
                     .label = text,
                     .x_label = text,
                     .x = {0, 1},
                     .y = {0, 1},
                     .mark = 0.5,
                     .mark_label = text}};
  results.gantts = {
      {.lane_label = text, .lanes = 1, .to = 1, .bars = {{0, 1, 0, 1, text}}, .point = {results.axes[1][0]}}};
  return results;
}

/// How often the text of an SVG image holds `part`, with its lines joined.
std::ptrdiff_t times_drawn(const std::string& svg, const std::string& part) {
  const std::string text =
      std::regex_replace(std::regex_replace(svg, std::regex("<[^>]*>"), " "), std::regex(R"(\s+)"), " ");
  std::ptrdiff_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE("every figure comes in each format, with data and a script that redraws it elsewhere") {
  const Shell shell;
  const plots::Drawing drawing =
      plots::draw(small_sweep(), shell.path() / "out", {"png", "svg", "pdf"}, false);
  CHECK(drawing.problem.empty());
  CHECK(drawing.figures == std::vector<std::string>{"rt", "approximation-error", "stability"});
  CHECK(shell.read("out/figures/rt.png").starts_with("\x89PNG"));
  CHECK(shell.read("out/figures/rt.pdf").starts_with("%PDF"));
  CHECK_THAT(shell.read("out/figures/rt.dat"), contains("\n1\t50\t45\t60\t"));
  CHECK_FALSE(shell.has("out/report.html"));
  const Shell::Outcome redrawn =
      shell.run("mkdir moved; cp out/figures/rt.{gp,dat} moved; cd moved; LC_ALL=C.UTF-8 gnuplot rt.gp");
  CHECK(redrawn.err.empty());
  CHECK((shell.read("moved/rt.png") == shell.read("out/figures/rt.png")));
}

TEST_CASE("text is drawn as typed, and nothing in it or in a folder's name is executed") {
  const Shell shell;
  const std::filesystem::path folder = shell.path() / (kOddText + "\nx");
  CHECK(plots::draw(with_odd_text(kOddText), folder, {"svg"}, false).problem.empty());
  CHECK(shell.run("find . -name ran").out.empty());
  CHECK_FALSE(std::filesystem::exists("ran"));
  // As title, axis label and key entry, and then as title and tic label.
  CHECK(times_drawn(read_file(folder / "figures/rt.svg", 1 << 20), kOddText) == 3);
  CHECK(times_drawn(read_file(folder / "figures/stability.svg", 1 << 20), kOddText) == 2);
  CHECK(shell.run("ls -A | wc -l; find . -name '*.svg' -not -path '*/figures/*'").out == "6\n");
}

TEST_CASE("values of any size and sign can be drawn") {
  const Scratch scratch;
  for_all(40, [&] {
    const auto number =
        rc::gen::resize(100, rc::gen::element(0.0, 1.0, 1 + 1e-13, 3.0, -2.0, 1e-320, 1e-30, 1e18, 1e300));
    const auto pair = rc::gen::element(*number, *number);
    Results results = small_sweep();
    if (*rc::gen::arbitrary<bool>()) std::ranges::reverse(results.axes);
    for (Row& row : results.rows) {
      if (!row.value) continue;
      row.value = *pair;
      row.low = std::min(*row.value, *pair);
      row.high = std::max(*row.value, *number);
    }
    results.curves = {{.figure = "curve",
                       .x = {*pair, *pair},
                       .y = {*pair, NAN},
                       .mark = *pair,
                       .log_x = *rc::gen::arbitrary<bool>()}};
    results.gantts = {{.lanes = 1, .from = *pair, .to = *pair, .bars = {{0, 1, *pair, *pair, ""}}}};
    RC_ASSERT(plots::draw(results, scratch.path(), {"svg"}, false).problem == "");
  });
}

TEST_CASE("a gnuplot without the terminal still leaves results, data and scripts") {
  const Shell shell;
  shell.write("bin/gnuplot", "#!/bin/sh\necho 'unknown or ambiguous terminal type' >&2\nexit 1\n");
  const Shell::Outcome outcome =
      shell.run("chmod +x bin/gnuplot; PATH=$PWD/bin:$PATH gangq validate mm1.toml --out out");
  CHECK(outcome.status == 3);
  CHECK_THAT(outcome.err,
             contains("unknown or ambiguous terminal type") && contains("apt install gnuplot-nox"));
  for (const char* file : {"results.json", "figures/rt.dat", "figures/rt.gp", "report.html"})
    CHECK(shell.has(std::string("out/") + file));
}

TEST_CASE("the report works alone in a browser, and markup in a label stays text") {
  const Shell shell;
  const std::string markup = R"x("></pre></title><script>document.title='ran'</script><img src=x>)x";
  plots::draw(with_odd_text(markup), shell.path() / "out", {"pdf"}, true);
  const std::string report = shell.read("out/report.html");
  CHECK(report.find("id=\"verdicts\"") < report.find("id=\"figures\""));
  CHECK(report.find("id=\"figures\"") < report.find("id=\"reproduce\""));
  CHECK(!report.contains("<script"));
  if (shell.run("command -v chromium").status != 0) {
    WARN("skipped: chromium is not installed");
    return;
  }
  // The report forbids scripts, so a page around it does the looking. No host name resolves.
  shell.write("alone/report.html", report);
  shell.write("alone/probe.html", R"x(<iframe src="report.html" onload="const d = this.contentDocument;
    document.title = [d.images.length, [...d.images].filter(i => i.naturalWidth > 500).length, d.scripts.length,
      d.querySelectorAll('[src]:not([src^=data]), link').length, d.querySelector('h1').textContent.includes('<script>'),
      d.querySelector('table').rows.length].join(' ')"></iframe>)x");
  const Shell::Outcome browser =
      shell.run(fmt::format("timeout 60 chromium --headless --disable-gpu --disable-quic --no-first-run "
                            "--disable-background-networking "
                            "--disable-component-update --disable-sync --host-resolver-rules='MAP * "
                            "~NOTFOUND' --user-data-dir=profile "
                            "--allow-file-access-from-files {} --dump-dom \"file://$PWD/alone/probe.html\"",
                            geteuid() == 0 ? "--no-sandbox" : ""));
  CHECK_THAT(browser.out, contains("<title>5 5 0 0 true 7</title>"));
}

}  // namespace
}  // namespace gangq::test
