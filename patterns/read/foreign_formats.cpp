#include "patterns/read/foreign_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace spatter {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view sign;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view kSaveAsCsv = "save the sheet as CSV";
constexpr std::string_view kFromMatlab =
    "load it with scipy.io.loadmat (h5py for version 7.3), then use scipy.io.mmwrite or numpy.save";
constexpr std::string_view kFromNetcdf =
    "load the array with netCDF4 or xarray, then use numpy.save";
constexpr std::string_view kFromPickle = "load it in Python, then use numpy.save";
constexpr std::string_view kDownload = "download the data itself";

constexpr auto kByMagic = std::to_array<Format>({
    {"MATLAB ", "a MATLAB file", kFromMatlab},
    {"\x89HDF", "an HDF5 or NetCDF-4 file", "load the array with h5py, then use numpy.save"},
    {"CDF\x01", "a NetCDF file", kFromNetcdf},
    {"CDF\x02", "a NetCDF file", kFromNetcdf},
    {"CDF\x05", "a NetCDF file", kFromNetcdf},
    {"PAR1\x15", "a Parquet file", "convert it with pandas.read_parquet(...).to_csv(...)"},
    {"ARROW1", "an Arrow file", "convert it with pandas.read_feather(...).to_csv(...)"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook", kSaveAsCsv},
    {"\x80\x02", "a Python pickle", kFromPickle},
    {"\x80\x03", "a Python pickle", kFromPickle},
    {"\x80\x04\x95", "a Python pickle", kFromPickle},
    {"\x80\x05\x95", "a Python pickle", kFromPickle},
    {"\0\x12\x7b\x50"sv, "a PETSc matrix",
     "write it with -mat_view ascii:A.mtx:ascii_matrixmarket"},
    {"7z\xbc\xaf", "a 7-Zip archive", "unpack it with '7z x'"},
    {"Rar!\x1a", "a RAR archive", "unpack it with 'unrar x'"},
    {"\x1f\x8b", "gzip data within a packed file", "unpack the outer one"},
    {"<!DOCTYPE", "a web page", kDownload},
    {"<!doctype", "a web page", kDownload},
    {"<html", "a web page", kDownload},
});

constexpr auto kByMember = std::to_array<Format>({
    {"xl/workbook.xml", "an Excel workbook", kSaveAsCsv},
    {"META-INF/manifest.xml", "an OpenDocument file", kSaveAsCsv},
    {"/data.pkl", "a PyTorch file", "convert it with numpy.save(..., torch.load(...).numpy())"},
});

[[noreturn]] void refuse(const Format& format) {
  throw InputError(fmt::format("this is {}, which is not read; {}", format.name, format.advice));
}

// Its third line starts with a type such as "RUA", and its fourth with a Fortran format.
bool is_rutherford_boeing(std::string_view start) {
  const std::vector<std::string_view> lines = split(start.substr(0, 512), '\n');
  return lines.size() > 3 && lines[2].find(' ') == 3 && lines[3].starts_with('(') &&
         std::string_view("aeAE").find(lines[2][2]) != std::string_view::npos;
}

}  // namespace

void refuse_foreign_file(InputFile& file) {
  const std::string_view start = file.peek(512);
  for (const Format& format : kByMagic) {
    if (start.starts_with(format.sign)) refuse(format);
  }
  if (file.extension() == ".graph" || file.extension() == ".gr") {
    refuse({"", "a METIS or DIMACS graph",
            "write each edge as a line 'from to' of a .txt file, and give that with --matrix or "
            "--as=pairs"});
  }
  if (is_rutherford_boeing(start)) {
    refuse({"", "a Rutherford-Boeing or Harwell-Boeing matrix",
            "take SuiteSparse's Matrix Market download, or convert it with "
            "scipy.io.mmwrite('A.mtx', scipy.io.hb_read('A.rb'))"});
  }
}

void refuse_foreign_archive(const Members& members) {
  for (const Format& format : kByMember) {
    if (std::ranges::any_of(members, [&](const auto& name) { return name.ends_with(format.sign); }))
      refuse(format);
  }
}

}  // namespace spatter
