#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "patterns/npy.hpp"
#include "profiler/counts/profile.hpp"
#include "profiler/ptx/device.hpp"
#include "profiler/source/signature.hpp"

namespace spatter::profiler {

/// Turns the arguments of launches into parameters and buffers. A key is a position ("2"), a byte
/// offset in a struct ("2+8") or a device variable's name. A value is a number ("64", "f32:0.5")
/// or a buffer ("@file", "name", "name@file"); launches share the buffers that have names.
class Arguments {
 public:
  struct BufferInfo {
    ptx::Buffer* buffer = nullptr;
    std::filesystem::path file;
    std::optional<NpyHeader> npy;
  };

  explicit Arguments(ptx::Device& device) : device_(device) {}

  /// A pointer without an argument gets a buffer called `prefix` + "arg2", and a number without
  /// one is unknown. Throws InputError.
  ptx::Segment bind(const ptx::Program& program, const LaunchRequest& request,
                    const std::string& prefix);

  const std::map<std::string, BufferInfo>& buffers() const { return buffers_; }

 private:
  struct Target {
    std::size_t position;
    ptx::Field field;  // Its type has no bytes if the kernel is not seen to load it.
  };
  struct Binding {
    const ptx::Program& program;
    const std::filesystem::path& folder;
    const std::string& prefix;
    std::vector<ParameterInfo> signature;
    ptx::Segment parameters;
  };

  static Target target_of(const Binding& binding, std::string_view key);
  static std::string key_of(const Binding& binding, const Target& target);
  static void put(Binding& binding, const Target& target, std::uint64_t bits, unsigned bytes);
  void give_parameter(Binding& binding, const Target& target, std::string_view value);
  void give_variable(const Binding& binding, std::string_view name, std::string_view value);
  void fill_in(Binding& binding);
  const BufferInfo& buffer(const std::string& name, const std::filesystem::path& file);
  void load(BufferInfo& info, const std::filesystem::path& file, std::uint64_t bytes);

  ptx::Device& device_;
  std::map<std::string, BufferInfo> buffers_;
};

}  // namespace spatter::profiler
