#include "patterns/read/deck_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "patterns/read/deck.hpp"
#include "patterns/read/index_table.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

using Json = nlohmann::json;

// The file's text a block at a time, with each trailing comma turned into a space: real decks have
// them, and this keeps the parser's line and column numbers true.
class LenientBlocks {
 public:
  explicit LenientBlocks(InputFile& file) : file_(file) {}

  /// Empty at the end of the file.
  std::string_view next() {
    const std::string_view ahead = file_.peek(InputFile::kWindow);
    block_ = ahead.substr(0, InputFile::kWindow / 16);
    // The parser keeps every character since the last value, so that stretch needs a bound.
    since_comma_ += block_.size();
    if (since_comma_ > kLongestValue)
      throw InputError("a value or a run of spaces is past the limit of 16 MiB");
    for (std::size_t i = 0; i < block_.size(); ++i) {
      if (in_string_) {
        in_string_ = escaped_ || ahead[i] != '"';
        escaped_ = !escaped_ && ahead[i] == '\\';
      } else if (ahead[i] == '"') {
        in_string_ = true;
      } else if (ahead[i] == ',') {
        since_comma_ = 0;
        if (closes(ahead.substr(i + 1))) block_[i] = ' ';
      }
    }
    file_.skip(block_.size());
    return block_;
  }

 private:
  static constexpr std::size_t kLongestValue = std::size_t{16} << 20;

  static bool closes(std::string_view rest) {
    const auto* next = std::ranges::find_if(rest, [](char c) { return c > ' '; });
    return next != rest.end() && (*next == ']' || *next == '}');
  }

  InputFile& file_;
  std::string block_;
  std::size_t since_comma_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

class BlockIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  BlockIterator() = default;
  explicit BlockIterator(LenientBlocks& blocks) : blocks_(&blocks), rest_(blocks.next()) {}

  char operator*() const { return rest_.front(); }
  bool operator==(const BlockIterator& other) const { return rest_.empty() == other.rest_.empty(); }
  BlockIterator& operator++() {
    rest_.remove_prefix(1);
    if (rest_.empty()) rest_ = blocks_->next();
    return *this;
  }

 private:
  LenientBlocks* blocks_ = nullptr;
  std::string_view rest_;
};

bool is_zero(std::string_view text) { return trimmed(text) == "0" || trimmed(text) == "0.0"; }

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
    if (key_ == "source" && !in_value_list_) return in_source_ = true;
    if (in_entry_ || !list_.empty()) throw InputError("an object cannot stand here");
    if (entries_.size() == kMostEntries) {
      throw InputError(fmt::format("the deck is past the limit of {} entries", kMostEntries));
    }
    entries_.emplace_back();
    in_entry_ = true;
    return true;
  }
  bool key(const std::string& text) {
    key_ = Entry::canonical(in_source_ ? "source." + text : text);
    return true;
  }
  bool end_object() {
    in_entry_ = std::exchange(in_source_, false);
    key_ = {};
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

  JsonDeck finish() {
    if (!list_.empty()) return std::move(list_);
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
    // Spatter 1.x takes a seed of 0 as off. The flag --random=0 is a seed, as in 2.1.
    return store(key_ == "random" && is_zero(text) ? "false" : text);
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
  bool in_source_ = false;
};

}  // namespace

JsonDeck read_json_deck(InputFile& file) {
  Handler handler;
  try {
    LenientBlocks blocks(file);
    Json::sax_parse(BlockIterator(blocks), BlockIterator(), &handler);
  } catch (const InputError& error) {
    throw InputError(handler.place() + error.what());
  }
  return handler.finish();
}

}  // namespace spatter
