#pragma once

// Runs pieces of PTX for tests.

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "profiler/ptx/device.hpp"
#include "profiler/ptx/parser.hpp"

namespace spatter::ptx {

inline const std::string kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// A kernel `k` around `body`, which starts on line 5. %t is the thread's number in its block,
/// %out points to that thread's 8 bytes of parameter 0, and %in is parameter 1.
inline std::string kernel_with(const std::string& body, const std::string& declarations = "") {
  return kHeader + declarations +
         ".visible .entry k(.param .u64 out, .param .u64 in) { .reg .pred %p<8>; .reg .b16 %h<8>; "
         ".reg .b32 %r<8>, %t; .reg .b64 %d<8>, %out, %in; ld.param.u64 %out, [out]; "
         "ld.param.u64 %in, [in]; mov.u32 %t, %tid.x; mad.wide.u32 %out, %t, 8, %out;\n" +
         body + "\n}\n";
}

/// The message of the `Error` that `action` throws.
template <class Error, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

/// A module on a device. Arguments are numbers, structs and the addresses that upload() gives.
class Runner : public Observer {
 public:
  explicit Runner(const std::string& text) : modules_(parse(text, "test.ptx")) {}

  template <class Value>
  std::uint64_t upload(const std::vector<Value>& values) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
    return device.memory.add("data", {bytes, bytes + values.size() * sizeof(Value)}).address();
  }

  template <class Value>
  std::vector<Value> download(std::uint64_t address) {
    const auto bytes = device.memory.find(address)->contents();
    std::vector<Value> values(bytes.size() / sizeof(Value));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  /// Runs the kernel that is called `name`, mangled or not.
  template <class... Arguments>
  Work run(const std::string& name, Dim3 grid, Dim3 block, const Arguments&... arguments) {
    const Function* kernel = nullptr;
    for (const Function* other : modules_[0].kernels()) {
      if (other->name == name || other->name.starts_with("_Z" + std::to_string(name.size()) + name))
        kernel = other;
    }
    if (kernel == nullptr) throw std::invalid_argument("there is no kernel " + name);
    const Program program = compile(modules_[0], *kernel);
    launch.grid = grid;
    launch.block = block;
    launch.parameters.assign(program.parameter_bytes, 0, kKnown);
    std::size_t i = 0;
    (std::memcpy(&launch.parameters.bytes[program.parameters.at(i++).offset], &arguments,
                 sizeof arguments),
     ...);
    return device.run(program, launch, *this);
  }

  /// Runs a kernel_with() in one block, with unknown contents at %in, and returns each %out.
  std::vector<std::uint64_t> outputs(std::uint32_t threads) {
    const std::uint64_t out = upload(std::vector<std::uint64_t>(threads));
    run("k", {}, {threads}, out, device.memory.add("in").address());
    return download<std::uint64_t>(out);
  }

  void on_request(const Request& request) override { requests.push_back(request.lanes); }
  void on_guess(const Instruction& in, Decision decision, Origin origin) override {
    constexpr const char* kNames[] = {"global address", "other address", "branch"};
    guesses.push_back(in.statement->spelling() + ": " + kNames[static_cast<int>(decision)] +
                      " from " + device.memory.origins().describe(origin));
  }

  Device device{std::uint64_t{64} << 20};
  Launch launch;
  std::vector<Mask> requests;
  std::vector<std::string> guesses;

 private:
  std::vector<Module> modules_;
};

}  // namespace spatter::ptx
