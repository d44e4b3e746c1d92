// Turns a kernel and the functions that it calls into one Program, and decodes control flow.

#include <fmt/format.h>

#include <map>

#include "profiler/ptx/block_order.hpp"
#include "profiler/ptx/decoder.hpp"
#include "profiler/ptx/warp.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::ptx {
namespace {

using Kind = Instruction::Kind;

constexpr std::size_t kMostInstructions = 4 << 20;
constexpr int kDeepestCalls = 128;

constexpr bool (*kFamilies[])(Decoder&) = {
    decode_move,       decode_async,      decode_memory,     decode_real_arithmetic,
    decode_integer,    decode_comparison, decode_conversion, decode_atomic,
    decode_collective, decode_barrier,    decode_matrix};

void trap(const Instruction& in, Warp& warp, Mask lanes) {
  std::string cause = "the kernel stops itself";
  for (const Operand& operand : in.statement->operands) {
    if (in.statement->name != "call" || operand.kind != Operand::Kind::kName) continue;
    if (operand.name == "__assertfail") {
      warp.fault(in, std::countr_zero(lanes), Fault::Kind::kAssertion,
                 "an assertion of the kernel failed");
    }
    cause = fmt::format("the PTX has no code for {}", in_quotes(operand.name));
  }
  warp.fault(in, std::countr_zero(lanes), Fault::Kind::kTrap, cause);
}

class Compiler {
 public:
  explicit Compiler(Program& program) : program_(program), storage_(program) {}

  void compile() {
    for (const Variable& parameter : program_.kernel->parameters) {
      storage_.place_kernel_parameter(parameter);
    }
    program_.entry = routine(*program_.kernel).entry;
    storage_.finish();
  }

 private:
  struct Routine {
    bool complete = false;
    std::uint32_t entry = 0;
    Slot way_back = kZero;
  };

  // Callees are finished first, so they lie lower: lanes inside a call run before those after it.
  const Routine& routine(const Function& function) {
    const auto [entry, is_new] = routines_.try_emplace(&function);
    Routine& result = entry->second;
    if (!is_new) return result;
    result.way_back = storage_.new_slot();
    ++depth_;
    const std::vector<Instruction> body = decode_body(function, result);
    --depth_;
    result.entry = program_.code.size();
    at_place(program_.module->place(function.line), [&] { append_in_order(body, program_.code); });
    result.complete = true;
    return result;
  }

  static void make_return(Instruction& in, const Function& function, const Routine& routine) {
    in.kind = function.is_kernel ? Kind::kExit : Kind::kReturn;
    in.add_source(routine.way_back);
  }

  std::vector<Instruction> decode_body(const Function& function, const Routine& self) {
    Scopes scopes(function, storage_);
    std::vector<Instruction> code;
    std::vector<std::uint32_t> first_instruction;  // Of each statement.
    for (const Statement& statement : function.body) {
      first_instruction.push_back(code.size());
      scopes.enter(statement);
      if (statement.kind != Statement::Kind::kInstruction) continue;
      Decoder decoder(statement, scopes, storage_, code);
      if (statement.name == "call") {
        decode_call(decoder, code);
      } else {
        decode(decoder, function, self);
        decoder.finish();
      }
      decoded_ += code.size() - first_instruction.back();
      if (decoded_ > kMostInstructions) {
        decoder.refuse(fmt::format("the kernel has over {} instructions", kMostInstructions));
      }
    }
    for (Instruction& in : code) {
      if (in.kind == Kind::kBranch) in.jump = first_instruction[in.jump];
      // In a function, a register can only point to parameters that lie in local memory.
      if (in.space == Space::kParameter && !function.is_kernel) in.space = Space::kLocal;
    }
    Instruction& last = code.emplace_back();
    last.counted = false;
    last.statement = &function.body.back();
    make_return(last, function, self);
    return code;
  }

  static void decode(Decoder& decoder, const Function& function, const Routine& self) {
    Instruction& in = decoder.instruction;
    const std::string_view opcode = decoder.opcode();
    if (opcode == "bra") {
      decoder.take("uni");
      decoder.expect_operands(1, 1);
      in.kind = Kind::kBranch;
      in.jump = &label(decoder, decoder.operand(0)) - function.body.data();
    } else if (opcode == "brx") {
      decode_jump_table(decoder, function);
    } else if (opcode == "ret") {
      decoder.take("uni");
      make_return(in, function, self);
    } else if (opcode == "exit") {
      in.kind = Kind::kExit;
    } else if (opcode == "trap" || opcode == "brkpt") {
      in.kind = Kind::kEffect;
      in.run = trap;
    } else {
      for (const auto family : kFamilies) {
        if (family(decoder)) return;
      }
      decoder.refuse();
    }
  }

  static const Statement& label(Decoder& decoder, const Operand& operand) {
    const Statement* found = decoder.scopes.find_label(operand.name);
    if (found == nullptr)
      decoder.refuse(fmt::format("there is no label {}", in_quotes(operand.name)));
    return *found;
  }

  // A chain of comparisons, and a trap for an index past the table.
  static void decode_jump_table(Decoder& decoder, const Function& function) {
    decoder.ignore({"idx", "uni"});
    decoder.expect_operands(2, 2);
    if (decoder.instruction.guard != kZero) decoder.refuse("it has a guard");
    const Slot index = decoder.source(decoder.operand(0), kB32);
    Instruction branch = decoder.step();
    branch.kind = Kind::kBranch;
    branch.guard = decoder.storage.new_slot();
    std::uint64_t position = 0;
    for (const Operand& entry : label(decoder, decoder.operand(1)).operands) {
      decoder.emit(equality_step(decoder.step(), kB32, branch.guard, index,
                                 decoder.storage.literal(position++)));
      branch.jump = &label(decoder, entry) - function.body.data();
      decoder.emit(branch);
    }
    decoder.instruction.kind = Kind::kEffect;
    decoder.instruction.run = trap;
  }

  // call (results), name, (arguments)
  void decode_call(Decoder& decoder, std::vector<Instruction>& code) {
    decoder.take("uni");
    const std::size_t name_at = decoder.operand(0).kind == Operand::Kind::kList ? 1 : 0;
    const std::string_view name = decoder.operand(name_at).name;
    if (decoder.operand_count() > name_at + 2 || decoder.scopes.find(name)) {
      decoder.refuse("it calls through a pointer");
    }
    Instruction& in = decoder.instruction;
    const auto callee = program_.module->functions.find(name);
    if (callee == program_.module->functions.end()) {
      // Assertions and the like are seldom reached, so they are no reason to refuse a kernel.
      in.kind = Kind::kEffect;
      in.run = trap;
      if (name == "vprintf") decode_print(decoder);
      decoder.finish();
      return;
    }
    const Function& function = callee->second;
    if (depth_ >= kDeepestCalls)
      decoder.refuse(fmt::format("calls nest over {} deep", kDeepestCalls));
    if (function.is_kernel) decoder.refuse("it calls a kernel");
    const Routine& target = routine(function);
    if (!target.complete) decoder.refuse(fmt::format("{} is recursive", in_quotes(name)));

    const std::span<const Operand> none;
    const auto results = name_at == 1 ? decoder.elements(0) : none;
    const auto arguments =
        decoder.operand_count() > name_at + 1 ? decoder.elements(name_at + 1) : none;
    if (arguments.size() != function.parameters.size() ||
        results.size() > function.results.size()) {
      decoder.refuse(fmt::format("{} has other parameters", in_quotes(name)));
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Variable& parameter = function.parameters[i];
      const Symbol from =
          arguments[i].kind == Operand::Kind::kName
              ? decoder.symbol(arguments[i])
              : Symbol{Space::kRegister, decoder.source(arguments[i], parameter.type),
                       parameter.type.bytes};
      code.push_back(transfer(decoder, storage_.place(parameter), from));
    }
    in.kind = Kind::kCall;
    in.jump = target.entry;
    in.add_target(target.way_back);
    decoder.finish();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Symbol to = decoder.symbol(results[i]);
      if (to.space == Space::kRegister) decoder.target(results[i]);
      code.push_back(transfer(decoder, to, storage_.place(function.results[i])));
    }
  }

  static Instruction transfer(const Decoder& decoder, const Symbol& to, const Symbol& from) {
    const auto is_private = [](const Symbol& symbol) {
      return symbol.space == Space::kLocal ||
             (symbol.space == Space::kRegister && std::has_single_bit(symbol.bytes) &&
              symbol.bytes <= 8);
    };
    if (!is_private(to) || !is_private(from) || to.bytes != from.bytes) {
      decoder.refuse("an argument does not fit its parameter");
    }
    return transfer_step(decoder.step(), to, from);
  }

  Program& program_;
  Storage storage_;
  std::map<const Function*, Routine> routines_;
  int depth_ = 0;
  std::size_t decoded_ = 0;
};

}  // namespace

Program compile(const Module& module, const Function& kernel) {
  if (!module.wide_addresses) {
    throw InputError(fmt::format("{}: only PTX with '.address_size 64' is supported",
                                 module.place(kernel.line)));
  }
  Program program;
  program.module = &module;
  program.kernel = &kernel;
  Compiler(program).compile();
  return program;
}

}  // namespace spatter::ptx
