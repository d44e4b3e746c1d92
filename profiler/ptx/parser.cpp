#include "profiler/ptx/parser.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <utility>

#include "profiler/ptx/lexer.hpp"
#include "profiler/ptx/operand_parser.hpp"
#include "profiler/ptx/variable_parser.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"

namespace spatter::ptx {
namespace {

constexpr std::size_t kMostModifiers = 32;

std::string unescaped(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i + 1);
    if (text[i] != '\\') {
      result += text[i];
    } else if (rest.size() >= 3 && rest.substr(0, 3).find_first_not_of("01234567") == rest.npos) {
      result += static_cast<char>((rest[0] - '0') * 64 + (rest[1] - '0') * 8 + (rest[2] - '0'));
      i += 3;
    } else {
      result += rest.starts_with('\\') || rest.starts_with('"') ? text[++i] : '\\';
    }
  }
  return result;
}

// cuobjdump heads each module, and each member of an archive, with lines of its own.
bool at_banner(const Lexer& lexer) {
  return lexer.at(Token::Kind::kName) &&
         (lexer.peek().text == "Fatbin" || lexer.peek().text == "member");
}

class ModuleParser {
 public:
  ModuleParser(Lexer& lexer, Module& module) : lexer_(lexer), module_(module) {}

  void parse() {
    if (!lexer_.accept(".version")) lexer_.fail_expecting("'.version', with which PTX starts");
    lexer_.expect(Token::Kind::kNumber, "a version");
    while (!lexer_.at(Token::Kind::kEnd) && !lexer_.at(".version") && !at_banner(lexer_)) {
      parse_directive();
    }
  }

 private:
  using Position = std::array<std::uint32_t, 3>;  // File, line and column.

  std::uint32_t parse_u32() {
    return parse_count(lexer_, std::numeric_limits<std::uint32_t>::max());
  }

  void skip_past(std::string_view closer) {
    while (!lexer_.accept(closer)) {
      if (lexer_.at(Token::Kind::kEnd)) lexer_.expect(closer);
      lexer_.next();
    }
  }

  void parse_directive() {
    bool is_external = false;
    while (lexer_.accept(".visible") || lexer_.accept(".extern") || lexer_.accept(".weak") ||
           lexer_.accept(".common")) {
      is_external = true;
    }
    if (lexer_.accept(";") || parse_annotation()) return;
    if (lexer_.accept(".target")) {
      module_.target = lexer_.expect(Token::Kind::kName, "an architecture");
      while (lexer_.accept(","))
        module_.is_debug |= lexer_.expect(Token::Kind::kName, "an option of the target") == "debug";
    } else if (lexer_.accept(".address_size")) {
      module_.wide_addresses = parse_count(lexer_, 64) == 64;
    } else if (lexer_.accept(".section")) {
      skip_past("}");
    } else if (lexer_.accept(".alias")) {
      skip_past(";");
    } else if (lexer_.at(".entry") || lexer_.at(".func")) {
      parse_function(is_external);
    } else if (at_declaration(lexer_)) {
      for (Variable& variable : parse_declaration(lexer_)) {
        if (is_external) module_.external_names.insert(variable.name);
        module_.declare(std::move(variable));
      }
    } else {
      lexer_.fail_expecting("a kernel, a function or a variable");
    }
  }

  // Directives that may stand anywhere, and change nothing that a kernel does.
  bool parse_annotation() {
    if (lexer_.accept(".pragma")) {
      forbids_unrolling_ =
          lexer_.at(Token::Kind::kString) && unescaped(lexer_.next().text) == "nounroll";
      skip_past(";");
    } else if (lexer_.accept(".file")) {
      std::string& path = module_.source_files[parse_u32()];
      path = unescaped(lexer_.expect(Token::Kind::kString, "a file name"));
      if (lexer_.at(Token::Kind::kString)) path.append("/").append(unescaped(lexer_.next().text));
      while (lexer_.accept(",")) lexer_.expect(Token::Kind::kNumber, "a time or a size");
    } else if (lexer_.accept(".loc")) {
      parse_location();
    } else {
      return false;
    }
    return true;
  }

  Position parse_position() { return {parse_u32(), parse_u32(), parse_u32()}; }

  std::uint32_t add_frame(const Position& position, std::uint32_t caller) {
    module_.frames.push_back({position[0], position[1], caller});
    return frames_[position] = module_.frames.size() - 1;
  }

  // inlined_at names an earlier .loc, which may have been inlined in its turn.
  void parse_location() {
    const Position position = parse_position();
    std::uint32_t caller = 0;
    while (lexer_.accept(",")) {
      if (lexer_.expect(Token::Kind::kName, "function_name or inlined_at") != "inlined_at") {
        lexer_.next();
        if (lexer_.accept("+")) parse_u32();
        continue;
      }
      const Position call = parse_position();
      const auto known = frames_.find(call);
      caller = known != frames_.end() ? known->second : add_frame(call, 0);
    }
    frame_ = add_frame(position, caller);
  }

  std::vector<Variable> parse_parameters() {
    std::vector<Variable> parameters;
    if (!lexer_.accept("(") || lexer_.accept(")")) return parameters;
    do {
      parameters.push_back(parse_parameter(lexer_));
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return parameters;
  }

  void parse_tuning(Function& function) {
    while (lexer_.at(Token::Kind::kDotted) && !at_declaration(lexer_)) {
      if (parse_annotation()) continue;
      const std::string_view directive = lexer_.next().text;
      Dim3 size;
      if (lexer_.at(Token::Kind::kNumber)) size.x = parse_u32();
      if (lexer_.accept(",")) size.y = parse_u32();
      if (lexer_.accept(",")) size.z = parse_u32();
      if (directive == "maxntid") function.largest_block = size;
      if (directive == "reqntid") function.required_block = size;
    }
  }

  void parse_function(bool is_external) {
    Function function;
    function.line = lexer_.peek().line;
    function.is_kernel = lexer_.next().text == "entry";
    function.results = parse_parameters();
    function.name = lexer_.expect(Token::Kind::kName, "a name");
    if (is_external) module_.external_names.insert(function.name);
    function.parameters = parse_parameters();
    parse_tuning(function);
    if (!lexer_.at("{")) return;  // Only a declaration.
    if (module_.functions.contains(function.name)) {
      lexer_.fail(fmt::format("{} is defined twice", in_quotes(function.name)));
    }
    frame_ = 0;
    parse_body(function);
    const std::string_view name = function.name;
    module_.functions[name] = std::move(function);
  }

  Statement& add(Function& function, Statement::Kind kind) {
    Statement& statement = function.body.emplace_back();
    statement.kind = kind;
    statement.line = lexer_.peek().line;
    statement.frame = frame_;
    return statement;
  }

  void parse_body(Function& function) {
    int depth = 0;
    do {
      if (lexer_.accept("{")) {
        if (++depth > kDeepestNesting) {
          lexer_.fail(fmt::format("braces are nested more than {} deep", kDeepestNesting));
        }
        add(function, Statement::Kind::kOpen);
      } else if (lexer_.accept("}")) {
        --depth;
        add(function, Statement::Kind::kClose);
      } else if (at_declaration(lexer_)) {
        for (Variable& variable : parse_declaration(lexer_)) {
          add(function, Statement::Kind::kDeclaration).variable = function.variables.size();
          function.variables.push_back(std::move(variable));
        }
      } else if (!lexer_.accept(";") && !parse_annotation()) {
        parse_statement(add(function, Statement::Kind::kInstruction));
      }
    } while (depth > 0);
  }

  void parse_statement(Statement& statement) {
    statement.forbids_unrolling = std::exchange(forbids_unrolling_, false);
    if (lexer_.accept("@")) {
      statement.guard_negated = lexer_.accept("!");
      statement.guard = lexer_.expect(Token::Kind::kName, "a predicate");
    }
    statement.name = lexer_.expect(Token::Kind::kName, "an instruction or '}'");
    if (statement.guard.empty() && lexer_.accept(":")) {
      statement.kind = Statement::Kind::kLabel;
      if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) skip_past(";");
      if (!lexer_.accept(".branchtargets")) return;
      statement.kind = Statement::Kind::kJumpTable;
    }
    while (lexer_.at(Token::Kind::kDotted)) {
      if (statement.modifiers.size() == kMostModifiers) lexer_.fail("too many modifiers");
      statement.modifiers.push_back(lexer_.next().text);
    }
    if (lexer_.accept(";")) return;
    do {
      statement.operands.push_back(parse_operand(lexer_, statement.name == "call"));
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  Lexer& lexer_;
  Module& module_;
  bool forbids_unrolling_ = false;  // For the next statement.
  std::uint32_t frame_ = 0;
  std::map<Position, std::uint32_t> frames_;  // The latest at each position.
};

}  // namespace

std::vector<Module> parse(std::string text, const std::string& file) {
  if (text.size() > kLargestText) {
    throw InputError(
        fmt::format("{}: PTX may be at most {} MiB", printable(file), kLargestText >> 20));
  }
  const auto shared_text = std::make_shared<const std::string>(std::move(text));
  Lexer lexer(*shared_text, file);
  std::vector<Module> modules;
  for (;;) {
    if (at_banner(lexer)) lexer.skip_to_module();
    if (lexer.at(Token::Kind::kEnd)) break;
    Module& module = modules.emplace_back();
    module.text = shared_text;
    module.file = file;
    ModuleParser(lexer, module).parse();
  }
  if (modules.empty()) throw InputError(fmt::format("{}: holds no PTX", printable(file)));
  return modules;
}

}  // namespace spatter::ptx
