#include "harness/report/writers.hpp"

#include <fmt/format.h>

#include "text/text.hpp"

namespace spatter {
namespace {

class JsonWriter : public Writer {
 public:
  using Writer::Writer;

  std::string add_rows(Group group) override {
    std::string text;
    for (const CaseResult& result : group) {
      for (const Json& row : rows_of(result, aggregates_only_))
        text += ",\n    " + dump(with_facts(row, result), -1);
    }
    return text;
  }
  std::string document(const RunResult& run) const override {
    return dump(json_of(run, aggregates_only_), 2) + '\n';
  }
  std::string_view ending() const override { return "\n  ]\n}\n"; }

 private:
  static std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
  }
};

// A spreadsheet would take text that starts like a formula for one.
std::string csv_cell(const Json& row, const std::string& key) {
  if (!row.contains(key)) return {};
  if (!row[key].is_string()) return row[key].dump();
  const auto text = row[key].get<std::string>();
  std::string cell = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

// Google Benchmark's own columns, then the counters. They are the same whatever ran.
constexpr std::string_view kCsvColumns =
    "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
    "error_occurred,error_message,bytes_moved,best_bytes_per_second,stream_bytes_per_second,"
    "effective_bandwidth_pct,bytes_per_joule,watts,index_bytes,line_bytes,noise_pct,"
    "rank_mean_bytes_per_second,rank_min_bytes_per_second,rank_max_bytes_per_second,ns_per_access,"
    "line_bandwidth_pct,bytes_per_second_low,bytes_per_second_high,speedup,speedup_low,"
    "speedup_high,repeated_rounds,flops_per_second,repeated_setups,cpu_wait_pct";

class CsvWriter : public Writer {
 public:
  using Writer::Writer;

  std::string add_rows(Group group) override { return lines_of(group); }
  std::string document(const RunResult& run) const override {
    return fmt::format("{}\n{}", kCsvColumns, lines_of(run.cases));
  }

 private:
  template <class Results>
  std::string lines_of(const Results& results) const {
    std::string text;
    for (const CaseResult& result : results) {
      for (const Json& bare : rows_of(result, aggregates_only_)) {
        const Json row = with_facts(bare, result);
        for (const std::string_view key : split(kCsvColumns, ','))
          text += csv_cell(row, std::string(key)) + ',';
        text.back() = '\n';
      }
    }
    return text;
  }
};

class TextWriter : public Writer {
 public:
  TextWriter(bool aggregates_only, std::optional<Table> table)
      : Writer(aggregates_only), table_(std::move(table)) {}

  std::string add_rows(Group group) override {
    std::string lines = table_ && !std::exchange(has_heading_, true) ? table_->heading() : "";
    for (const CaseResult& result : group) {
      if (table_) lines += table_->lines(result, rows_of(result, aggregates_only_));
    }
    return add_words(lines);
  }
  std::string add_words(const std::string& text) override {
    text_ += text;
    return text;
  }
  std::string document(const RunResult& /*run*/) const override { return text_; }

 private:
  std::optional<Table> table_;
  bool has_heading_ = false;
  std::string text_;
};

}  // namespace

std::unique_ptr<Writer> writer_for(Format format, bool aggregates_only,
                                   std::optional<Table> table) {
  if (format == Format::kJson) return std::make_unique<JsonWriter>(aggregates_only);
  if (format == Format::kCsv) return std::make_unique<CsvWriter>(aggregates_only);
  return std::make_unique<TextWriter>(aggregates_only, std::move(table));
}

}  // namespace spatter
