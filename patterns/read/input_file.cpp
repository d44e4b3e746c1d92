#include "patterns/read/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace spatter {
namespace {

namespace fs = std::filesystem;

// macOS adds a hidden twin of each file to its archives.
bool is_hidden(const fs::path& member) { return member.filename().string().starts_with('.'); }

bool is_paperwork(const fs::path& member) {
  const std::string name = lower_case(member.stem().string());
  return name == "readme" || name == "license" || name == "licence";
}

}  // namespace

std::string only_member(const Members& members) {
  Members data = members;
  std::erase_if(data, is_paperwork);
  if (data.size() == 1) return data[0];
  if (data.empty()) throw InputError("the archive holds no data");
  throw InputError(fmt::format("the archive holds {} files ({}); unpack it, and give one of them",
                               data.size(), quoted_list(data)));
}

InputFile::InputFile(const fs::path& path, const ChooseMember& choose) : path_(path) {
  source_ = std::make_unique<Unpacker>(path, raw_index_bytes(extension()) == 0);
  std::optional<std::string> name = source_->next_member();
  if (!source_->is_archive()) {
    ended_ = !name;
    require_data();
    return;
  }
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    throw InputError("an archive cannot be read from a pipe; give its file");
  for (; name; name = source_->next_member()) {
    if (!is_hidden(*name)) members_.push_back(*name);
  }
  if (members_.empty()) throw InputError("it holds no data");
  open_member(choose(members_));
}

void InputFile::open_member(const std::string& name) {
  // It goes on from where it is, so members that are opened in order cost one reading.
  const auto comes_later = [&] {
    std::optional<std::string> found;
    while ((found = source_->next_member()) && found != name) {
    }
    return found.has_value();
  };
  if (member_.empty() || !comes_later()) {
    source_ = std::make_unique<Unpacker>(path_, true);
    if (!comes_later()) throw InputError("the archive has no " + in_quotes(name));
  }
  member_ = name;
  next_ = end_ = lines_ = 0;
  ended_ = false;
  require_data();
}

void InputFile::require_data() {
  if (peek().empty()) throw InputError("the file is empty");
  if (peek().starts_with("version https://git-lfs")) {
    throw InputError(
        "this is a Git LFS pointer, not the data. In the clone that it came from, run "
        "'git lfs install && git lfs pull'");
  }
}

std::string InputFile::extension() const {
  return lower_case(
      (member_.empty() ? unpacked_name(path_) : fs::path(member_)).extension().string());
}

void InputFile::refill() {
  if (ended_) return;
  std::memmove(window_.data(), window_.data() + next_, end_ - next_);
  end_ -= next_;
  next_ = 0;
  while (!ended_ && end_ < window_.size()) {
    const std::size_t got = source_->read(std::span(window_).subspan(end_));
    end_ += got;
    ended_ = got == 0;
  }
}

void InputFile::start_text() {
  const std::string_view start = peek(512).substr(0, 512);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    throw InputError("the file is UTF-16; save it as UTF-8");
  }
  if (start.find('\0') != std::string_view::npos) {
    throw InputError(
        "the file is not text (raw indices need a name that ends in .sbin for 64 bits, or in "
        ".i32)");
  }
  if (start.starts_with("\xef\xbb\xbf")) skip(3);
}

std::optional<std::string_view> InputFile::read_line() {
  const std::string_view rest = peek(kWindow);
  if (rest.empty()) return {};
  ++lines_;
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != '\n' && rest[end] != '\r') ++end;
  if (end + 2 > kWindow) {
    throw InputError("the line is past the limit of 1 MiB");
  }
  skip(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
  return rest.substr(0, end);
}

fs::path unpacked_name(const fs::path& path) {
  const std::string last = lower_case(path.extension().string());
  const bool is_packed = last == ".gz" || last == ".bz2" || last == ".xz" || last == ".zst";
  return is_packed ? path.stem() : path.filename();
}

int raw_index_bytes(std::string_view extension) {
  if (extension == ".i32") return 4;
  return extension == ".sbin" || extension == ".idx" || extension == ".i64" ? 8 : 0;
}

}  // namespace spatter
