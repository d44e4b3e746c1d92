#include "benchmarks/measure/station.hpp"

#include <fmt/format.h>

#include <set>

#include "benchmarks/measure/agreement.hpp"
#include "benchmarks/measure/stream_file.hpp"
#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

std::unique_ptr<Backend> open_backend(const BackendKind& kind, std::string_view device,
                                      Resources& resources) {
  const std::vector<Device> devices = kind.devices(resources.host);
  const std::size_t number = at_place(fmt::format("--device, for {}", kind.name), [&] {
    return choose_device(devices, device, resources.host.rank_on_node);
  });
  return kind.open(resources, number);
}

void require_one_meaning(const PerBackend& value, const std::vector<Station>& stations) {
  std::set<std::string> hardware;
  for (const Station& station : stations) hardware.insert(station.device().hardware());
  if (!value.bare || hardware.size() <= 1) return;
  throw InputError(fmt::format(
      "{0}: the selected cases run on different hardware, so name the backend, as in {0}={1}:{2}",
      value.flag, stations.back().name, printable(*value.bare)));
}

double watts_in(const std::string& text) {
  const double watts = parse_real(text);
  if (watts < 1e-3 || watts > 1e9) throw InputError(in_quotes(text) + " is not a number of watts");
  return watts;
}

std::optional<double> read(const PerBackend& value, std::string_view backend,
                           double (*parse)(const std::string&)) {
  const auto text = value.of(backend);
  return text ? std::optional(at_place(value.flag, [&] { return parse(*text); })) : std::nullopt;
}

}  // namespace

PerBackend PerBackend::parse(std::string flag, const std::string& text,
                             std::span<const BackendKind> backends) {
  const auto backend_of = [&](std::string_view item) {
    return std::ranges::find_if(backends, [&](const BackendKind& kind) {
      return lower_case(item).starts_with(lower_case(kind.name) + ':');
    });
  };
  PerBackend value{std::move(flag)};
  if (text.empty()) throw InputError("the value is empty");
  if (backend_of(text) == backends.end()) {
    value.bare = text;
    return value;
  }
  for (const std::string_view item : split(text, ',')) {
    const auto kind = backend_of(item);
    if (kind == backends.end())
      throw InputError(in_quotes(item) + " does not start with OpenMP:, OpenCL: or CUDA:");
    if (!value.named.try_emplace(kind->name, item.substr(kind->name.size() + 1)).second) {
      throw InputError(fmt::format("{} is given twice", kind->name));
    }
  }
  return value;
}

std::optional<std::string> PerBackend::of(std::string_view backend) const {
  return named.contains(backend) ? named.at(backend) : bare;
}

Stations open_stations(std::span<const BackendKind> wanted, const StationFlags& flags,
                       Resources& resources, const Ranks& ranks) {
  Stations stations;
  for (const BackendKind& kind : wanted) {
    // OpenMP has one device, so beside other backends a bare --device is not meant for it.
    const bool is_meant = !kind.has_threads || wanted.size() == 1 || !flags.device.bare;
    try {
      Station station{kind.name, nullptr};
      together(ranks, [&] {
        station.backend =
            open_backend(kind, is_meant ? flags.device.of(kind.name).value_or("") : "", resources);
      });
      stations.open.push_back(std::move(station));
    } catch (const Failure& failure) {
      stations.missing[kind.name] = failure.what();
    } catch (const Skip& skip) {
      stations.missing[kind.name] = skip.what();
    }
  }
  std::vector<std::optional<double>> tdps;
  together(ranks, [&] {
    for (const PerBackend* value : {&flags.device, &flags.stream, &flags.tdp})
      require_one_meaning(*value, stations.open);
    for (Station& station : stations.open) {
      station.given_stream = read(flags.stream, station.name, read_stream_baseline);
      tdps.push_back(read(flags.tdp, station.name, watts_in));
    }
  });
  for (std::size_t i = 0; i < stations.open.size(); ++i) {
    Station& station = stations.open[i];
    station.energy.emplace(flags.energy, tdps[i], station.device(), ranks);
    try {
      if (!station.device().pci_bus_id.empty()) station.card.emplace(station.device().pci_bus_id);
    } catch (const std::runtime_error&) {
      // Without NVML, throttling goes unseen.
    }
  }
  return stations;
}

}  // namespace spatter
