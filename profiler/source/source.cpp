#include "profiler/source/source.hpp"

#include <fmt/format.h>

#include "patterns/read/input_file.hpp"
#include "platform/process.hpp"
#include "profiler/ptx/parser.hpp"
#include "profiler/source/fatbin.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

bool is_binary(std::string_view start) {
  return start.starts_with("\177ELF") || start.starts_with("!<arch>") ||
         start.starts_with("\x50\xed\x55\xba");
}

// Stops once it is too large, which parse() then says.
std::string read_text(InputFile& file) {
  std::string text;
  for (std::string_view piece;
       text.size() <= ptx::kLargestText && !(piece = file.peek()).empty();) {
    text += piece;
    file.skip(piece.size());
  }
  return text;
}

std::string compile(const std::string& path, const std::vector<std::string>& options) {
  std::vector<std::string> command = {"nvcc", "-ptx", "-lineinfo", "-o", "-"};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(path);
  // nvcc hands its arguments to a shell of its own, between double quotes.
  if (path.find_first_of("$`\"\\") != std::string::npos) {
    throw InputError("nvcc would take the $, `, \" or \\ in its path for shell syntax; rename it");
  }
  const auto ptx = at_place("this needs the CUDA toolkit on PATH, or a .ptx file",
                            [&] { return output_of(command, ptx::kLargestText); });
  if (!ptx) throw InputError("nvcc failed; its messages are above");
  return *ptx;
}

}  // namespace

Source read_source(const std::filesystem::path& path,
                   const std::vector<std::string>& nvcc_options) {
  return read_file(path, [&](InputFile& file) -> Source {
    const bool is_cuda = path.extension() == ".cu";
    if (!is_cuda && !nvcc_options.empty()) throw InputError("--nvcc-option is only for a .cu file");
    if (!is_cuda && !is_binary(file.peek(8))) return {path.string(), read_text(file)};
    // Absolute, so that no name passes for an option.
    std::string text = is_cuda ? compile(std::filesystem::absolute(path).string(), nvcc_options)
                               : embedded_ptx(file, ptx::kLargestText);
    if (text.empty()) {
      throw InputError(
          "it holds no PTX; build it with nvcc -arch=sm_XX, or code=compute_XX in -gencode");
    }
    return {fmt::format("the PTX of {}", path.string()), std::move(text)};
  });
}

}  // namespace spatter::profiler
