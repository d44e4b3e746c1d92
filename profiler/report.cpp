#include "profiler/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "patterns/input_error.hpp"
#include "patterns/text.hpp"
#include "profiler/kernel_names.hpp"
#include "profiler/signature.hpp"

namespace spatter::profiler {
namespace {

using Row = std::vector<std::string>;

// `alignment` has a '<' or a '>' for each column.
std::string table(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text.append("  ").append(alignment[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string text_of(const ptx::Dim3& size) {
  return fmt::format("{},{},{}", size.x, size.y, size.z);
}

std::string source_of(const Place& place) {
  if (place.source_line == 0) return "-";
  return fmt::format("{}:{}",
                     printable(std::filesystem::path(place.source_file).filename().string()),
                     place.source_line);
}

Row score_row(const std::string& name, const std::string& faar, const Score& score,
              const std::string& written) {
  const auto frequency = score.frequency_score();
  return {printable(name),
          faar,
          std::to_string(score.faar_regions),
          std::to_string(score.total_regions),
          frequency ? fmt::format("{:.2f}", *frequency) : "-",
          std::string(score.class_name().value_or("-")),
          written};
}

std::string score_table(const Profile& profile) {
  std::vector<Row> rows = {
      {"buffer", "FAAR, bytes", "in FAAR", "read", "score", "class", "written"}};
  std::uint64_t written = 0;
  for (const BufferProfile& buffer : profile.buffers) {
    const std::string faar =
        buffer.faar.size() == 0 ? "-" : fmt::format("[{}, {})", buffer.faar.begin, buffer.faar.end);
    rows.push_back(
        score_row(buffer.name, faar, buffer.score, std::to_string(buffer.written_regions)));
    written += buffer.written_regions;
  }
  rows.push_back(score_row("(all)", std::to_string(profile.faar_bytes), profile.score,
                           std::to_string(written)));
  return "\nRegions of 32 bytes\n" + table(rows, "<<>>><>");
}

// A request that is only out of step with the sectors takes one more than the ideal.
bool is_uncoalesced(const AccessProfile& access) {
  return access.sectors >= 2 * access.ideal_sectors &&
         access.sectors > access.ideal_sectors + access.requests;
}

// The copies that unrolling makes of an access become one, with their number.
std::vector<std::pair<AccessProfile, int>> merge_copies(
    const std::vector<AccessProfile>& accesses) {
  std::vector<std::pair<AccessProfile, int>> merged;
  std::map<std::string, std::size_t> places;
  for (const AccessProfile& access : accesses) {
    const Place& place = access.place;
    const std::string key =
        fmt::format("{} {} {} {} {} {}", place.kernel, place.source_file, place.source_line,
                    place.instruction, fmt::join(access.buffers, ","), is_uncoalesced(access));
    const auto [known, is_new] = places.try_emplace(key, merged.size());
    if (is_new || place.source_line == 0) {
      merged.emplace_back(access, 0);
      continue;
    }
    auto& [sum, copies] = merged[known->second];
    sum.requests += access.requests;
    sum.sectors += access.sectors;
    sum.ideal_sectors += access.ideal_sectors;
    ++copies;
  }
  return merged;
}

std::string access_table(const Profile& profile) {
  if (profile.accesses.empty()) return "\nNo thread accessed global memory.\n";
  std::vector<Row> rows = {
      {"PTX line", "source", "instruction", "buffer", "requests", "sectors", "ideal"}};
  for (const auto& [access, copies] : merge_copies(profile.accesses)) {
    const auto per_request = [requests =
                                  static_cast<double>(access.requests)](std::uint64_t sectors) {
      return fmt::format("{:.1f}", static_cast<double>(sectors) / requests);
    };
    std::string buffers;
    for (const std::size_t buffer : access.buffers) {
      buffers.append(buffers.empty() ? "" : ",").append(printable(profile.buffers[buffer].name));
    }
    rows.push_back(
        {fmt::format("{}{}", access.place.ptx_line, copies == 0 ? "" : fmt::format(" +{}", copies)),
         source_of(access.place), access.place.instruction, buffers,
         std::to_string(access.requests), per_request(access.sectors),
         per_request(access.ideal_sectors), is_uncoalesced(access) ? "uncoalesced" : ""});
  }
  return "\nSectors per request\n" + table(rows, "<<<<>>><");
}

std::string window_advice(const Profile& profile) {
  if (!profile.window) return "\nL2 window: none, since no range is read often.\n";
  const Window& window = *profile.window;
  return fmt::format(
      "\nL2 window: {0}[{1}, {2}) holds {3} reloads among the {4} visits. Measure before you keep "
      "it.\n"
      "  cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, {5});\n"
      "  cudaStreamAttrValue value = {{}};\n"
      "  value.accessPolicyWindow.base_ptr = (char*){0} + {1};\n"
      "  value.accessPolicyWindow.num_bytes = {5};\n"
      "  value.accessPolicyWindow.hitRatio = 1.0f;\n"
      "  value.accessPolicyWindow.hitProp = cudaAccessPropertyPersisting;\n"
      "  value.accessPolicyWindow.missProp = cudaAccessPropertyStreaming;\n"
      "  cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);\n",
      printable(profile.buffers[window.buffer].name), window.range.begin, window.range.end,
      window.reloads_saved, profile.visits, window.range.size());
}

std::string parameter_table(const ptx::Program& program) {
  const auto kind = [](const ptx::Field& field) {
    return std::string(field.is_pointer ? "pointer" : ptx::name_of(field.type));
  };
  std::vector<Row> rows;
  std::size_t position = 0;
  for (const ParameterInfo& parameter : signature_of(program)) {
    const std::uint64_t bytes = program.parameters[position].declaration->bytes;
    rows.push_back(
        {std::to_string(position),
         parameter.is_struct ? fmt::format("{} bytes", bytes) : kind(parameter.fields[0]),
         printable(parameter.cxx_type)});
    for (const ptx::Field& field : parameter.fields) {
      if (parameter.is_struct)
        rows.push_back({fmt::format("{}+{}", position, field.offset), kind(field)});
    }
    ++position;
  }
  for (const auto& [slot, variable] : program.variables) {
    if (!variable->initial.empty()) continue;
    rows.push_back({printable(demangled(variable->name)),
                    variable->is_aggregate ? fmt::format("{} bytes", variable->bytes)
                                           : std::string(ptx::name_of(variable->type)),
                    variable->space == ptx::Space::kConstant ? "__constant__" : "__device__"});
  }
  return table(rows, "<<<");
}

}  // namespace

std::string report_of(const Profile& profile) {
  std::string text;
  for (const LaunchProfile& launch : profile.launches) {
    text +=
        fmt::format("{}, grid {}, block {}: {} thread instructions\n", printable(launch.kernel),
                    text_of(launch.grid), text_of(launch.block), launch.work.thread_instructions);
  }
  text += score_table(profile);
  if (!profile.assumptions.empty())
    text += "  These figures rest on values that nobody gave: see the warnings.\n";
  return text + access_table(profile) + window_advice(profile);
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
        first.ptx_line, first.source_line == 0 ? "" : fmt::format(" ({})", source_of(first)),
        places.size() == 1 ? "" : fmt::format(", like {} more,", places.size() - 1), key.second));
  }
  return cautions;
}

std::string listing_of(const std::vector<ptx::Module>& modules, std::string_view part) {
  const std::vector<Kernel> kernels = kernels_of(modules);
  std::string text;
  for (const auto& [module, function] : kernels) {
    const std::string name = demangled(function->name);
    if (name.find(part) == std::string::npos && function->name != part) continue;
    text.append(printable(name)).append("\n");
    try {
      text += parameter_table(ptx::compile(*module, *function));
    } catch (const InputError& error) {
      text += fmt::format("  cannot be run: {}\n", error.what());
    }
  }
  if (text.empty()) find_kernel(kernels, part);  // Says what there is.
  return text;
}

}  // namespace spatter::profiler
