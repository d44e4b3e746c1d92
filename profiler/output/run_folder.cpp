#include "profiler/output/run_folder.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iomanip>

#include "profiler/counts/trace.hpp"
#include "profiler/output/profile_json.hpp"
#include "profiler/output/report.hpp"
#include "text/version.hpp"

namespace spatter::profiler {
namespace {

namespace fs = std::filesystem;

// The program may have set a locale that groups digits.
template <class Stream>
Stream open(const fs::path& path, std::ios::openmode mode = std::ios::binary) {
  Stream stream(path, mode);
  stream.imbue(std::locale::classic());
  return stream;
}

// The file appears only once it is whole.
void write(const fs::path& path, const std::function<void(std::ostream&)>& contents) {
  const fs::path draft = path.string() + ".part";
  auto out = open<std::ofstream>(draft);
  contents(out);
  if (!out.flush()) throw std::runtime_error(draft.string() + " cannot be written; set TMPDIR");
  fs::rename(draft, path);
}

std::vector<std::string> read_texts(std::istream& in) {
  std::vector<std::string> texts;
  for (std::string text; in >> std::quoted(text);) texts.push_back(text);
  return texts;
}

template <class Request, class Action>
void for_each_number(Request& r, const Action& action) {
  const auto each = [&](auto&... numbers) { (action(numbers), ...); };
  each(r.settings.frequent_visits, r.settings.set_aside_bytes, r.settings.keeps_trace,
       r.settings.step_budget, r.settings.memory_budget, r.launch_skip, r.launch_count,
       r.follows_profiler_calls, r.stops, r.wants_npz);
}

}  // namespace

RunFolder RunFolder::of_environment() {
  const char* path = std::getenv(kVariable);
  if (path != nullptr && fs::exists(path)) return RunFolder(path);
  std::fputs("This CUDA runtime works only under `spatter_profile run`.\n", stderr);
  std::_Exit(RunFailure::kBadInput);
}

void RunFolder::set_request(const RunRequest& request) const {
  write(path_ / "request", [&](std::ostream& out) {
    for_each_number(request, [&](auto number) { out << number << ' '; });
    out << std::quoted(request.program);
    for (const std::string& kernel : request.kernels) out << ' ' << std::quoted(kernel);
  });
}

RunRequest RunFolder::request() const {
  RunRequest request;
  auto in = open<std::ifstream>(path_ / "request");
  for_each_number(request, [&](auto& number) { in >> number; });
  in >> std::quoted(request.program);
  request.kernels = read_texts(in);
  return request;
}

bool RunFolder::claim() const {
  if (fs::create_directory(path_ / "claim")) return true;
  fs::create_directory(path_ / "second claim");
  return false;
}

bool RunFolder::is_claimed() const { return fs::exists(path_ / "claim"); }

bool RunFolder::was_claimed_twice() const { return fs::exists(path_ / "second claim"); }

void RunFolder::add_failure(const RunFailure& failure) const {
  open<std::ofstream>(path_ / "failures", std::ios::app)
      << failure.code << ' ' << std::quoted(failure.cause) << '\n';
}

std::vector<RunFailure> RunFolder::failures() const {
  std::vector<RunFailure> failures;
  auto in = open<std::ifstream>(path_ / "failures");
  int code = 0;
  for (std::string cause; in >> code >> std::quoted(cause);)
    failures.push_back({static_cast<RunFailure::Code>(code), cause});
  return failures;
}

void RunFolder::save(const Profile& profile, const std::string& program, const Trace* trace,
                     std::uint64_t launches) const {
  write(json(), [&](std::ostream& out) { write_json(out, profile, program, version()); });
  std::vector<std::string> cautions = cautions_of(profile);
  if (std::any_of(profile.buffers.begin(), profile.buffers.end(),
                  [](const BufferProfile& buffer) { return buffer.name.starts_with("alloc#"); })) {
    cautions.emplace_back(
        "buffers are numbered in the order of their allocation; compile with -g to have them named "
        "by their source line");
  }
  if (trace != nullptr && trace->empty()) cautions.emplace_back(Trace::kNoEntries);
  write(path_ / "summary", [&](std::ostream& out) {
    out << launches << ' ' << profile.kernels.empty() << ' ' << std::quoted(report_of(profile));
    for (const std::string& caution : cautions) out << ' ' << std::quoted(caution);
  });
  if (trace == nullptr) return;
  const DeckFormat format = request().wants_npz ? DeckFormat::kNpz : DeckFormat::kJson;
  write(deck(), [&](std::ostream& out) { trace->write_deck(out, format); });
}

void RunFolder::mark_incomplete() const {
  auto in = open<std::ifstream>(json());
  write(json(), [&](std::ostream& out) { copy_as_incomplete(in, out); });
}

std::optional<RunSummary> RunFolder::summary() const {
  RunSummary summary;
  auto in = open<std::ifstream>(path_ / "summary");
  if (!(in >> summary.launches >> summary.is_empty >> std::quoted(summary.report)))
    return std::nullopt;
  summary.cautions = read_texts(in);
  return summary;
}

}  // namespace spatter::profiler
