#include "patterns/deck_json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "patterns/deck.hpp"
#include "patterns/index_files.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

using Json = nlohmann::json;

// The file's characters, with each trailing comma turned into a space: real decks have them, and
// this keeps the parser's line and column numbers true.
class LenientChars {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  LenientChars() = default;
  explicit LenientChars(InputFile& file) : file_(&file) { ++*this; }

  char operator*() const { return current_; }
  bool operator==(const LenientChars& other) const { return file_ == other.file_; }

  LenientChars& operator++() {
    const std::string_view rest = file_->peek();
    if (rest.empty()) {
      file_ = nullptr;
      return *this;
    }
    current_ = rest[0];
    file_->skip(1);
    // The parser keeps every character since the last value, so that stretch needs a bound.
    if (++since_comma_ > kLongestValue) {
      throw InputError("a value or a run of spaces is past the limit of 16 MiB");
    }
    if (in_string_) {
      in_string_ = escaped_ || current_ != '"';
      escaped_ = !escaped_ && current_ == '\\';
    } else if (current_ == '"') {
      in_string_ = true;
    } else if (current_ == ',') {
      since_comma_ = 0;
      if (closes_next()) current_ = ' ';
    }
    return *this;
  }

 private:
  static constexpr std::size_t kLongestValue = std::size_t{16} << 20;

  bool closes_next() {
    for (const char c : file_->peek(InputFile::kWindow)) {
      if (c > ' ') return c == ']' || c == '}';
    }
    return false;
  }

  InputFile* file_ = nullptr;
  std::size_t since_comma_ = 0;
  char current_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

// nlohmann's SAX interface. Nesting deeper than deck, entry, list is refused on sight.
class Handler {
 public:
  bool null() { throw InputError("null is not a value"); }
  bool boolean(bool value) { return scalar(value ? "true" : "false"); }
  bool number_integer(Index value) {
    return in_list() ? index(value) : scalar(std::to_string(value));
  }
  bool number_unsigned(std::uint64_t value) {
    return value <= INT64_MAX ? number_integer(static_cast<Index>(value))
                              : scalar(std::to_string(value));
  }
  bool number_float(double /*rounded*/, const std::string& text) { return scalar(text); }
  bool string(const std::string& text) { return scalar(text); }
  bool binary(const Json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*size*/) {
    if (in_entry_ || !list_.empty()) throw InputError("an object cannot stand here");
    if (entries_.size() == kMostEntries) {
      throw InputError(fmt::format("the deck is past the limit of {} entries", kMostEntries));
    }
    entries_.emplace_back();
    in_entry_ = true;
    return true;
  }
  bool key(const std::string& text) {
    key_ = Entry::canonical(text);
    return true;
  }
  bool end_object() {
    in_entry_ = false;
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    bool& open = in_entry_ ? in_value_list_ : in_deck_;
    if (open) throw InputError("a list cannot hold a list");
    open = true;
    return true;
  }
  bool end_array() {
    if (!in_entry_) return true;
    in_value_list_ = false;
    return store(IndexList(std::exchange(list_, {})));
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    throw InputError(printable(message.substr(0, 240)));
  }

  /// Where the parser stands, for a message.
  std::string place() const {
    if (!in_entry_)
      return entries_.empty() ? "" : fmt::format("after entry {}: ", entries_.size() - 1);
    return fmt::format("entry {}: {}", entries_.size() - 1,
                       key_.empty() ? "" : key_place(key_) + ": ");
  }

  std::vector<Entry> finish() {
    if (!list_.empty()) return {entry_of_list(std::move(list_))};
    if (entries_.empty()) throw InputError("the deck has no entries");
    return std::move(entries_);
  }

 private:
  bool in_list() const { return in_entry_ ? in_value_list_ : in_deck_ && entries_.empty(); }

  bool index(Index value) {
    require_room(++indices_);
    list_.push_back(value);
    return true;
  }

  bool scalar(const std::string& text) {
    if (in_list()) return index(parse_integer(text));
    if (!in_entry_) throw InputError(in_quotes(text) + " is not an entry, which is an object");
    return store(text);
  }

  bool store(Entry::Value value) {
    entries_.back().set(std::exchange(key_, {}), std::move(value));
    return true;
  }

  std::vector<Entry> entries_;
  std::vector<Index> list_;
  std::string_view key_;
  Index indices_ = 0;
  bool in_deck_ = false;
  bool in_entry_ = false;
  bool in_value_list_ = false;
};

}  // namespace

std::vector<Entry> read_json_deck(InputFile& file) {
  Handler handler;
  try {
    Json::sax_parse(LenientChars(file), LenientChars(), &handler);
  } catch (const InputError& error) {
    throw InputError(handler.place() + error.what());
  }
  return handler.finish();
}

}  // namespace spatter
