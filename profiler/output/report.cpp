#include "profiler/output/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "profiler/counts/places.hpp"
#include "profiler/source/kernel_names.hpp"
#include "text/columns.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

constexpr std::size_t kMostBuffersShown = 30;
constexpr std::size_t kMostBuffersOfAnAccess = 3;

std::string size_text(const ptx::Dim3& size) {
  return fmt::format("{},{},{}", size.x, size.y, size.z);
}

std::string frequency_text(const Score& score) {
  const auto frequency = score.frequency_score();
  return frequency ? fmt::format("{:.2f}", *frequency) : "-";
}

Cells kernel_row(const std::string& name, std::uint64_t launches, const Metrics& metrics,
                 const Score& score, bool has_atomics) {
  Cells row;
  for (const std::uint64_t count :
       {launches, metrics.global.all.requests, metrics.global.all.actual, metrics.global.all.ideal,
        metrics.shared.all.actual, metrics.shared.all.excess()}) {
    row.push_back(std::to_string(count));
  }
  row.push_back(has_atomics ? std::to_string(metrics.atomic_rounds()) : "");
  row.push_back(frequency_text(score));
  row.emplace_back(score.class_name().value_or("-"));
  row.push_back(printable(name));
  return row;
}

std::string overview(const Profile& profile) {
  if (profile.launches.size() == 1) {
    const LaunchProfile& launch = profile.launches[0];
    return fmt::format("{}, grid {}, block {}: {} thread instructions\n",
                       printable(label_of(launch.symbol)), size_text(launch.grid),
                       size_text(launch.block), launch.work.thread_instructions);
  }
  const bool has_atomics = profile.metrics.atomic_rounds() > 0;
  std::vector<Cells> rows = {{"launches", "requests", "sectors", "ideal", "wavefronts", "conflicts",
                              has_atomics ? "atomic rounds" : "", "score", "class", "kernel"}};
  std::uint64_t launches = 0;
  for (const KernelProfile& kernel : profile.kernels) {
    rows.push_back(kernel_row(label_of(kernel.symbol), kernel.launches, kernel.metrics,
                              kernel.score, has_atomics));
    launches += kernel.launches;
  }
  rows.push_back(kernel_row("(all)", launches, profile.metrics, profile.score, has_atomics));
  return "Kernels\n" + aligned(rows, ">>>>>>>><<");
}

Cells score_row(const std::string& name, const std::string& faar, const Score& score,
                const std::string& written) {
  return {printable(name),
          faar,
          std::to_string(score.faar_regions),
          std::to_string(score.total_regions),
          frequency_text(score),
          std::string(score.class_name().value_or("-")),
          written};
}

std::string score_table(const Profile& profile) {
  std::vector<Cells> rows = {
      {"buffer", "FAAR, bytes", "in FAAR", "read", "score", "class", "written"}};
  std::uint64_t written = 0;
  for (const BufferProfile& buffer : profile.buffers) {
    const std::string faar =
        buffer.faar.size() == 0 ? "-" : fmt::format("[{}, {})", buffer.faar.begin, buffer.faar.end);
    if (rows.size() <= kMostBuffersShown)
      rows.push_back(
          score_row(buffer.name, faar, buffer.score, std::to_string(buffer.written_regions)));
    written += buffer.written_regions;
  }
  if (profile.buffers.size() > kMostBuffersShown)
    rows.push_back({fmt::format("({} more)", profile.buffers.size() - kMostBuffersShown)});
  rows.push_back(score_row("(all)", std::to_string(profile.faar_bytes), profile.score,
                           std::to_string(written)));
  return "\nRegions of 32 bytes\n" + aligned(rows, "<<>>><>");
}

// A table of accesses. The copies that unrolling makes of one become one row, with their number.
class AccessTable {
 public:
  void add(const Place& place, const std::string& memory, const Cost& cost,
           const std::string& verdict, unsigned bytes = 0) {
    const std::string key = fmt::format("{}:{} {}:{} {} {} {} {}", place.source.file,
                                        place.source.line, place.library.file, place.library.line,
                                        place.instruction, memory, verdict, bytes);
    const auto [known, is_new] = places_.try_emplace(key, lines_.size());
    if (is_new || place.source.line == 0) {
      lines_.push_back({place, memory, cost, verdict, bytes, 0});
    } else {
      lines_[known->second].cost += cost;
      ++lines_[known->second].copies;
    }
  }

  std::string text(const std::string& memory_heading, const std::string& unit) const {
    std::vector<Cells> rows = {{"PTX line", "source", "", "instruction", "", memory_heading,
                                "requests", unit, "ideal", ""}};
    for (const auto& [place, memory, cost, verdict, bytes, copies] : lines_) {
      const auto per_request = [requests = static_cast<double>(cost.requests)](std::uint64_t sum) {
        return fmt::format("{:.1f}", static_cast<double>(sum) / requests);
      };
      if (place.library.line != 0) rows[0][2] = "library";
      if (bytes != 0) rows[0][4] = "bytes";
      if (cost.atomic_rounds != 0) rows[0][9] = "rounds";
      rows.push_back(
          {fmt::format("{}{}", place.ptx_line, copies == 0 ? "" : fmt::format(" +{}", copies)),
           text_of(place.source), place.library.line == 0 ? "" : text_of(place.library),
           place.instruction, bytes == 0 ? "" : std::to_string(bytes), printable(memory),
           std::to_string(cost.requests), per_request(cost.actual), per_request(cost.ideal),
           cost.atomic_rounds == 0 ? "" : per_request(cost.atomic_rounds), verdict});
    }
    return aligned(rows, "<<<<><>>>><");
  }

 private:
  struct Line {
    Place place;
    std::string memory;
    Cost cost;
    std::string verdict;
    unsigned bytes;  // For each lane, where that is shown.
    int copies;
  };

  std::vector<Line> lines_;
  std::map<std::string, std::size_t> places_;
};

std::string buffers_of(const AccessProfile& access, const Profile& profile) {
  std::string names;
  for (std::size_t i = 0; i < access.buffers.size(); ++i) {
    if (i == kMostBuffersOfAnAccess) return fmt::format("{} +{}", names, access.buffers.size() - i);
    names.append(i == 0 ? "" : ",").append(profile.buffers[access.buffers[i]].name);
  }
  return names;
}

std::string verdict_of(const AccessProfile& access) {
  if (!access.sectors.is_contended()) return access.is_uncoalesced ? "uncoalesced" : "";
  return access.is_uncoalesced ? "uncoalesced, contended" : "contended";
}

std::string verdict_of(const SharedAccessProfile& access) {
  if (access.is_unsure) return "unsure";
  if (access.wavefronts.is_contended()) return "contended";
  return access.wavefronts.excess() > 0 ? "bank conflicts" : "";
}

std::string kernel_tables(const KernelProfile& kernel, const Profile& profile) {
  const std::string of =
      profile.kernels.size() == 1 ? "" : " of " + printable(label_of(kernel.symbol));
  std::string text;
  AccessTable global;
  for (const AccessProfile& access : kernel.accesses) {
    global.add(access.place, buffers_of(access, profile), access.sectors, verdict_of(access));
  }
  if (!kernel.accesses.empty())
    text += fmt::format("\nSectors per request{}\n{}", of, global.text("buffer", "sectors"));
  AccessTable shared;
  for (const SharedAccessProfile& access : kernel.shared_accesses) {
    shared.add(access.place, access.array, access.wavefronts, verdict_of(access), access.bytes);
  }
  if (!kernel.shared_accesses.empty()) {
    text += fmt::format("\nShared memory: wavefronts per request{}\n{}", of,
                        shared.text("array", "wavefronts"));
  }
  if (std::ranges::any_of(kernel.shared_accesses, &SharedAccessProfile::is_unsure))
    text += "  ptxas may merge an unsure access with neighbours that are counted apart here.\n";
  for (const auto& [array, padding] : kernel.paddings) {
    text += fmt::format(
        "  Pad {} with {} bytes after each row of {} bytes: its wavefronts fall from {} to {}.\n",
        printable(array), padding.pad_bytes, padding.row_bytes, padding.wavefronts,
        padding.padded_wavefronts);
  }
  return text;
}

std::string window_advice(const Profile& profile) {
  if (!profile.window) return "\nL2 window: none, since no range is read often.\n";
  const Window& window = *profile.window;
  const std::string name = printable(profile.buffers[window.buffer].name);
  const bool is_place = name.find_first_of(":#") != std::string::npos;
  return fmt::format(
      "\nL2 window: {0}[{1}, {2}) holds {3} reloads among the {4} visits.\n"
      "A range that fits the L2 is probably there already, unless more than the L2 holds passes\n"
      "through between its uses. Measure before you keep this.\n"
      "  int kept = 0;  // A card may set less aside than the window holds.\n"
      "  cudaDeviceGetAttribute(&kept, cudaDevAttrMaxPersistingL2CacheSize, device);\n"
      "  if (kept > {5}) kept = {5};\n"
      "  cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, kept);\n"
      "  cudaStreamAttrValue value = {{}};\n"
      "  value.accessPolicyWindow.base_ptr = (char*){6} + {1};\n"
      "  value.accessPolicyWindow.num_bytes = {5};\n"
      "  value.accessPolicyWindow.hitRatio = kept / {5}.0f;\n"
      "  value.accessPolicyWindow.hitProp = cudaAccessPropertyPersisting;\n"
      "  value.accessPolicyWindow.missProp = cudaAccessPropertyStreaming;\n"
      "  cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);\n",
      name, window.range.begin, window.range.end, window.reloads_saved, profile.visits,
      window.range.size(), is_place ? "buffer" : name);
}

}  // namespace

std::string report_of(const Profile& profile) {
  std::string text = overview(profile) + score_table(profile);
  if (!profile.assumptions.empty())
    text += "  These figures rest on values that nobody gave: see the warnings.\n";
  if (std::any_of(profile.kernels.begin(), profile.kernels.end(),
                  [](const KernelProfile& kernel) { return kernel.launches > 1; })) {
    text += "  What a kernel reads again in its next launch counts as frequent.\n";
  }
  if (profile.metrics.global.all.requests == 0) text += "\nNo thread accessed global memory.\n";
  for (const KernelProfile& kernel : profile.kernels) text += kernel_tables(kernel, profile);
  return text + window_advice(profile);
}

std::vector<std::string> cautions_of(const Profile& profile) {
  std::map<std::pair<ptx::Decision, std::string>, std::vector<const Place*>> groups;
  for (const Assumption& assumption : profile.assumptions) {
    groups[{assumption.decision, assumption.depends_on}].push_back(&assumption.place);
  }
  std::vector<std::string> cautions = profile.warnings;
  for (const auto& [key, places] : groups) {
    const Place& first = *places[0];
    cautions.push_back(fmt::format(
        "the {} at PTX line {}{}{} depends on {}; what nobody gave was made up", name_of(key.first),
        first.ptx_line, first.source.line == 0 ? "" : fmt::format(" ({})", text_of(first.source)),
        places.size() == 1 ? "" : fmt::format(", like {} more,", places.size() - 1), key.second));
  }
  return cautions;
}

}  // namespace spatter::profiler
