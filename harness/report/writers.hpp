#pragma once

#include "harness/measure/library_flags.hpp"
#include "harness/report/table.hpp"
#include "harness/results/result_json.hpp"

namespace spatter {

/// One format of output. An output is a document() with some rows in it. What add_rows() and
/// add_words() return after that can go in before its ending().
class Writer {
 public:
  explicit Writer(bool aggregates_only) : aggregates_only_(aggregates_only) {}
  virtual ~Writer() = default;

  virtual std::string add_rows(Group group) = 0;
  /// Text for people, which most formats leave out.
  virtual std::string add_words(const std::string& /*text*/) { return {}; }
  virtual std::string document(const RunResult& run) const = 0;
  virtual std::string_view ending() const { return {}; }

 protected:
  bool aggregates_only_;
};

/// `table` lays out the rows of Format::kConsole. Without one, that format has only the words.
std::unique_ptr<Writer> writer_for(Format format, bool aggregates_only, std::optional<Table> table);

}  // namespace spatter
