#pragma once

#include <ostream>

#include "gangq/models/results.hpp"

namespace gangq::study {

/// Each has a column for every swept key, then the entry's own fields.
void write_rows_csv(std::ostream& out, const Results& results);
void write_verdicts_csv(std::ostream& out, const Results& results);
void write_comparisons_csv(std::ostream& out, const Results& results);

}  // namespace gangq::study
