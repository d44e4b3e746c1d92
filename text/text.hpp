#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spatter {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The trimmed fields between separators; empty ones are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `text` with control characters and invalid UTF-8 spelled \xNN, safe for terminals and JSON.
std::string printable(std::string_view text);

/// A user's text for a message: printable, cut to a sensible length, in quotes.
std::string in_quotes(std::string_view text);

/// The first few of a user's texts, each in_quotes().
std::string quoted_list(const std::vector<std::string>& texts);

/// printable(text) as a JSON string.
std::string json_string(std::string_view text);

/// `text` with each absolute path cut to its last part, for files that get sent to others.
std::string without_folders(std::string_view text);

/// A file as such files name it: from the current folder if it lies below that, or else by its
/// name.
std::string shareable_path(std::string_view path);

/// `text` as one word of a shell command, quoted if it must be.
std::string shell_word(std::string_view text);

/// Which of `words` is `text`, in any letter case. Throws InputError, listing them.
std::size_t position_among(std::string_view text, const std::vector<std::string_view>& words);

/// The candidate that the fewest edits turn `word` into.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace spatter
