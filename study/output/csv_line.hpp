#pragma once

#include <cmath>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "gangq/models/point.hpp"

namespace gangq::study {

/// RFC 4180 with line feeds. Text that a spreadsheet would run as a formula gets an apostrophe in front.
class CsvLine {
 public:
  CsvLine& operator<<(std::string_view text) {
    std::string cell = (text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + std::string(text);
    if (cell.find_first_of(",;\"\r\n") != std::string::npos)
      cell = '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
    line_ += cell + ',';
    return *this;
  }
  CsvLine& operator<<(const std::optional<double>& number) {
    if (number && std::isfinite(*number)) fmt::format_to(std::back_inserter(line_), "{}", *number);
    line_ += ',';
    return *this;
  }
  CsvLine& operator<<(const Point& point) {
    for (const Coordinate& at : point) at.number ? *this << at.number : *this << at.label;
    return *this;
  }

  void end(std::ostream& out) {
    line_.back() = '\n';
    out << line_;
    line_.clear();
  }

 private:
  std::string line_;
};

}  // namespace gangq::study
