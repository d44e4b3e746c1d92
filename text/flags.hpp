#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace spatter {

using Words = std::vector<std::string>;

/// A program's flags, with their help. `names` has commas between a flag's spellings.
class Flags {
 public:
  /// Is called each time that its flag is given. Its InputError gets the flag's name in front.
  using Setter = std::function<void(const std::string&)>;

  /// It starts with --help and --version.
  explicit Flags(std::string program);
  ~Flags();

  /// The flags that follow stand under this title in the help.
  void start_group(std::string title) { group_ = std::move(title); }
  void add(const std::string& names, const std::string& value, const std::string& help, Setter set,
           bool may_be_empty = false);
  /// A flag that may stand without its value, which is then `implied`.
  void add_optional(const std::string& names, const std::string& value, const std::string& help,
                    const std::string& implied, const Setter& set);
  void add_switch(const std::string& names, const std::string& help, bool& target);

  /// Returns the words that are not flags. With `ends_at_word`, they are the first such word and
  /// all that follows it, which belongs to another program. Throws InputError.
  Words parse(const Words& arguments, bool ends_at_word = false);
  bool was_given(const std::string& name) const;
  /// What to print if --version or --help was given. The help has the flags between these texts.
  std::optional<std::string> answer(std::string_view head, std::string_view foot) const;

 private:
  CLI::Option* option_of(const std::string& word) const;

  std::unique_ptr<CLI::App> app_;
  std::string group_ = "Options";
};

}  // namespace spatter
