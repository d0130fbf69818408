#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace phyto {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);

/// UTF-8 text as Windows programs save it starts with one.
inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// A file that appears under its name whole, on `commit`, or not at all. Creates its folder.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  std::ostream& stream() { return stream_; }
  void commit();

 private:
  fs::path path_;
  fs::path partial_;
  std::ofstream stream_;
};

void write_file(const fs::path& path, std::string_view content);

/// XXH3 of 128 bits in hexadecimal, as `xxh128sum` prints it.
std::string checksum(std::string_view content);

/// Whether a folder entry is the operating system's or a tool's rather than the user's.
bool is_hidden(const fs::path& path);
/// The sorted names, less the extension, of the files in `folder` that have it.
std::vector<std::string> file_stems(const fs::path& folder, std::string_view extension);
/// Whether `folder` exists and holds anything that is not hidden.
bool holds_files(const fs::path& folder);

}  // namespace phyto
