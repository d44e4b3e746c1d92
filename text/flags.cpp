#include "text/flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "text/columns.hpp"
#include "text/input_error.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

namespace spatter {
namespace {

// After "--flag=", CLI11 would take the next argument for the value. No argument holds this.
const std::string kEmptyValue(1, '\0');

std::string flag_in(const std::string& word) { return word.substr(0, word.find('=')); }

}  // namespace

Flags::Flags(std::string program) : app_(std::make_unique<CLI::App>("", std::move(program))) {
  app_->allow_extras()->set_help_flag();
  app_->add_flag("-h,--help")->description("Print this help")->group(group_);
  app_->add_flag("--version")->description("Print the version")->group(group_);
}

Flags::~Flags() = default;

CLI::Option* Flags::option_of(const std::string& word) const {
  return word.starts_with('-') ? app_->get_option_no_throw(flag_in(word)) : nullptr;
}

void Flags::add(const std::string& names, const std::string& value, const std::string& help,
                Setter set, bool may_be_empty) {
  const std::string name(split(names, ',').front());
  const auto each = [=, this, set = std::move(set)](const CLI::results_t& values) {
    for (const std::string& given : values) {
      const std::string text = given == kEmptyValue ? "" : given;
      if ((text.empty() && !may_be_empty) || text == "--" || option_of(text) != nullptr)
        throw InputError(fmt::format("{} needs a value: {}", name, value));
      at_place(name, [&] { set(text); });
    }
    return true;
  };
  app_->add_option(names, each, help)->take_all()->option_text(value)->group(group_);
}

void Flags::add_optional(const std::string& names, const std::string& value,
                         const std::string& help, const std::string& implied, const Setter& set) {
  const auto or_implied = [=](const std::string& text) {
    set(text.empty() || text == "true" ? implied : text);
  };
  add(names, value, help, or_implied, true);
  app_->get_options().back()->expected(0, 1);
}

void Flags::add_switch(const std::string& names, const std::string& help, bool& target) {
  app_->add_flag(names, target, help)->group(group_);
}

Words Flags::parse(const Words& arguments, bool ends_at_word) {
  Words reversed(arguments.rbegin(), arguments.rend());
  for (std::string& word : reversed) {
    if (word.starts_with("--") && word == flag_in(word) + '=') word += kEmptyValue;
  }
  try {
    app_->prefix_command(ends_at_word)->parse(reversed);
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()) + " (see --help)");
  }
  Words words = app_->remaining();
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      words.erase(word);
      break;
    }
    if (word->starts_with('-')) {
      Words known;
      for (const CLI::Option* option : app_->get_options()) known.push_back(option->get_name());
      throw InputError(fmt::format("unknown flag {}; the nearest is {}", in_quotes(flag_in(*word)),
                                   nearest(flag_in(*word), {known.begin(), known.end()})));
    }
    if (ends_at_word) break;
  }
  return ends_at_word ? Words(arguments.end() - std::ssize(words), arguments.end()) : words;
}

bool Flags::was_given(const std::string& name) const { return app_->count(name) > 0; }

// CLI11's own help does not wrap its lines.
std::optional<std::string> Flags::answer(std::string_view head, std::string_view foot) const {
  if (was_given("--version")) return fmt::format("{} {}\n", app_->get_name(), version());
  if (!was_given("--help")) return {};
  constexpr std::size_t kIndent = 36;
  std::string text(head);
  for (const std::string& group : app_->get_groups()) {
    if (!group.empty()) text += '\n' + wrapped("", group + ':', 0);
    for (const CLI::Option* option : app_->get_options()) {
      if (group.empty() || option->get_group() != group) continue;
      const std::string flag = option->get_name(false, true) + ' ' + option->get_option_text();
      text += wrapped(padded_to(fmt::format("  {}  ", trimmed(flag)), kIndent),
                      option->get_description(), kIndent);
    }
  }
  return fmt::format("{}\n{}\n", text, foot);
}

}  // namespace spatter
