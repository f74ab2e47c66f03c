#include "gangq/study/size/target.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gangq/models/errors.hpp"
#include "gangq/models/input/numbers.hpp"
#include "gangq/models/scenario/section.hpp"
#include "gangq/models/time_unit.hpp"

namespace gangq::study {

Target Target::parse(std::string_view text, const Results& about) {
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("--target '{}': {}", text, why));
  };
  const std::size_t sign = text.find_first_of("<>");
  if (sign == std::string_view::npos) throw refuse("must be METRIC <= VALUE or METRIC >= VALUE, in quotes");
  Target target{boost::trim_copy(std::string(text.substr(0, sign))), text[sign] == '<'};

  const Metric* known = about.describe(target.metric);
  if (known == nullptr) {
    Section::Words names;
    for (const Metric& metric : about.metrics) names.emplace_back(metric.name);
    throw refuse(fmt::format("the metric must be one of {}{}", fmt::join(names, ", "),
                             suggestion(target.metric, names)));
  }
  if (const auto p = target.percentile(); p && !(*p > 0 && *p < 100))
    throw refuse("a percentile must lie between 0 and 100");

  const std::string amount =
      boost::trim_copy(std::string(text.substr(sign + (text.substr(sign + 1).starts_with('=') ? 2 : 1))));
  const bool percent = amount.ends_with('%') && known->unit == Metric::Unit::share;
  const std::optional<double> seconds =
      known->unit == Metric::Unit::time ? parse_seconds(amount) : std::nullopt;
  if (const auto number =
          input::parse_number(percent ? boost::trim_copy(amount.substr(0, amount.size() - 1)) : amount)) {
    target.limit = percent ? *number / 100 : *number;
  } else if (!seconds) {
    throw refuse(fmt::format("\"{}\" is no value of {}", amount, known->name));
  } else if (about.time_unit.empty()) {
    throw refuse("it has a unit, but the scenario sets no time_unit (such as time_unit = \"s\")");
  } else {
    target.limit = *seconds / seconds_in(about.time_unit).value();
  }
  return target;
}

std::optional<double> Target::percentile() const {
  const std::size_t mark = metric.rfind(".p");
  return mark == std::string::npos ? std::nullopt
                                   : input::parse_number(std::string_view(metric).substr(mark + 2));
}

Target::Finding Target::judge(const Row& simulated) const {
  if (!simulated.value) return Finding::missed;
  if (!simulated.low || !simulated.high) return Finding::undecided;
  if (allows(*simulated.low) != allows(*simulated.high)) return Finding::undecided;
  return allows(*simulated.low) ? Finding::met : Finding::missed;
}

}  // namespace gangq::study
