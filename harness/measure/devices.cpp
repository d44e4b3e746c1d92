#include "harness/measure/devices.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/measure/all_ranks.hpp"
#include "harness/measure/stream_file.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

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

void require_one_meaning(const PerBackend& value, const std::vector<OpenDevice>& devices) {
  std::set<std::string> hardware;
  for (const OpenDevice& open : devices) hardware.insert(open.device().hardware());
  if (!value.bare || hardware.size() <= 1) return;
  throw InputError(fmt::format(
      "{0}: the selected cases run on different hardware, so name the backend, as in {0}={1}:{2}",
      value.flag, devices.back().name, printable(*value.bare)));
}

double watts_in(const std::string& text) {
  const double watts = parse_real(text);
  if (watts < 1e-3 || watts > 1e9) throw InputError(in_quotes(text) + " is not a number of watts");
  return watts;
}

template <class Parse>
std::optional<double> read(const PerBackend& value, std::string_view backend, const Parse& parse) {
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
      throw InputError(fmt::format("{} does not start with a backend, as in {}:{}", in_quotes(item),
                                   backends.front().name, printable(item)));
    if (!value.named.try_emplace(kind->name, item.substr(kind->name.size() + 1)).second) {
      throw InputError(fmt::format("{} is given twice", kind->name));
    }
  }
  return value;
}

OpenDevice& OpenDevices::of(std::string_view backend) {
  return *std::ranges::find(open, backend, &OpenDevice::name);
}

std::optional<std::string> PerBackend::of(std::string_view backend) const {
  return named.contains(backend) ? named.at(backend) : bare;
}

OpenDevices open_devices(std::span<const BackendKind> wanted, const DeviceFlags& flags,
                         Resources& resources) {
  OpenDevices devices;
  for (const BackendKind& kind : wanted) {
    // Beside other backends, a bare --device is not meant for one that has a single device.
    const bool is_meant = kind.can.choose_device || wanted.size() == 1 || !flags.device.bare;
    try {
      OpenDevice opened{kind.name, nullptr};
      on_all_ranks([&] {
        opened.backend =
            open_backend(kind, is_meant ? flags.device.of(kind.name).value_or("") : "", resources);
      });
      devices.open.push_back(std::move(opened));
    } catch (const Failure& failure) {
      devices.missing[kind.name] = failure.what();
    } catch (const Skip& skip) {
      devices.missing[kind.name] = skip.what();
    }
  }
  std::vector<std::optional<double>> tdps;
  on_all_ranks([&] {
    for (const PerBackend* value : {&flags.device, &flags.stream, &flags.tdp})
      require_one_meaning(*value, devices.open);
    for (OpenDevice& open : devices.open) {
      open.given_stream = read(flags.stream, open.name, [&](const std::string& text) {
        return read_stream(text, devices.warnings);
      });
      tdps.push_back(read(flags.tdp, open.name, watts_in));
    }
  });
  for (std::size_t i = 0; i < devices.open.size(); ++i) {
    OpenDevice& open = devices.open[i];
    open.energy.emplace(flags.energy, tdps[i], open.device());
    try {
      if (open.device().has_nvml) open.card.emplace(open.device().pci_bus_id);
    } catch (const std::runtime_error&) {
      // Without NVML, throttling goes unseen.
    }
  }
  return devices;
}

}  // namespace spatter
