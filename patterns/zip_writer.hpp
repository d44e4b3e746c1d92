#pragma once

#include <memory>
#include <ostream>
#include <string>

struct archive;

namespace spatter {

/// Writes an uncompressed zip archive, as numpy.savez does. Throws std::runtime_error.
class ZipWriter {
 public:
  explicit ZipWriter(std::ostream& out);

  void add(const std::string& name, std::string_view contents);
  void finish();

 private:
  void ensure(bool succeeded) const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace spatter
