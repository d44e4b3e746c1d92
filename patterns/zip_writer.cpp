#include "patterns/zip_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

namespace spatter {

// A stream that has failed says so to its owner, who knows the file's name.
ZipWriter::ZipWriter(std::ostream& out) : archive_(archive_write_new(), archive_write_free) {
  const auto write = [](archive* /*zip*/, void* stream, const void* bytes, std::size_t size) {
    static_cast<std::ostream*>(stream)->write(static_cast<const char*>(bytes),
                                              static_cast<std::streamsize>(size));
    return static_cast<la_ssize_t>(size);
  };
  ensure(archive_write_set_format_zip(archive_.get()) == ARCHIVE_OK &&
         archive_write_zip_set_compression_store(archive_.get()) == ARCHIVE_OK &&
         archive_write_set_bytes_per_block(archive_.get(), 0) == ARCHIVE_OK &&
         archive_write_open(archive_.get(), &out, nullptr, write, nullptr) == ARCHIVE_OK);
}

void ZipWriter::add(const std::string& name, std::string_view contents) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), std::ssize(contents));
  ensure(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK &&
         archive_write_data(archive_.get(), contents.data(), contents.size()) ==
             std::ssize(contents));
}

void ZipWriter::finish() { ensure(archive_write_close(archive_.get()) == ARCHIVE_OK); }

void ZipWriter::ensure(bool succeeded) const {
  if (succeeded) return;
  const char* const cause = archive_error_string(archive_.get());
  throw std::runtime_error(std::string("cannot write the archive: ") +
                           (cause != nullptr ? cause : "it is too large"));
}

}  // namespace spatter
