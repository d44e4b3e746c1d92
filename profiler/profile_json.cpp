#include "profiler/profile_json.hpp"

#include <nlohmann/json.hpp>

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

Json json_of(const Place& place) {
  Json json = {{"kernel", place.kernel},
               {"instruction", place.instruction},
               {"ptx_line", place.ptx_line},
               {"source", nullptr}};
  if (place.source_line != 0)
    json["source"] = {{"file", place.source_file}, {"line", place.source_line}};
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
          {"thread_instructions", launch.work.thread_instructions}};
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
  for (const AccessProfile& access : profile.accesses) {
    Json json = json_of(access.place);
    json["kind"] = name_of(access.access);
    for (const std::size_t buffer : access.buffers)
      json["buffers"].push_back(profile.buffers[buffer].name);
    json["requests"] = access.requests;
    json["sectors"] = access.sectors;
    json["ideal_sectors"] = access.ideal_sectors;
    json["sectors_per_request"] =
        static_cast<double>(access.sectors) / static_cast<double>(access.requests);
    list.push_back(std::move(json));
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

}  // namespace

void write_json(std::ostream& out, const Profile& profile, std::string_view input,
                std::string_view version) {
  Json json = {{"format", "spatter_profile"},
               {"format_version", kFormatVersion},
               {"program_version", version},
               {"input", input}};
  add_score(json, profile.score);
  json["faar_bytes"] = profile.faar_bytes;
  json["visits"] = profile.visits;
  json["window"] = window_of(profile);
  json["assumptions"] = json_of(profile.assumptions);
  json["warnings"] = profile.warnings;
  json["settings"] = {{"region_bytes", kRegionBytes},
                      {"frequent_visits", profile.settings.frequent_visits},
                      {"set_aside_bytes", profile.settings.set_aside_bytes},
                      {"assume_zero", profile.settings.assume_zero}};
  json["launches"] = json_of(profile.launches);
  json["buffers"] = json_of(profile.buffers);
  json["accesses"] = accesses_of(profile);
  json["graph"] = graph_of(profile);
  out << json.dump(1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace spatter::profiler
