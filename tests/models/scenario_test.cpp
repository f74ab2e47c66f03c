#include "gangq/models/scenario/scenario.hpp"

#include "gangq/models/errors.hpp"
#include "gangq/models/settings.hpp"
#include "gangq/models/time_unit.hpp"
#include "support/property.hpp"

namespace gangq {
namespace {

using test::contains;

std::vector<std::string> labels(const Axis& axis) {
  std::vector<std::string> all;
  for (const Coordinate& value : axis) all.push_back(value.label);
  return all;
}

TEST_CASE("sweep axes keep the order of the file, quoted or not") {
  const Scenario scenario =
      Scenario::parse("[sweep]\nz.b = [1, 2]\n\"m.k\" = [\"x\", \"y\", \"z\"]\nz.a = [0.5]\n");
  const std::vector<Point> points = scenario.points();
  REQUIRE(points.size() == 6);
  CHECK(describe(points[0]) == "z.b=1 m.k=x z.a=0.5");
  CHECK(describe(points[1]) == "z.b=2 m.k=x z.a=0.5");
  CHECK(scenario.at(points[5]).text("m.k") == "z");
}

TEST_CASE("--set reaches into tables and lists, and takes its key out of the sweep") {
  Scenario scenario = Scenario::parse("list = [16, 32]\nt = { max = 8 }\n[sweep]\n\"t.max\" = [1, 2]\n");
  scenario.set("list.2=64").set("t.max = 4").set("new.word=lgfs");
  CHECK(scenario.axes().empty());
  CHECK(scenario.at().resolved() == R"({"list":[16,64],"t":{"max":4},"new":{"word":"lgfs"}})");
  CHECK_THROWS_WITH(Scenario(scenario).set("list.3=1").at(), contains("entries 1 to 2"));
  CHECK_THROWS_WITH(Scenario(scenario).set("t.max.x=1").at(), contains("not a table"));
  CHECK_THROWS_WITH(scenario.set("list=[1,"), contains("not a TOML value"));
  CHECK_THROWS_WITH(scenario.set("list"), contains("KEY=VALUE"));
}

TEST_CASE("a key that is set or swept inside a swept table is not lost") {
  Scenario scenario = Scenario::parse("");
  scenario.sweep("t.b=7").sweep("t={a=1,b=1},{a=2,b=2}").set("t.a=5");
  for (const Point& point : scenario.points())
    CHECK(scenario.at(point).resolved() == R"({"t":{"a":5,"b":7}})");
}

TEST_CASE("--sweep takes lists and steps") {
  const auto values = [](const char* axis) { return labels(Scenario::parse("").sweep(axis).axes().at(0)); };
  using Labels = std::vector<std::string>;
  CHECK(values("k=0.1:0.5:0.1") == Labels{"0.1", "0.2", "0.3", "0.4", "0.5"});
  CHECK(values("k=8:2:-3") == Labels{"8", "5", "2"});
  CHECK(values("k=fcfs, easy") == Labels{"fcfs", "easy"});
  CHECK(values("k=[16,32],[24, 24]") == Labels{"[16,32]", "[24,24]"});
  CHECK(values("k=\"a,b\",it's") == Labels{"a,b", "it's"});
  CHECK_THROWS_WITH(values("k=1:5:0"), contains("does not lead from"));
  CHECK_THROWS_WITH(values("k=1:5"), contains("FROM:TO:STEP"));
  CHECK_THROWS_WITH(values("k=1,1.0"), contains("twice"));
}

TEST_CASE("errors name the file, line, key, value and what is allowed") {
  const Section root = Scenario::parse("[t]\nn = [\n 1,\n 9.5]\npolcy = \"lgfs\"\n", "my.toml").at();
  CHECK_THROWS_WITH(root.integers("t.n", Range::between(1, 99)),
                    "my.toml:4: t.n.2 = 9.5 must be a whole number of at least 1 and at most 99");
  CHECK_THROWS_WITH(root.table("t", {"n", "policy"}),
                    contains("my.toml:5: unknown key t.polcy") && contains("mean \"policy\""));
  CHECK_THROWS_WITH(root.number("t.rate", Range::positive()),
                    "my.toml:1: t.rate is missing; it must be a number above 0");
  CHECK_THROWS_WITH(root.word("t.polcy", {"fcfs", "lgf"}),
                    contains("one of fcfs, lgf; did you mean \"lgf\""));
  CHECK_THROWS_WITH(Scenario::parse("a = 1\nrate = 2,6\n", "my.toml"),
                    contains("my.toml:2") && contains("rate = 2,6"));
  for (const char* value : {"nan", "inf", "-1", "1e300", "1e-300", "\"2\"", "true", "[1]", "1979-05-27"}) {
    CHECK_THROWS_AS(Scenario::parse(std::string("x = ") + value).at().number("x", Range::positive()),
                    InputError);
  }
}

TEST_CASE("a key that lacks its table is pointed to it") {
  const Section root = Scenario::parse("rate = 3\nbags.rate = 1\n").at();
  CHECK_THROWS_WITH(root.expect({"trace", "bags"}), contains("did you mean \"bags.rate\""));
}

TEST_CASE("a number inside a default table keeps the rest, and another form replaces it") {
  const Section root = Scenario::parse("a.max = 5\nb = { dist = 'other', max = 5 }\n").at();
  for (const char* key : {"a", "b"}) root.default_to(key, "{ dist = 'uniform', min = 1, max = 19 }");
  CHECK(root.number("a.min", Range::positive()) == 1);
  CHECK(root.number("a.max", Range::positive()) == 5);
  CHECK_FALSE(root.has("b.min"));
}

TEST_CASE("a file saved on Windows reads like a clean one") {
  CHECK(Scenario::parse("\xEF\xBB\xBF[t]\r\nrate = 1\r\n").at().number("t.rate", Range::positive()) == 1);
}

TEST_CASE("defaults are written into the scenario, and 1e6 is a whole number") {
  const Section root = Scenario::parse("run.budget = 1e6").at();
  CHECK(read_settings(root).run.budget == 1'000'000);
  CHECK_THAT(root.resolved(), contains(R"("seed":1,"confidence":0.95,"precision":0.05,"warmup":"auto")"));
}

TEST_CASE("durations need a time unit") {
  CHECK(Scenario::parse("time_unit = 'min'\nx = '1h30m'").at().duration("x", Range::positive()) == 90);
  CHECK_THROWS_WITH(Scenario::parse("x = '4h'").at().duration("x", Range::positive()), contains("time_unit"));
  CHECK(parse_seconds("2 days") == 172'800);
  CHECK_FALSE(parse_seconds("4"));
  CHECK_FALSE(parse_seconds("4 parsecs"));
  CHECK(format_duration(240, "min") == "4 h");
}

TEST_CASE("a data file is relative to the scenario, and is read once for a sweep") {
  const test::Scratch scratch;
  scratch.write("sub/data.txt", "content");
  const Scenario scenario =
      Scenario::load(scratch.write("sub/s.toml", "file = 'data.txt'\nsweep.k = [1, 2, 3]"));
  int reads = 0;
  for (const Point& point : scenario.points()) {
    CHECK(*scenario.at(point).load<std::string>(
              "file", "", [&](const auto& path) { return ++reads, read_file(path, 99); }) == "content");
  }
  CHECK(reads == 1);
}

TEST_CASE("input past a limit is refused") {
  std::string deep_key;
  for (int i = 0; i < 200'000; ++i) deep_key += "a.";
  CHECK_THROWS_WITH(Scenario::parse(deep_key + "a = 1"), contains("at most 32"));
  CHECK_THROWS_AS(Scenario::parse("a = " + std::string(100'000, '[')), InputError);
  CHECK_THROWS_WITH(Scenario::parse("").sweep("a=1:1000:1").sweep("b=1:1000:1").points(),
                    contains("limit of 25000"));
  CHECK_THROWS_WITH(Scenario::load("/dev/zero"), contains("16 MiB"));
  CHECK_THROWS_WITH(Scenario::load(test::source_dir()), contains("cannot read"));
}

TEST_CASE("any override is applied or refused as bad input") {
  test::for_all(500, [] {
    const auto piece = rc::gen::element<std::string>("a", "l", ".", "1", "0", "=", "[", "]", "{", "}", ",",
                                                     ":", "\"", "-", "\xff", "\n");
    std::string text;
    for (const std::string& part : *rc::gen::resize(12, rc::gen::container<std::vector<std::string>>(piece)))
      text += part;
    Scenario scenario = Scenario::parse("l = [1, 2]");
    try {
      scenario.edit(*rc::gen::element("--set", "--sweep"),
                    *rc::gen::element<std::string>("", "a=", "l.") + text);
      const Scenario again = Scenario::follow(scenario.recipe());
      for (const Point& point : scenario.points())
        RC_ASSERT(scenario.at(point).resolved() == again.at(point).resolved());
    } catch (const InputError& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with("--s"));
    }
  });
}

TEST_CASE("an option reaches into a list that is a default") {
  const auto percentiles = [](const char* assignment) {
    return read_settings(Scenario::parse("").set(assignment).at()).run.percentiles;
  };
  CHECK(percentiles("run.percentiles.2=90") == std::vector<double>{50, 90, 99});
  CHECK_THROWS_WITH(percentiles("run.percentiles.4=90"), contains("entries 1 to 3"));
  CHECK_THROWS_WITH(percentiles("run.percentiles=90"), contains("such as [90]"));
}

TEST_CASE("options are read as people type them") {
  CHECK(Scenario::parse("").sweep("x=.5:1:.25").points().at(1).at(0).number == 0.75);
  CHECK(Scenario::parse("").set("x=./jobs.csv").at().text("x") == "./jobs.csv");
  CHECK_THROWS_WITH(Scenario::parse("").sweep("x=3:1:1"), contains("does not lead"));
  CHECK_THROWS_WITH(Scenario::parse("").sweep("x=1,2,"), contains("a value is missing"));
}

}  // namespace
}  // namespace gangq
