#include "harness/report/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "harness/measure/all_ranks.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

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
  const auto result = Json::parse(std::ifstream(path), nullptr, false);
  const auto has_failed = [](const auto& c) { return c.value("status", "") == "failed"; };
  try {
    if (result.at("context").at("interrupted") == false &&
        std::ranges::none_of(result.at("not_measured"), has_failed))
      std::filesystem::remove(previous_of(path));
  } catch (const Json::exception&) {
    // It is in another format, which does not say whether it is whole.
  }
}

// mpirun hands its ranks a terminal even when its own output goes to a file.
bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && !Ranks::under_launcher() &&
         std::getenv("NO_COLOR") == nullptr;
}

std::optional<Table> table_for(const RunFacts& facts, const std::optional<TableStyle>& style,
                               bool has_colour) {
  return style ? std::optional<Table>(std::in_place, facts.cases, *style, has_colour)
               : std::nullopt;
}

}  // namespace

Report::Report(const RunFacts& facts, RunResult start, const std::optional<TableStyle>& style,
               Console& console)
    : facts_(facts),
      console_(console),
      run_(std::move(start)),
      latest_(run_.cases.begin()),
      warnings_(run_.context.at("warnings").get<std::set<std::string>>()),
      has_table_(style.has_value()),
      shown_(writer_for(facts.flags.format, facts.flags.shows_aggregates_only(),
                        table_for(facts, style, facts.flags.colour.value_or(wants_colour())))),
      filed_(writer_for(facts.flags.out_format, facts.flags.files_aggregates_only(),
                        table_for(facts, style, false))),
      grows_(world().is_root() && !facts.flags.out.empty() && !is_stream(facts.flags.out)) {
  for (auto result = run_.cases.begin(); result != run_.cases.end(); ++result) place(result);
  refresh_context();
  if (grows_) drop_outdated_previous(facts.flags.out);
  if (world().is_root()) before_exit_.emplace([this] { on_forced_exit(); });
}

void Report::place(std::list<CaseResult>::iterator result) {
  const std::string stem =
      result->c ? result->c->stem() : result->name.substr(0, result->name.find('/'));
  auto& [family, instances] = families_.try_emplace(stem, families_.size(), 0).first->second;
  places_[result->name] = {result, family, instances++};
}

std::size_t Report::count(Status status) const {
  return std::ranges::count(run_.cases, status, &CaseResult::status);
}

// Copies what the context says of the run so far.
void Report::refresh_context() {
  const auto set = [&](Json& value, const std::string& now) {
    is_stale_ = std::exchange(value, now) != now || is_stale_;
  };
  for (std::size_t i = 0; i < facts_.devices.open.size(); ++i) {
    const OpenDevice& open = facts_.devices.open[i];
    Json& device = run_.context["devices"][i];
    set(device["energy_source"], open.energy->name());
    if (!huge_fractions_.contains(open.name)) continue;
    const double least = huge_fractions_.at(open.name);
    set(device["pages_granted"], least == 0                  ? "base"
                                 : least >= kEnoughHugePages ? "huge"
                                                             : "mixed");
  }
  for (; warnings_taken_ < console_.warnings().size(); ++warnings_taken_) {
    const std::string warning = without_folders(console_.warnings()[warnings_taken_]);
    if (warnings_.insert(warning).second) set(run_.context["warnings"].emplace_back(), warning);
  }
}

void Report::say(const std::string& text) {
  std::unique_lock lock(mutex_);
  const std::string filed = filed_->add_words(text);
  if (file_ && !filed.empty()) grow_file(filed);
  lock.unlock();  // standard output may stall
  if (facts_.flags.format == Format::kConsole) console_.print(text);
}

void Report::add(std::vector<CaseResult> group,
                 const std::optional<explain::Explanation>& explanation) {
  std::unique_lock lock(mutex_);
  for (CaseResult& result : group) {
    const auto listed = places_.find(result.name);
    if (listed == places_.end() || !listed->second.result->is(Status::kPending))
      place(run_.cases.insert(std::next(latest_), result));
    const Place& at = places_.at(result.name);
    for (Json& row : result.rows)
      row.update({{"family_index", at.family}, {"per_family_instance_index", at.instance}});
    result.repetitions.clear();
    *(latest_ = at.result) = result;
    (result.is(Status::kMeasured) ? has_rows_ : is_stale_) = true;
    if (!result.huge_fraction) continue;
    double& least = huge_fractions_.try_emplace(result.c->backend, 1).first->second;
    least = std::min(least, *result.huge_fraction);
  }
  if (explanation) run_.explanations.push_back(*explanation);
  is_stale_ = is_stale_ || explanation;
  refresh_context();
  const std::string filed = filed_->add_rows(group);
  if (has_rows_) grow_file(filed);  // first, so that a row that is shown is safe
  lock.unlock();

  const bool is_console = facts_.flags.format == Format::kConsole;
  if (is_console) console_.print(shown_->add_rows(group));
  for (const CaseResult& result : group) {
    if (result.is(Status::kFailed) || (!is_console && !result.is(Status::kMeasured)))
      console_.note(fmt::format("{} {}: {}", result.name, result.status_word(), result.reason));
  }
}

// Rows are added in place. Other news takes a new file, while all of those together stay within a
// few times its size: the cost then grows no faster than the run.
void Report::grow_file(const std::string& text) {
  constexpr std::size_t kAlwaysAffordable = 16 << 20;
  if (!grows_) return;
  try {
    if (file_ && !(is_stale_ && bytes_rewritten_ < kAlwaysAffordable + 4 * file_->size()))
      return file_->add(text);
    const std::string whole = filed_->document(run_);
    const std::string ending(filed_->ending());
    file_.emplace(facts_.flags.out, std::string_view(whole).substr(0, whole.size() - ending.size()),
                  ending);
    bytes_rewritten_ += file_->size();
    is_stale_ = false;
  } catch (const std::runtime_error& error) {
    grows_ = false;
    console_.warn(fmt::format("{}; it will be tried again when the run ends", error.what()));
  }
}

std::string Report::tally() const {
  const std::size_t measured = count(Status::kMeasured), failed = count(Status::kFailed);
  const bool can_resume = signal_ && has_rows_ && has_table_ && facts_.flags.has_resumable_file();
  return fmt::format("{}{} measured, {} skipped, {} failed{}", signal_ ? "interrupted: " : "",
                     measured, run_.cases.size() - measured - failed, failed,
                     can_resume ? "; add --resume to run the rest" : "");
}

void Report::write_last() {
  if (std::exchange(run_.has_ended, true) || !world().is_root()) return;
  const LibraryFlags& flags = facts_.flags;
  run_.context["interrupted"] = signal_.has_value();
  const auto print = [&] {
    if (flags.format != Format::kConsole) Console(true).print(shown_->document(run_));
  };
  file_.reset();
  std::optional<std::filesystem::path> previous;
  try {  // the file first, since standard output may stall
    if (!flags.out.empty() && (has_rows_ || !signal_))
      previous = save(flags.out, filed_->document(run_), !signal_ && count(Status::kFailed) == 0);
  } catch (const std::runtime_error&) {
    print();
    throw;
  }
  if (previous)
    Console(true).note("the earlier result is kept as " + printable(previous->string()));
  print();
}

void Report::finish(std::optional<int> signal) {
  if (!has_rows_ && count(Status::kFailed) == 0 && !signal) {
    throw InputError(fmt::format("no case could be measured; the first was skipped: {}",
                                 run_.cases.front().reason));
  }
  on_all_ranks([&] {
    const std::scoped_lock lock(mutex_);
    signal_ = signal;
    refresh_context();
    if (count(Status::kMeasured) < run_.cases.size()) console_.note(tally());
    write_last();
  });
}

void Report::on_forced_exit() {
  const std::scoped_lock lock(mutex_);
  if (run_.has_ended) return;
  signal_ = pending_signal();
  std::string said = tally();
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
