#include "patterns/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "patterns/deck_json.hpp"
#include "patterns/foreign_formats.hpp"
#include "patterns/index_files.hpp"
#include "patterns/matrix_market.hpp"
#include "patterns/npy.hpp"
#include "patterns/scipy_npz.hpp"
#include "patterns/text_indices.hpp"

namespace spatter {
namespace {

using Columns = std::vector<std::string>;

// The arrays of an .npz are its columns: the name of one is taken out of `columns`.
std::string choose_list(const Members& members, Columns& columns) {
  refuse_foreign_archive(members);
  if (!std::ranges::all_of(members, [](const auto& name) { return name.ends_with(".npy"); }))
    return only_member(members);
  if (!columns.empty() && std::ranges::count(members, columns[0] + ".npy") > 0) {
    const std::string name = columns[0];
    columns.erase(columns.begin());
    return name + ".npy";
  }
  if (is_scipy_npz(members)) throw InputError("this is a SciPy matrix: give it with --matrix");
  if (members.size() == 1) return members[0];
  Members arrays = members;
  for (std::string& name : arrays) name.resize(name.rfind('.'));
  throw InputError(fmt::format("it holds {} arrays ({}); name one with --column", arrays.size(),
                               quoted_list(arrays)));
}

std::string describe(const std::vector<Entry>& entries) {
  Index count = 0;
  Index lowest = INT64_MAX;
  Index highest = INT64_MIN;
  for (const Entry& entry : entries) {
    for (const auto& [key, value] : entry.values()) {
      const auto* list = std::get_if<IndexList>(&value);
      if (list == nullptr || list->empty() || !key.starts_with("pattern")) continue;
      count += list->size();
      lowest = std::min(lowest, list->lowest());
      highest = std::max(highest, list->highest());
    }
  }
  return fmt::format("{} {}{}", entries.size(), entries.size() == 1 ? "entry" : "entries",
                     count == 0 ? "" : ", listing " + describe_range(count, lowest, highest));
}

Entry entry_of_table(IndexTable table, const Selection& selection, Reading& reading) {
  const Index dropped = drop_fills(table, selection.fills);
  Entry entry = entry_of_list(std::move(table.indices));
  std::vector<std::string> facts;
  if (table.rows > 0) facts.push_back(fmt::format("a table of {} x {}", table.rows, table.columns));
  if (!selection.columns.empty()) {
    facts.push_back("column " + printable(fmt::format("{}", fmt::join(selection.columns, ","))));
  } else if (!table.heading.empty()) {
    facts.push_back("under the heading " + in_quotes(table.heading));
  }
  if (table.stored_bytes > 0) facts.push_back(fmt::format("{}-bit", 8 * table.stored_bytes));
  if (!selection.fills.empty()) facts.push_back(fmt::format("{} dropped as padding", dropped));
  const auto& list = std::get<IndexList>(entry.at("pattern"));
  reading = {describe_range(list.size(), list.lowest(), list.highest()),
             std::move(table.warnings),
             table.stored_bytes,
             table.row_length,
             table.row_starts,
             table.row_numbers};
  if (!facts.empty()) reading.summary += fmt::format(" ({})", fmt::join(facts, ", "));
  return entry;
}

std::vector<Entry> read_entries(InputFile& file, const Columns& columns, const Selection& selection,
                                Reading& reading) {
  const auto list = [&](IndexTable table) {
    return std::vector{entry_of_table(std::move(table), selection, reading)};
  };
  const std::string extension = file.extension();
  if (raw_index_bytes(extension) > 0) {
    if (!columns.empty()) throw InputError("--column is for tables, and a raw list is none");
    return list(read_raw_indices(file));
  }
  if (extension == ".npy" || is_npy(file.peek())) return list(read_npy_indices(file, columns));
  refuse_foreign_file(file);
  file.start_text();
  if (is_matrix_market(file))
    throw InputError("this is a Matrix Market file: give it with --matrix");
  const std::string_view start = trimmed(file.peek(InputFile::kWindow));
  if (extension != ".json" && !start.starts_with('[') && !start.starts_with('{'))
    return list(read_text_indices(file, columns));

  if (!columns.empty()) throw InputError("--column is for tables, not for JSON");
  JsonDeck deck = read_json_deck(file);
  if (auto* indices = std::get_if<std::vector<Index>>(&deck)) return list({std::move(*indices)});
  if (!selection.fills.empty()) throw InputError("--fill is for bare lists, not for a deck");
  auto& entries = std::get<std::vector<Entry>>(deck);
  reading = {describe(entries)};
  return std::move(entries);
}

}  // namespace

Entry entry_of_list(std::vector<Index> indices) {
  if (indices.empty()) throw InputError("it holds no indices");
  Entry entry;
  entry.set("pattern", IndexList(std::move(indices)));
  entry.set("count", "1");
  return entry;
}

std::vector<Entry> read_deck(const std::filesystem::path& path, const Selection& selection,
                             Reading* reading) {
  Reading unwanted;
  Reading& found = reading != nullptr ? *reading : unwanted;
  Columns columns = selection.columns;
  std::vector<Entry> entries = read_file(
      path, [&](InputFile& file) { return read_entries(file, columns, selection, found); },
      [&](const Members& members) { return choose_list(members, columns); });
  name_the_file(found, path.string());
  return entries;
}

}  // namespace spatter
