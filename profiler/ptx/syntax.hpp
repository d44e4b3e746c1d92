#pragma once

// PTX as it was written. Every string_view points into Module::text or Module::new_names.

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/ptx/type.hpp"

namespace spatter::ptx {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  bool operator==(const Dim3&) const = default;
};

struct Operand {
  enum class Kind : std::uint8_t {
    kName,     ///< name.component + value
    kInteger,  ///< value
    kSingle,   ///< value holds the bits of a float
    kDouble,   ///< value holds the bits of a double
    kAddress,  ///< [items]
    kList,     ///< {items}, or (items) in a call
    kPair      ///< items[0]|items[1]
  };

  Kind kind = Kind::kInteger;
  bool negated = false;  ///< !name
  std::uint64_t value = 0;
  std::string_view name;
  std::string_view component;
  std::vector<Operand> items;
};

/// The bits of a literal when it is used as `type`.
std::uint64_t literal_bits(const Operand& literal, Type type);

/// One element of a variable's initial value: bits, plus the address of `symbol` if there is one.
struct Initial {
  std::uint64_t offset = 0;
  std::uint64_t bits = 0;
  std::string_view symbol;
  std::uint8_t shift = 0;  ///< An element may hold just one byte of an address.
};

struct Variable {
  std::string_view name;
  std::uint32_t line = 0;
  Space space = Space::kRegister;
  Type type;
  std::uint64_t alignment = 1;
  std::uint64_t bytes = 0;     ///< 0 for `name[]`.
  std::uint64_t numbered = 0;  ///< 5 for `%r<5>`.
  bool is_aggregate = false;   ///< An array, a vector or a struct.
  bool is_pointer = false;     ///< Declared with .ptr.
  std::vector<Initial> initial;
};

/// A line of the program that the PTX was compiled from; line 0 is none.
struct Frame {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t caller = 0;  ///< The frame that it was inlined into.
};

struct Statement {
  enum class Kind : std::uint8_t { kInstruction, kLabel, kJumpTable, kDeclaration, kOpen, kClose };

  Kind kind = Kind::kInstruction;
  std::uint32_t line = 0;
  std::uint32_t frame = 0;     ///< Its place in Module::frames.
  std::uint32_t variable = 0;  ///< Of a declaration: its place in Function::variables.
  std::string_view name;       ///< The opcode, or the label.
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
  std::string_view guard;
  bool guard_negated = false;
  bool forbids_unrolling = false;  ///< .pragma "nounroll" stands before it.

  /// "ld.global.f32"
  std::string spelling() const;
};

struct Function {
  std::string_view name;
  std::uint32_t line = 0;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<Dim3> largest_block;   ///< .maxntid
  std::optional<Dim3> required_block;  ///< .reqntid
  std::vector<Variable> variables;
  std::vector<Statement> body;
};

struct Module {
  std::shared_ptr<const std::string> text;
  std::string file;
  std::string_view target;  ///< "sm_80"
  bool is_debug = false;    ///< Built with -G, so ptxas does not optimise it.
  bool wide_addresses = false;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Function> functions;  ///< Those with a body.
  std::set<std::string_view> external_names;       ///< Those that other modules may refer to.
  std::list<std::string> new_names;                ///< What link() has made up.
  std::map<std::uint32_t, std::string> source_files;
  std::vector<Frame> frames{1};  ///< The first stands for none.

  /// An .extern declaration may come before or after the definition.
  void declare(Variable variable);
  /// In the order of the file.
  std::vector<const Function*> kernels() const;
  /// "gemm.ptx:12"
  std::string place(std::uint32_t line) const;
};

}  // namespace spatter::ptx
