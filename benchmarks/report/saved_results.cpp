#include "benchmarks/report/saved_results.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "benchmarks/measure/label.hpp"
#include "patterns/text.hpp"
#include "platform/atomic_file.hpp"

namespace spatter {
namespace {

// A run may have taken hours, so what cannot go where it was asked for goes somewhere.
std::optional<std::filesystem::path> save(const std::string& path, const std::string& text,
                                          bool is_whole) {
  const auto write = [&](std::ostream& out) { out << text; };
  try {
    return write_outcome(path, is_whole, write);
  } catch (const std::runtime_error& error) {
    std::string rescue;
    try {
      const auto spare =
          std::filesystem::temp_directory_path() / fmt::format("spatter_bench-{}.out", getpid());
      if (!std::filesystem::exists(std::filesystem::symlink_status(spare))) {
        write_atomically(spare, write);
        rescue = "; the results are in " + spare.string();
      }
    } catch (const std::runtime_error&) {
      // The first error is the one to report.
    }
    throw std::runtime_error(error.what() + rescue);
  }
}

// FILE.previous is there because a run left FILE unfinished. If the user has put a whole result in
// its place since, that is the one to keep.
void drop_outdated_previous(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::exists(previous_of(path), ignored)) return;
  const auto result = nlohmann::json::parse(std::ifstream(path), nullptr, false);
  const auto has_failed = [](const auto& c) { return c.value("status", "") == "failed"; };
  try {
    if (result.at("context").at("interrupted") == false &&
        std::ranges::none_of(result.at("not_measured"), has_failed))
      std::filesystem::remove(previous_of(path));
  } catch (const nlohmann::json::exception&) {
    // It is in another format, which does not say whether it is whole.
  }
}

}  // namespace

SavedResults::SavedResults(const RunFacts& facts, RunOutcome start, std::string table,
                           Console& console)
    : facts_(facts),
      console_(console),
      outcome_(std::move(start)),
      table_(std::move(table)),
      has_rows_(outcome_.measured() > 0),
      grows_(!facts.flags.out.empty() && !is_stream(facts.flags.out)),
      before_exit_([this] { on_forced_exit(); }) {
  const std::scoped_lock lock(mutex_);
  take_news();
  if (grows_) drop_outdated_previous(facts.flags.out);
}

// Copies what the context says of the run so far. Returns whether any of it changed.
bool SavedResults::take_news() {
  bool has_news = false;
  const auto set = [&](std::string& value, const std::string& now) {
    has_news = std::exchange(value, now) != now || has_news;
  };
  for (const OpenDevice& open : facts_.devices.open)
    set(outcome_.energy_sources[open.name], open.energy->name());
  for (const auto& [backend, least] : facts_.runner.huge_fractions()) {
    const std::string now = least == 0 ? "base" : least >= kEnoughHugePages ? "huge" : "mixed";
    std::string& pages = outcome_.pages_granted[backend];
    set(pages, outcome_.resumed > 0 && !pages.empty() && pages != now ? "mixed" : now);
  }
  for (; warnings_taken_ < console_.warnings().size(); ++warnings_taken_) {
    outcome_.warnings.push_back(console_.warnings()[warnings_taken_]);
    has_news = true;
  }
  return has_news;
}

void SavedResults::add(const Group& group, const std::string& lines) {
  const std::scoped_lock lock(mutex_);
  for (const CaseReport* report : group) {
    outcome_.cases[report->c - facts_.cases.data()] = *report;
    has_rows_ = has_rows_ || !report->missing;
    is_stale_ = is_stale_ || report->missing;
  }
  table_ += lines;
  is_stale_ = take_news() || is_stale_;
  if (!grows_ || !has_rows_) return;
  try {
    keep(group, lines);
  } catch (const std::runtime_error& error) {
    grows_ = false;
    console_.warn(fmt::format("{}; it will be tried again when the run ends", error.what()));
  }
}

// Rows are added in place. Other news takes a new file, while all of those together stay within a
// few times its size: the cost then grows no faster than the run.
void SavedResults::keep(const Group& group, const std::string& lines) {
  constexpr std::size_t kAlwaysAffordable = 16 << 20;
  const LibraryFlags& flags = facts_.flags;
  const bool aggregates_only = flags.files_aggregates_only();
  const bool is_json = flags.out_format == Format::kJson;
  const bool is_csv = flags.out_format == Format::kCsv;
  const bool rewrites =
      !file_ || (is_json && is_stale_ && bytes_rewritten_ < kAlwaysAffordable + 4 * file_->size());
  if (!rewrites) {
    return file_->add(is_json  ? more_json(group, flags, aggregates_only)
                      : is_csv ? more_csv(group, flags, aggregates_only)
                               : lines);
  }
  file_.emplace(flags.out,
                is_json  ? open_json(outcome_, facts_, aggregates_only)
                : is_csv ? result_csv(outcome_, flags, aggregates_only)
                         : table_,
                is_json ? std::string(kJsonEnding) : "");
  bytes_rewritten_ += file_->size();
  is_stale_ = false;
}

void SavedResults::write_last() {
  if (std::exchange(is_finished_, true)) return;
  const LibraryFlags& flags = facts_.flags;
  const auto text_in = [&](Format format, bool aggregates_only) {
    if (format == Format::kConsole) return table_;
    return format == Format::kJson ? result_json(outcome_, facts_, aggregates_only)
                                   : result_csv(outcome_, flags, aggregates_only);
  };
  const auto print = [&] {
    if (flags.format != Format::kConsole)
      Console(true).print(text_in(flags.format, flags.shows_aggregates_only()));
  };
  file_.reset();
  std::optional<std::filesystem::path> previous;
  try {  // the file first, since standard output may stall
    if (!flags.out.empty() && (has_rows_ || !outcome_.signal))
      previous = save(flags.out, text_in(flags.out_format, flags.files_aggregates_only()),
                      !outcome_.signal && outcome_.failed() == 0);
  } catch (const std::runtime_error&) {
    print();
    throw;
  }
  if (previous)
    Console(true).note("the earlier result is kept as " + printable(previous->string()));
  print();
}

void SavedResults::finish(std::optional<int> signal, const std::string& last_lines) {
  const std::scoped_lock lock(mutex_);
  take_news();
  outcome_.signal = signal;
  table_ += last_lines;
  write_last();
}

void SavedResults::on_forced_exit() {
  const std::scoped_lock lock(mutex_);
  if (is_finished_) return;
  outcome_.signal = pending_signal();
  std::string said = tally_of(outcome_, facts_.flags);
  try {
    write_last();
  } catch (const std::exception& error) {
    said = error.what();
  }
  Console own(true);
  own.show_status("");  // in place of the progress line
  own.note(said);
}

}  // namespace spatter
