#include "profiler/launch/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "profiler/launch/buffer_file.hpp"
#include "profiler/source/kernel_names.hpp"
#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::profiler {
namespace {

using ptx::Type;

bool starts_as_number(std::string_view text) { return text.find_first_of("0123456789+-.") == 0; }

bool is_number(std::string_view value) {
  return starts_as_number(value) || ptx::type_named(value.substr(0, value.find(':'))).has_value();
}

// `type` is what the kernel expects, if it has any bytes; it is left as the type of the result.
std::uint64_t parse_number(std::string_view text, Type& type) {
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    type = ptx::type_named(text.substr(0, colon)).value_or(Type{});
    text.remove_prefix(colon + 1);
  } else if (type.kind == Type::Kind::kBits && type.bytes >= 4 && text.find('.') != text.npos) {
    type.kind = Type::Kind::kFloat;
  }
  if (type.bytes == 0 || type.bytes > 8 || type.packed) {
    throw InputError("the PTX does not show its type; write it as in s32:64 or f64:0.5");
  }
  if (type.is_real()) {
    const std::uint64_t bits = ptx::encode_real(parse_real(text), type);
    if (std::isinf(ptx::decode_real(bits, type))) {
      throw InputError(fmt::format("{} is too large for {}", in_quotes(text), ptx::name_of(type)));
    }
    return bits;
  }
  if (type.bytes == 8) return parse_integer(text);
  // PTX declares signed parameters as unsigned too.
  const std::int64_t half = std::int64_t{1} << (8 * type.bytes - 1);
  return parse_integer(text, -half, (type.is_signed() ? half : 2 * half) - 1);
}

// NumPy's integers are 64 bits wide unless asked, and an int* would read every other one as 0.
void check_elements(const NpyHeader& npy, const ParameterInfo& parameter) {
  if (!parameter.pointee || npy.kind == 'c') return;
  if (npy.item_bytes == parameter.pointee->bytes &&
      (npy.kind == 'f') == parameter.pointee->is_real())
    return;
  throw InputError(fmt::format("the file holds {}-byte {}, but the parameter is {}", npy.item_bytes,
                               npy.kind == 'f' ? "reals" : "integers",
                               in_quotes(parameter.cxx_type)));
}

}  // namespace

Arguments::Target Arguments::target_of(const Binding& binding, std::string_view key) {
  const std::size_t plus = key.find('+');
  const auto position = static_cast<std::size_t>(parse_integer(key.substr(0, plus), 0));
  if (position >= binding.signature.size()) {
    throw InputError(
        fmt::format("the kernel has {} parameters, counted from 0", binding.signature.size()));
  }
  const ParameterInfo& parameter = binding.signature[position];
  if (plus == std::string_view::npos && parameter.is_struct) {
    throw InputError(fmt::format(
        "it is a struct; give each member by its offset, as in {}+0 (see --list)", position));
  }
  if (plus != std::string_view::npos && !parameter.is_struct)
    throw InputError("it is not a struct");
  const std::uint64_t offset = parameter.is_struct ? parse_integer(key.substr(plus + 1), 0) : 0;
  for (const ptx::Field& field : parameter.fields) {
    if (field.offset == offset) return {position, field};
  }
  return {position, {offset, {}, false}};
}

std::string Arguments::key_of(const Binding& binding, const Target& target) {
  return binding.signature[target.position].is_struct
             ? fmt::format("{}+{}", target.position, target.field.offset)
             : std::to_string(target.position);
}

void Arguments::put(Binding& binding, const Target& target, std::uint64_t bits, unsigned bytes) {
  const ptx::Parameter& parameter = binding.program.parameters[target.position];
  const std::uint64_t size = parameter.declaration->bytes;
  if (parameter.declaration->is_aggregate ? target.field.offset + bytes > size : bytes != size) {
    throw InputError(
        fmt::format("a value of {} bytes does not fit there: the parameter has {}", bytes, size));
  }
  const std::uint64_t at = parameter.offset + target.field.offset;
  ptx::Origin* origins = &binding.parameters.origins[at];
  if (std::count(origins, origins + bytes, ptx::kKnown) > 0) throw InputError("it is given twice");
  std::memcpy(&binding.parameters.bytes[at], &bits, bytes);
  std::memset(origins, ptx::kKnown, bytes);
}

// `bytes` is the size that the buffer must have, or 0 for any.
void Arguments::load(BufferInfo& info, const std::filesystem::path& file, std::uint64_t bytes) {
  BufferFile contents = read_buffer_file(file, device_.memory.budget().left() / 2);
  if (bytes != 0 && contents.bytes.size() > bytes) {
    throw InputError(
        fmt::format("the file has {} bytes, and the variable {}", contents.bytes.size(), bytes));
  }
  if (bytes != 0) device_.memory.budget().require(bytes);
  contents.bytes.resize(std::max<std::uint64_t>(bytes, contents.bytes.size()));
  info.buffer->give(std::move(contents.bytes));
  info.file = file;
  info.npy = contents.npy;
}

const Arguments::BufferInfo& Arguments::buffer(const std::string& name,
                                               const std::filesystem::path& file) {
  BufferInfo& info = buffers_[name];
  if (info.buffer == nullptr) {
    info.buffer = &device_.memory.add(name);
    if (!file.empty()) load(info, file, 0);
  } else if (!file.empty() && file != info.file) {
    throw InputError(fmt::format("the contents of {} can only be given where it is first named",
                                 in_quotes(name)));
  }
  return info;
}

void Arguments::give_parameter(Binding& binding, const Target& target, std::string_view value) {
  const ParameterInfo& parameter = binding.signature[target.position];
  if (is_number(value)) {
    Type type = target.field.type;
    const std::uint64_t bits = parse_number(value, type);
    if (parameter.is_certain && target.field.is_pointer && bits != 0) {
      throw InputError(
          "it is a pointer: leave it out, or give @FILE, a buffer's name, or 0 for null");
    }
    return put(binding, target, bits, type.bytes);
  }
  const bool is_narrow = !parameter.is_struct && target.field.type.bytes != 8;
  if (is_narrow || target.field.type.is_real() ||
      (parameter.cxx_type.ends_with("long") && !target.field.is_pointer &&
       value.find('@') == value.npos)) {
    throw InputError(fmt::format("it takes a number, which {} is not", in_quotes(value)));
  }
  const std::size_t at = value.find('@');
  if (at + 1 == value.size()) throw InputError("a file's name must follow the @");
  std::string name(value.substr(0, at));
  if (name.find_first_of("./+") != std::string::npos) {
    throw InputError(
        fmt::format("{} is no name for a buffer; a file is given as @FILE", in_quotes(name)));
  }
  if (name.empty()) name = binding.prefix + "arg" + key_of(binding, target);
  const BufferInfo& info =
      buffer(name, at == value.npos ? "" : binding.folder / value.substr(at + 1));
  if (info.npy) check_elements(*info.npy, parameter);
  put(binding, target, info.buffer->address(), 8);
}

void Arguments::give_variable(const Binding& binding, std::string_view name,
                              std::string_view value) {
  const auto& variables = binding.program.variables;
  const auto found = std::find_if(variables.begin(), variables.end(), [&](const auto& entry) {
    return entry.second->name == name || demangled(entry.second->name) == name;
  });
  if (found == variables.end()) {
    throw InputError(
        "it is neither a parameter's position nor a variable that the kernel uses (see --list)");
  }
  const ptx::Variable& variable = *found->second;
  ptx::Buffer& target = device_.variable(*binding.program.module, variable);
  BufferInfo& info = buffers_[target.name()];
  if (info.buffer != nullptr) throw InputError("a variable is given only once, for all launches");
  info.buffer = &target;
  if (value.starts_with('@')) return load(info, binding.folder / value.substr(1), variable.bytes);
  Type type = variable.is_aggregate ? Type{} : variable.type;
  if (!is_number(value)) throw InputError("a variable takes a number or @FILE");
  const std::uint64_t bits = parse_number(value, type);
  if (type.bytes != variable.bytes)
    throw InputError(fmt::format("it has {} bytes; give them as @FILE", variable.bytes));
  std::vector<std::uint8_t> bytes(type.bytes);
  std::memcpy(bytes.data(), &bits, bytes.size());
  target.give(std::move(bytes));
}

// Gives each pointer that is left a buffer, and each other byte the origin that names it.
void Arguments::fill_in(Binding& binding) {
  ptx::Origins& origins = device_.memory.origins();
  for (std::size_t position = 0; position < binding.signature.size(); ++position) {
    const ptx::Parameter& parameter = binding.program.parameters[position];
    ptx::Origin* const first = binding.parameters.origins.data() + parameter.offset;
    const auto mark = [&](std::uint64_t offset, std::uint64_t bytes, const std::string& key) {
      if (std::count(first + offset, first + offset + bytes, ptx::kUndefined) == 0) return;
      std::replace(first + offset, first + offset + bytes, ptx::kUndefined,
                   origins.argument("argument " + key));
    };
    for (const ptx::Field& field : binding.signature[position].fields) {
      const Target target{position, field};
      const std::string key = key_of(binding, target);
      if (field.is_pointer &&
          std::count(first + field.offset, first + field.offset + 8, ptx::kKnown) == 0) {
        put(binding, target, buffer(binding.prefix + "arg" + key, {}).buffer->address(), 8);
      }
      mark(field.offset, field.type.bytes, key);
    }
    mark(0, parameter.declaration->bytes, fmt::format("{}+OFFSET", position));
  }
}

ptx::Segment Arguments::bind(const ptx::Program& program, const LaunchRequest& request,
                             const std::string& prefix) {
  Binding binding{program, request.folder, prefix, signature_of(program), {}};
  binding.parameters.assign(program.parameter_bytes, 0, ptx::kUndefined);
  for (const auto& argument : request.arguments) {
    const std::string_view key = trimmed(argument.first);
    const std::string_view value = trimmed(argument.second);
    at_place("argument " + in_quotes(key), [&] {
      if (value.empty()) throw InputError("it has no value");
      if (!starts_as_number(key)) return give_variable(binding, key, value);
      give_parameter(binding, target_of(binding, key), value);
    });
  }
  fill_in(binding);
  return std::move(binding.parameters);
}

}  // namespace spatter::profiler
