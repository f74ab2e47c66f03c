// Lines, numbers and CSV.
#include <fmt/format.h>

#include "gangq/models/input/csv.hpp"
#include "support/property.hpp"

namespace gangq::test {
namespace {

std::vector<std::string> lines_of(const std::filesystem::path& file) {
  input::Lines lines(file);
  std::vector<std::string> all;
  while (const auto line = lines.next()) all.emplace_back(*line);
  return all;
}

/// Every field of `text` as a number, or -99 where it is none.
std::vector<double> numbers_in(const std::string& text) {
  const Scratch scratch;
  input::Lines lines(scratch.write("table.csv", text));
  input::Csv csv(lines, input::guess_separator(lines.ahead()));
  std::vector<double> numbers;
  while (csv.next()) {
    for (std::size_t column = 0; column < csv.fields().size(); ++column)
      numbers.push_back(csv.number(column).value_or(-99));
  }
  return numbers;
}

std::filesystem::path gzipped(const std::filesystem::path& file) {
  // NOLINTNEXTLINE(bugprone-command-processor): the file must come from the real gzip
  REQUIRE(std::system(("gzip " + file.string()).c_str()) == 0);
  return file.string() + ".gz";
}

TEST_CASE("every line ending gives the same lines, wherever the blocks of the file are cut") {
  const Scratch scratch;
  const std::string ending = GENERATE("\n", "\r\n", "\r");
  const std::vector<std::string> lines{std::string((1 << 18) - GENERATE(4, 5, 6), 'x'), "",
                                       std::string(600'000, 'y'), "last"};
  const std::string text = fmt::format("\xEF\xBB\xBF{}", fmt::join(lines, ending));
  CHECK((lines_of(scratch.write("a", text)) == lines));
  CHECK((lines_of(gzipped(scratch.write("b", text + ending))) == lines));
}

TEST_CASE("what is not whole text is refused with its cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(lines_of(scratch.path() / "absent"), contains("absent: cannot read it"));
  CHECK_THROWS_WITH(lines_of(scratch.path()), contains("cannot read it"));
  CHECK_THROWS_WITH(lines_of(scratch.write("wide", std::string_view("\xFF\xFE"
                                                                    "a\0b\0",
                                                                    6))),
                    contains("UTF-16"));
  const std::string packed = read_file(gzipped(scratch.write("cut", "1 2 3\n4 5 6\n")), 1000);
  CHECK_THROWS_WITH(lines_of(scratch.write("cut.gz", packed.substr(0, packed.size() - 5))),
                    contains("cut short"));
}

TEST_CASE("a gzip bomb is refused long before its end") {
  const Scratch scratch;
  const std::string member =
      read_file(gzipped(scratch.write("bomb", std::string(1 << 20, '0') + "\n")), 1 << 20);
  std::string bomb;
  for (int copy = 0; copy < 3000; ++copy) bomb += member;
  input::Lines lines(scratch.write("bomb.gz", bomb));
  const auto drain = [&] {
    while (lines.next()) continue;
  };
  CHECK_THROWS_WITH(drain(), contains("expands past the limit"));
  CHECK(lines.number() < 70);
}

TEST_CASE("numbers are read as each country writes them") {
  const std::vector<double> expected{1234.5, -2, 0.125, 1e6};
  CHECK(numbers_in("1234.5,-2\n0.125,1e6\n") == expected);
  CHECK(numbers_in("# note\n 1234.5 \t -2\n\n  .125 +1000000\n") == expected);
  CHECK(numbers_in("1234,5;\u22122\n;\n0,125;1E+06\n") == expected);
  CHECK(numbers_in("1.234,5;-2\n0,125;1.000.000\n") == expected);
  CHECK(numbers_in("1\u202F234,5;-2\n0,125;1 000 000\n") == expected);
  CHECK(numbers_in("\"1,234.5\",-2\n0.125,\"1,000,000\"\n") == expected);
  CHECK(numbers_in("nan,inf\n1e999,1.2.3\n0x10,--1\n") == std::vector<double>(6, -99));
}

TEST_CASE("1.234 is read only where the file shows what it means") {
  CHECK(numbers_in("1.234,7\n") == std::vector<double>{1.234, 7});
  CHECK(numbers_in("1,234;7\n") == std::vector<double>{1.234, 7});
  CHECK(numbers_in("1.234;7.5\n") == std::vector<double>{1.234, 7.5});
  CHECK(numbers_in("7,5;1.234\n") == std::vector<double>{7.5, 1234});
  CHECK_THROWS_WITH(numbers_in("7;8\n1.234;7\n"),
                    contains("table.csv:2:") && contains("decimals or thousands"));
  CHECK_THROWS_WITH(numbers_in("\"1,234\",7\n"), contains("decimals or thousands"));
  CHECK_THROWS_WITH(numbers_in("1.234;7\n1,5;7\n"), contains("table.csv:2:") && contains("on line 1"));
}

TEST_CASE("a quoted field keeps its separators and line breaks") {
  const Scratch scratch;
  for_all(100, [&] {
    const auto cell = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a,;|\n#")));
    const auto cells = *rc::gen::container<std::vector<std::string>>(3, rc::gen::resize(20, cell));
    input::Lines lines(scratch.write("quoted.csv", fmt::format("1,\"{}\"\n", fmt::join(cells, "\",\""))));
    input::Csv csv(lines, ',');
    RC_ASSERT(csv.next());
    RC_ASSERT(std::vector<std::string>(csv.fields().begin() + 1, csv.fields().end()) == cells);
    RC_ASSERT(!csv.next());
  });
  CHECK_THROWS_WITH(numbers_in("1,2\n3,\"4\n5,6\n"),
                    contains("table.csv:2: a quote is opened and never closed"));
}

}  // namespace
}  // namespace gangq::test
