#include "patterns/read/deck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "patterns/npy.hpp"
#include "patterns/npz.hpp"
#include "patterns/read/deck_json.hpp"
#include "patterns/read/entry_pattern.hpp"
#include "patterns/read/foreign_formats.hpp"
#include "patterns/read/index_files.hpp"
#include "patterns/read/matrix_market.hpp"
#include "patterns/read/scipy_npz.hpp"
#include "patterns/read/text_table.hpp"

namespace spatter {
namespace {

using Columns = std::vector<std::string>;

// The arrays of an .npz are its columns: the name of one is taken out of `columns`.
std::string choose_list(const Members& members, Columns& columns) {
  refuse_foreign_archive(members);
  if (std::ranges::count(members, kDeckMember) > 0) return std::string(kDeckMember);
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

// A list is timed as wide as it is stored.
Entry entry_played_once(const std::vector<Index>& indices, int stored_bytes) {
  Entry entry;
  entry.set("count", "1");
  const auto fits = [](Index index) { return index <= INT32_MAX; };
  if (stored_bytes > 0 && stored_bytes <= 4 && std::ranges::all_of(indices, fits))
    entry.set("index", "i32");
  return entry;
}

// Puts each array in the place of its name. They are read in the archive's order, and once.
void take_arrays(InputFile& file, std::vector<Entry>& entries) {
  const std::set<std::string_view> members(file.members().begin(), file.members().end());
  std::map<std::string, std::vector<std::pair<Entry*, std::string_view>>> uses;
  for (Entry& entry : entries) {
    for (const std::string_view key : {"pattern", "pattern-gather", "pattern-scatter", "offsets"}) {
      const auto* name = entry.has(key) ? std::get_if<std::string>(&entry.at(key)) : nullptr;
      if (name == nullptr || !name->ends_with(".npy")) continue;
      if (!members.contains(*name)) {
        throw InputError(
            fmt::format("entry {}: {}: {} names an array, but the file holds none of that name",
                        &entry - entries.data(), key_place(key), in_quotes(*name)));
      }
      uses[*name].emplace_back(&entry, key);
    }
  }
  Index indices = 0;
  for (const std::string& member : file.members()) {
    const auto found = uses.extract(member);
    if (found.empty()) continue;
    file.open_member(member);
    const IndexList list(read_npy_indices(file).indices);
    for (const auto& [entry, key] : found.mapped()) {
      require_room(indices += list.size());
      entry->replace(key, list);
    }
  }
}

// A JSON deck, or else a table.
std::variant<IndexTable, std::vector<Entry>> read_contents(InputFile& file,
                                                           const Selection& selection) {
  const auto refuse_table_flags = [&](std::string_view what, bool has_columns = false) {
    if (selection.has_header)
      throw InputError(fmt::format("--header is for text, not for {}", what));
    if (!has_columns && !selection.columns.empty())
      throw InputError(fmt::format("--column is for tables, not for {}", what));
  };
  const std::string extension = file.extension();
  if (raw_index_bytes(extension) > 0) {
    refuse_table_flags("a raw list");
    return read_raw_indices(file, selection.meaning);
  }
  if (extension == ".npy" || is_npy(file.peek())) {
    refuse_table_flags("an array", true);
    return read_npy_indices(file, selection.columns);
  }
  refuse_foreign_file(file);
  file.start_text();
  if (is_matrix_market(file))
    throw InputError("this is a Matrix Market file: give it with --matrix");
  const std::string_view start = trimmed(file.peek(InputFile::kWindow));
  if (extension != ".json" && !start.starts_with('[') && !start.starts_with('{'))
    return read_text_indices(file, selection);

  refuse_table_flags("JSON");
  JsonDeck deck = read_json_deck(file);
  if (auto* indices = std::get_if<std::vector<Index>>(&deck))
    return IndexTable{std::move(*indices)};
  if (!selection.fills.empty() || selection.meaning != Meaning::kUnsaid)
    throw InputError("--as and --fill are for bare lists, not for a deck");
  take_arrays(file, std::get<std::vector<Entry>>(deck));
  return std::get<std::vector<Entry>>(std::move(deck));
}

// Calls `use(contents, selection)`, where the selection is that of the array which an .npz gave.
template <class Use>
auto with_contents(const std::filesystem::path& path, Selection selection, const Use& use) {
  return read_file(
      path, [&](InputFile& file) { return use(read_contents(file, selection), selection); },
      [&](const Members& members) { return choose_list(members, selection.columns); });
}

Entry entry_of_table(IndexTable table, const Selection& selection, Reading& reading) {
  std::vector<Index> indices = accesses_of(std::move(table), selection, reading);
  if (!reading.is_graph) return entry_of_list(std::move(indices), reading.stored_bytes);
  std::vector<Index> sources(indices.size() / 2);
  std::vector<Index> targets(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    sources[i] = indices[2 * i];
    targets[i] = indices[2 * i + 1];
  }
  Entry entry = entry_played_once(indices, reading.stored_bytes);
  entry.set("kernel", "GSAdd");
  entry.set("pattern-gather", IndexList(std::move(sources)));
  entry.set("pattern-scatter", IndexList(std::move(targets)));
  return entry;
}

}  // namespace

Entry entry_of_list(std::vector<Index> indices, int stored_bytes) {
  Entry entry = entry_played_once(indices, stored_bytes);
  entry.set("pattern", IndexList(std::move(indices)));
  return entry;
}

std::vector<Entry> read_deck(const std::filesystem::path& path, const Selection& selection,
                             Reading* reading) {
  Reading unwanted;
  Reading& found = reading != nullptr ? *reading : unwanted;
  std::vector<Entry> entries =
      with_contents(path, selection, [&](auto contents, const Selection& own) {
        if (auto* table = std::get_if<IndexTable>(&contents))
          return std::vector{entry_of_table(std::move(*table), own, found)};
        found = {describe(std::get<std::vector<Entry>>(contents))};
        return std::get<std::vector<Entry>>(std::move(contents));
      });
  found.summary.insert(0, printable(path.string()) + ": ");
  return entries;
}

IndexList read_offsets(const std::filesystem::path& path) {
  const auto read = [](InputFile& file) {
    auto contents = read_contents(file, {.meaning = Meaning::kList});
    auto* table = std::get_if<IndexTable>(&contents);
    if (table == nullptr || std::min(table->rows, table->columns) > 1)
      throw InputError("offsets are one list, not a table or a deck");
    require_rising(table->indices);
    return IndexList(std::move(table->indices));
  };
  return read_file(path, read, [](const Members& members) {
    for (const char* name : {"offsets.npy", "indptr.npy"}) {
      if (std::ranges::count(members, name) > 0) return std::string(name);
    }
    return only_member(members);
  });
}

Entry read_lists(const std::vector<std::filesystem::path>& paths, Selection selection,
                 Reading& reading) {
  const std::string place =
      printable(paths[0].string() + (paths.size() > 1 ? " and " + paths[1].string() : ""));
  IndexTable both{.rows = std::ssize(paths)};
  for (const std::filesystem::path& path : paths) {
    with_contents(path, selection, [&](auto contents, const Selection& own) {
      const auto* table = std::get_if<IndexTable>(&contents);
      if (table == nullptr) throw InputError("this is a deck, not a list: give it with --deck");
      if (std::min(table->rows, table->columns) > 1 && own.meaning != Meaning::kList)
        throw InputError("it is a table; give --column=N, or --as=list to read it row after row");
      if (&path != paths.data() && std::ssize(table->indices) != both.columns) {
        throw InputError(fmt::format("it has {} indices, but {} has {}", table->indices.size(),
                                     printable(paths[0].string()), both.columns));
      }
      both.columns = std::ssize(table->indices);
      const bool is_text =
          table->stored_bytes == 0 || (&path != paths.data() && both.stored_bytes == 0);
      both.stored_bytes = is_text ? 0 : std::max(both.stored_bytes, table->stored_bytes);
      both.indices.insert(both.indices.end(), table->indices.begin(), table->indices.end());
    });
  }
  selection.columns.clear();
  if (paths.size() > 1) {
    transpose(both);
    selection.is_two_lists = true;
  }
  Entry entry =
      at_place(place, [&] { return entry_of_table(std::move(both), selection, reading); });
  reading.summary.insert(0, place + ": ");
  return entry;
}

}  // namespace spatter
