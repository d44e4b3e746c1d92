#include "tracer/program/build.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <utility>

#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::tracer {
namespace {

namespace fs = std::filesystem;

// Both compilers must leave one call for each access of the source: no vectors, no copies of a
// loop's body, and no code made at link time.
const Words kGccFlags = {"-g",
                         "-fno-lto",
                         "-fno-unroll-loops",
                         "-fno-peel-loops",
                         "-fno-split-loops",
                         "-fno-crossjumping",
                         "-fno-tree-tail-merge",
                         "-fno-inline-atomics",
                         "-U__SANITIZE_THREAD__",
                         "-Wno-tsan"};
const Words kClangFlags = {"-g",
                           "-fno-lto",
                           "-fno-unroll-loops",
                           "-fno-vectorize",
                           "-fno-slp-vectorize",
                           "-fsanitize=thread",
                           "-fno-sanitize-link-runtime",
                           "-Wno-pass-failed",
                           "-Qunused-arguments"};
// `omp simd` overrides -fno-vectorize, and the read of a cell that is then written gets no hook.
const Words kLlvmFlags = {"-force-vector-width=1", "-force-vector-interleave=1",
                          "-tsan-instrument-read-before-write", "-enable-tail-merge=0"};

// A local array gets no hooks unless its address goes to some function. These calls do nothing
// else. gcc.specs has a check of object sizes to the same end.
constexpr const char* kLocalArrayFlag =
    "-fsanitize-coverage=func,trace-pc,trace-loads,trace-stores";
// From clang 15, the address sanitizer hooks the atomic adds of reals, which the other leaves.
const Words kRealAtomicFlags = {"-asan-instrument-reads=0",
                                "-asan-instrument-writes=0",
                                "-asan-instrument-byval=0",
                                "-asan-stack=0",
                                "-asan-globals=0",
                                "-asan-instrument-dynamic-allocas=0",
                                "-asan-instrumentation-with-call-threshold=0",
                                "-asan-memory-access-callback-prefix=__spatter_atomic_"};

bool is_among(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

// With each @FILE in its place, as the compilers read one: quotes and backslashes protect spaces.
void add_word(Words& words, const std::string& word, int depth = 0) {
  std::ifstream file;
  if (word.starts_with('@') && depth < 16 && fs::is_regular_file(word.substr(1)))
    file.open(word.substr(1));
  if (!file.is_open()) return words.push_back(word);
  std::string next;
  char quote = 0;
  for (char c = 0; file.get(c);) {
    const bool is_escaped = c == '\\' && file.get(c);
    if (!is_escaped && (c == quote || (quote == 0 && (c == '"' || c == '\'')))) {
      quote = quote == 0 ? c : '\0';
    } else if (is_escaped || quote != 0 || std::isspace(static_cast<unsigned char>(c)) == 0) {
      next += c;
    } else if (!next.empty()) {
      add_word(words, std::exchange(next, {}), depth + 1);
    }
  }
  if (!next.empty()) add_word(words, next, depth + 1);
}

struct Line {
  enum class Makes { kNoCode, kAssembly, kObjects, kProgram };
  Makes makes = Makes::kProgram;
  Words inputs;
  std::string output;
  bool is_static = false;
};

Line read_line(std::span<const std::string> arguments) {
  Words command;
  for (const std::string& argument : arguments) add_word(command, argument);
  Line line;
  const auto at_most = [&](Line::Makes makes) { line.makes = std::min(line.makes, makes); };
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::string& word = command[i];
    const std::string next = i + 1 < command.size() ? command[i + 1] : "";
    if (word.starts_with("-fsanitize=") &&
        std::ranges::any_of(split(std::string_view(word).substr(11), ','), [](auto name) {
          return is_among(name, {"address", "hwaddress", "thread", "memory", "leak"});
        })) {
      throw InputError(in_quotes(word) + " cannot be combined with tracing: build without it");
    }
    if (is_among(word, {"-E", "-M", "-MM", "-fsyntax-only"})) at_most(Line::Makes::kNoCode);
    if (word == "-S" || (word == "-x" && next.ends_with("-header")))
      at_most(Line::Makes::kAssembly);
    if (word == "-c") at_most(Line::Makes::kObjects);
    if (word.starts_with("-o")) line.output = word == "-o" ? next : word.substr(2);
    line.is_static |= is_among(word, {"-static", "-static-pie"});
    if (is_among(word, {"-o",        "-x",       "-I",       "-J",          "-L",
                        "-D",        "-U",       "-MF",      "-MT",         "-MQ",
                        "-include",  "-imacros", "-isystem", "-iquote",     "-idirafter",
                        "-isysroot", "-target",  "-Xlinker", "-Xassembler", "-Xpreprocessor",
                        "-Xclang",   "-mllvm",   "--param"})) {
      ++i;
    } else if (word == "-" || !word.starts_with('-')) {
      line.inputs.push_back(word);
    }
  }
  const auto is_header = [](const fs::path& file) {
    return is_among(file.extension().native(), {".h", ".hh", ".hpp"});
  };
  if (std::ranges::all_of(line.inputs, is_header)) at_most(Line::Makes::kAssembly);
  if (line.inputs.empty()) at_most(Line::Makes::kNoCode);
  return line;
}

Words flags_for(Words compiler, const fs::path& runtime) {
  compiler.emplace_back("--version");
  const std::string version = output_of(compiler).value_or("");
  Words flags;
  constexpr std::string_view kClang = "clang version ";
  if (const auto at = version.find(kClang); at != std::string::npos) {
    flags = kClangFlags;
    for (const std::string& flag : kLlvmFlags) flags.insert(flags.end(), {"-mllvm", flag});
    const long major = std::strtol(&version[at + kClang.size()], nullptr, 10);
    if (major >= 14) flags.push_back(kLocalArrayFlag);
    if (major < 15) return flags;
    flags.insert(flags.end(), {"-Xclang", "-fsanitize=kernel-address"});
    for (const std::string& flag : kRealAtomicFlags) flags.insert(flags.end(), {"-mllvm", flag});
  } else if (version.find("Free Software Foundation") != std::string::npos) {
    // The specs give -fsanitize=thread to the compiler proper, so the driver links no libtsan.
    flags = kGccFlags;
    flags.push_back("-specs=" + (runtime / "gcc.specs").native());
  } else {
    throw InputError(in_quotes(compiler[0]) +
                     " is not gcc, g++, gfortran, clang or a wrapper of one: its --version says " +
                     in_quotes(version.substr(0, version.find('\n'))));
  }
  return flags;
}

bool is_object_file(const fs::path& path) {
  std::FILE* file = fs::is_regular_file(path) ? std::fopen(path.c_str(), "rb") : nullptr;
  if (file == nullptr) return false;
  Elf64_Ehdr header{};
  const bool whole = std::fread(&header, sizeof header, 1, file) == 1;
  std::fclose(file);
  return whole && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_REL;
}

// The link line may never come through us: CMake's compiler launcher sees only compiles.
void add_runtime(const fs::path& object, const fs::path& runtime) {
  const fs::path whole = fs::absolute(object), joined = whole.native() + ".traced";
  const Ending linked = run_to_end(
      {"ld", "-r", "--wrap=memcpy", "--wrap=memmove", whole, runtime / "hooks.o", "-o", joined});
  if (linked.code == 0) return fs::rename(joined, whole);
  fs::remove(joined);
  fs::remove(whole);  // or make would take it for done
  throw std::runtime_error("ld could not add the runtime to " + printable(object.native()));
}

}  // namespace

int build_for_tracing(Words command) {
  // As when both CC and a launcher name us.
  while (command.size() > 2 && fs::path(command[0]).filename() == "spatter_trace" &&
         command[1] == "build") {
    command.erase(command.begin(), command.begin() + 2);
  }
  const bool cached = is_among(fs::path(command[0]).filename().native(), {"ccache", "sccache"});
  const std::size_t compiler_words = cached && command.size() > 1 ? 2 : 1;
  const Line line = read_line(std::span(command).subspan(compiler_words));
  if (line.makes == Line::Makes::kNoCode) become(command);

  const fs::path runtime = own_file("hooks.o", "tracer", SPATTER_TRACE_RUNTIME).parent_path();
  const Words flags = flags_for({command.begin(), command.begin() + compiler_words}, runtime);
  // These would take the lines out of the program.
  std::erase_if(command, [](const auto& word) {
    return is_among(word, {"-s", "-Wl,-s", "-Wl,--strip-all", "-gsplit-dwarf"});
  });
  command.insert(command.end(), flags.begin(), flags.end());
  if (line.makes == Line::Makes::kProgram) {
    command.insert(command.end(), {"-pthread", "-Xlinker", runtime / "hooks.o"});
    // A static C library would have its own calls wrapped, the runtime's among them.
    if (!line.is_static) command.emplace_back("-Wl,--wrap=memcpy,--wrap=memmove");
  }
  if (line.makes != Line::Makes::kObjects) become(command);

  if (const int code = run_to_end(command).code; code != 0) return code;
  Words objects = {line.output};
  if (line.output.empty()) {
    for (const fs::path input : line.inputs) {
      if (input.extension() != ".o") objects.push_back(input.filename().replace_extension(".o"));
    }
  }
  for (const std::string& object : objects) {
    if (is_object_file(object)) add_runtime(object, runtime);
  }
  return 0;
}

}  // namespace spatter::tracer
