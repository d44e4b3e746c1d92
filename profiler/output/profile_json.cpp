#include "profiler/output/profile_json.hpp"

#include <nlohmann/json.hpp>

#include "profiler/source/kernel_names.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const ptx::Dim3& size) { return {size.x, size.y, size.z}; }

Json json_of(const ByteRange& range) {
  if (range.size() == 0) return nullptr;
  return {{"begin", range.begin}, {"end", range.end}};
}

void add_score(Json& json, const Score& score) {
  json["total_regions"] = score.total_regions;
  json["faar_regions"] = score.faar_regions;
  json["frequency_score"] = or_null(score.frequency_score());
  json["class"] = or_null(score.class_name());
}

Json json_of(const SourcePlace& place) {
  if (place.line == 0) return nullptr;
  return {{"file", shareable_path(place.file)}, {"line", place.line}};
}

Json json_of(const Place& place) {
  return {{"kernel", place.kernel},
          {"instruction", place.instruction},
          {"ptx_line", place.ptx_line},
          {"source", json_of(place.source)},
          {"library", json_of(place.library)}};
}

// Under the names of NVIDIA's Nsight Compute.
Json json_of(const Metrics& metrics) {
  const auto& [global, shared] = metrics;
  const std::pair<const char*, std::uint64_t> values[] = {
      {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", global.loads.requests},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", global.loads.actual},
      {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", global.stores.requests},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", global.stores.actual},
      {"memory_l2_theoretical_sectors_global", global.all.actual},
      {"memory_l2_theoretical_sectors_global_ideal", global.all.ideal},
      {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", shared.loads.actual},
      {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", shared.stores.actual},
      {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum", shared.loads.excess()},
      {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum", shared.stores.excess()},
      {"memory_l1_wavefronts_shared", shared.all.actual},
      {"memory_l1_wavefronts_shared_ideal", shared.all.ideal}};
  Json json;
  for (const auto& [name, value] : values) json[name] = value;
  return json;
}

void add_sectors(Json& json, const Cost& sectors) {
  json["requests"] = sectors.requests;
  json["sectors"] = sectors.actual;
  json["ideal_sectors"] = sectors.ideal;
}

void add_wavefronts(Json& json, const Cost& wavefronts) {
  json["wavefronts"] = wavefronts.actual;
  json["ideal_wavefronts"] = wavefronts.ideal;
  json["bank_conflicts"] = wavefronts.excess();
}

Json json_of(const KernelProfile& kernel) {
  Json json = {{"kernel", short_name(kernel.symbol)},
               {"label", label_of(kernel.symbol)},
               {"symbol", kernel.symbol},
               {"launched_at", json_of(kernel.launched_at)},
               {"launches", kernel.launches}};
  add_score(json, kernel.score);
  add_sectors(json, kernel.metrics.global.all);
  add_wavefronts(json, kernel.metrics.shared.all);
  json["atomic_rounds"] = kernel.metrics.atomic_rounds();
  json["metrics"] = json_of(kernel.metrics);
  json["paddings"] = Json::array();
  for (const auto& [array, padding] : kernel.paddings) {
    json["paddings"].push_back({{"array", array},
                                {"row_bytes", padding.row_bytes},
                                {"pad_bytes", padding.pad_bytes},
                                {"wavefronts", padding.wavefronts},
                                {"padded_wavefronts", padding.padded_wavefronts}});
  }
  return json;
}

Json json_of(const LaunchProfile& launch) {
  Json arguments = Json::object();
  for (const auto& [key, value] : launch.arguments) arguments[key] = value;
  return {{"kernel", launch.kernel},
          {"symbol", launch.symbol},
          {"target", launch.target},
          {"grid", json_of(launch.grid)},
          {"block", json_of(launch.block)},
          {"shared", launch.shared_bytes},
          {"args", arguments},
          {"warp_instructions", launch.work.warp_instructions},
          {"thread_instructions", launch.work.thread_instructions},
          {"metrics", json_of(launch.metrics)}};
}

Json json_of(const BufferProfile& buffer) {
  Json json = {{"name", buffer.name}};
  add_score(json, buffer.score);
  json["faar"] = json_of(buffer.faar);
  json["read"] = json_of(buffer.read);
  json["visits"] = buffer.visits;
  json["written_regions"] = buffer.written_regions;
  json["touched_regions"] = buffer.touched_regions;
  return json;
}

Json json_of(const Assumption& assumption) {
  Json json = json_of(assumption.place);
  json["decides"] = name_of(assumption.decision);
  json["depends_on"] = assumption.depends_on;
  return json;
}

Json json_of(const RefusedLaunches& refused) {
  return {{"kernel", refused.kernel},
          {"launched_at", json_of(refused.launched_at)},
          {"cause", refused.cause},
          {"launches", refused.count}};
}

// Of an access to either memory.
void add_rounds(Json& json, const Cost& cost) {
  json["atomic_rounds"] = cost.atomic_rounds;
  json["contended"] = cost.is_contended();
}

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(json_of(item));
  return json;
}

Json window_of(const Profile& profile) {
  if (!profile.window) return nullptr;
  return {{"buffer", profile.buffers[profile.window->buffer].name},
          {"offset", profile.window->range.begin},
          {"num_bytes", profile.window->range.size()},
          {"hit_ratio", 1.0},
          {"hit_prop", "persisting"},
          {"miss_prop", "streaming"},
          {"reloads_saved", profile.window->reloads_saved}};
}

Json accesses_of(const Profile& profile) {
  Json list = Json::array();
  for (const KernelProfile& kernel : profile.kernels) {
    for (const AccessProfile& access : kernel.accesses) {
      Json json = json_of(access.place);
      json["kind"] = name_of(access.access);
      for (const std::size_t buffer : access.buffers)
        json["buffers"].push_back(profile.buffers[buffer].name);
      add_sectors(json, access.sectors);
      json["sectors_per_request"] =
          static_cast<double>(access.sectors.actual) / static_cast<double>(access.sectors.requests);
      json["uncoalesced"] = access.is_uncoalesced;
      add_rounds(json, access.sectors);
      list.push_back(std::move(json));
    }
  }
  return list;
}

Json shared_accesses_of(const Profile& profile) {
  Json list = Json::array();
  for (const KernelProfile& kernel : profile.kernels) {
    for (const SharedAccessProfile& access : kernel.shared_accesses) {
      Json json = json_of(access.place);
      json["kind"] = name_of(access.access);
      json["array"] = access.array;
      json["requests"] = access.wavefronts.requests;
      add_wavefronts(json, access.wavefronts);
      add_rounds(json, access.wavefronts);
      json["bytes"] = access.bytes;
      json["unsure"] = access.is_unsure;
      list.push_back(std::move(json));
    }
  }
  return list;
}

// Columns, as plotting libraries take them.
Json graph_of(const Profile& profile) {
  Json graph = {{"order", Json::array()}, {"buffer", Json::array()}, {"offset", Json::array()}};
  for (const GraphPoint& point : profile.graph) {
    graph["order"].push_back(point.order);
    graph["buffer"].push_back(point.buffer);
    graph["offset"].push_back(point.offset);
  }
  return graph;
}

void print(std::ostream& out, const Json& json) {
  out << json.dump(1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace

void write_json(std::ostream& out, const Profile& profile, std::string_view input,
                std::string_view version) {
  Json json = {{"format", "spatter_profile"},
               {"format_version", kFormatVersion},
               {"program_version", version},
               {"input", shareable_path(input)}};
  json["complete"] = profile.is_complete;
  json["refused_launches"] = json_of(profile.refused);
  add_score(json, profile.score);
  json["faar_bytes"] = profile.faar_bytes;
  json["visits"] = profile.visits;
  json["window"] = window_of(profile);
  json["assumptions"] = json_of(profile.assumptions);
  json["warnings"] = Json::array();
  for (const std::string& warning : profile.warnings)
    json["warnings"].push_back(without_folders(warning));
  json["settings"] = {{"region_bytes", kRegionBytes},
                      {"frequent_visits", profile.settings.frequent_visits},
                      {"set_aside_bytes", profile.settings.set_aside_bytes},
                      {"assume_zero", profile.settings.assume_zero}};
  json["metrics"] = json_of(profile.metrics);
  json["kernels"] = json_of(profile.kernels);
  json["launches"] = json_of(profile.launches);
  json["buffers"] = json_of(profile.buffers);
  json["accesses"] = accesses_of(profile);
  json["shared_accesses"] = shared_accesses_of(profile);
  json["graph"] = graph_of(profile);
  print(out, json);
}

void copy_as_incomplete(std::istream& in, std::ostream& out) {
  Json json = Json::parse(in);
  json["complete"] = false;
  print(out, json);
}

}  // namespace spatter::profiler
