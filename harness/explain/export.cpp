#include "harness/explain/export.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "harness/explain/subject.hpp"
#include "patterns/npy.hpp"
#include "platform/atomic_file.hpp"
#include "text/input_error.hpp"

namespace spatter::explain {
namespace {

// Calls `use(c, accesses, change, reordered)`. Cases that differ only in how they run come once.
template <class Use>
void for_each_reordering(const std::vector<Case>& cases, const Use& use) {
  std::set<std::string> seen;
  for (const Case& c : cases) {
    if (is_chain(c)) continue;
    const Accesses accesses(c, c.pattern());
    if (!seen.insert(fmt::format("{} {} {} {}", c.kernel->name, c.user ? c.user->name : "",
                                 digest_of(accesses.pattern), accesses.rows.count()))
             .second)
      continue;
    use(c, accesses, "sort", accesses.sorted());
    if (can_renumber(accesses.pattern)) use(c, accesses, "renumber", accesses.renumbered());
  }
}

}  // namespace

std::vector<Case> with_reorderings(const std::vector<Case>& cases) {
  std::vector<Case> all;
  std::ranges::copy_if(cases, std::back_inserter(all), is_chain);
  for_each_reordering(cases, [&](const Case& c, const Accesses& /*accesses*/,
                                 const std::string& change, const Reordered& reordered) {
    if (change == "sort") all.push_back(c);
    all.emplace_back(c).change =
        std::make_shared<const Change>(Change{change, {}, reordered.pattern});
  });
  return all;
}

std::vector<std::filesystem::path> export_permutations(const std::filesystem::path& folder,
                                                       const std::vector<Case>& cases) {
  std::map<std::filesystem::path, std::vector<Index>> files;
  for_each_reordering(cases, [&](const Case& c, const Accesses& accesses, const std::string& change,
                                 Reordered reordered) {
    const auto add = [&](std::string_view what, const std::vector<Index>& permutation) {
      const std::string name =
          fmt::format("{}.{}.{}.npy",
                      c.user ? std::string_view(c.user->name) : c.benchmark->pattern, change, what);
      if (files.try_emplace(folder / name, permutation).first->second == permutation) return;
      throw InputError(fmt::format(
          "--export-permutations: two of the patterns would both be written to {}; select one",
          name));
    };
    if (change == "sort" || accesses.is_mesh) {
      if (reordered.rows.empty()) {
        reordered.rows.resize(accesses.rows.count());
        std::iota(reordered.rows.begin(), reordered.rows.end(), 0);
      }
      if (accesses.rows.length() == 0) {
        for (Index& row : reordered.rows) row = accesses.row_numbers.values()[row];
      }
      add("rows", reordered.rows);
    }
    if (change == "sort") return;
    if (reordered.source.empty() || reordered.target.empty() ||
        reordered.source == reordered.target)
      return add("elements", reordered.source.empty() ? reordered.target : reordered.source);
    add("source", reordered.source);
    add("target", reordered.target);
  });
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw InputError(fmt::format("--export-permutations: cannot make the folder {}: {}",
                                 folder.string(), error.message()));
  }
  std::vector<std::filesystem::path> written;
  for (const auto& file : files) {
    write_atomically(file.first, [&](std::ostream& out) { write_npy(out, file.second); });
    written.push_back(file.first);
  }
  return written;
}

}  // namespace spatter::explain
