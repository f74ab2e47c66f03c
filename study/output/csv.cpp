#include "gangq/study/output/csv.hpp"

#include "gangq/study/output/csv_line.hpp"

namespace gangq::study {
namespace {

void write_header(std::ostream& out, const Results& results,
                  std::initializer_list<std::string_view> columns) {
  CsvLine line;
  for (const Axis& axis : results.axes) line << axis.front().key;
  for (const std::string_view column : columns) line << column;
  line.end(out);
}

}  // namespace

void write_rows_csv(std::ostream& out, const Results& results) {
  write_header(out, results,
               {"metric", "kind", "method", "value", "low", "high", "status", "note", "baseline"});
  CsvLine line;
  for (const Row& row : results.rows) {
    line << row.point << row.metric << name_of(row.kind) << row.method << row.value << row.low << row.high
         << name_of(row.status) << row.note << (row.baseline ? describe({*row.baseline}) : "");
    line.end(out);
  }
}

void write_verdicts_csv(std::ostream& out, const Results& results) {
  write_header(out, results, {"verdict", "limit", "bottleneck", "headroom", "reason"});
  CsvLine line;
  for (const Verdict& v : results.verdicts) {
    (line << v.point << name_of(v.verdict) << v.limit << v.bottleneck << v.headroom << v.reason).end(out);
  }
}

void write_comparisons_csv(std::ostream& out, const Results& results) {
  write_header(out, results, {"metric", "kind", "method", "error", "low", "high", "outcome", "note"});
  CsvLine line;
  for (const Comparison& c : results.comparisons) {
    line << c.point << c.metric << name_of(c.kind) << c.method << c.error << c.low << c.high
         << name_of(c.outcome) << c.note;
    line.end(out);
  }
}

}  // namespace gangq::study
