// Files on POSIX systems and on Windows. Every failure throws std::filesystem::filesystem_error.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <surefoot/export.hpp>

namespace surefoot::detail {

// `path` holds its old bytes or the new ones at every moment, and the new ones are on the disk on
// return. It keeps its mode, its group and if possible its owner, and until then nobody else can
// read the new bytes. A link is written through.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

// The same in two steps, for a caller that writes the bytes itself. The first makes an empty draft
// in `folder`, or if that is empty beside the file. The caller removes a draft that it gives up.
SUREFOOT_EXPORT std::filesystem::path open_draft(const std::filesystem::path& path,
                                                 const std::filesystem::path& folder);
SUREFOOT_EXPORT void commit_draft(const std::filesystem::path& draft,
                                  const std::filesystem::path& path);

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  std::uint64_t size();
  std::string first_bytes(std::uint64_t count);

 private:
  std::filesystem::path path_;
  File file_;
};

}  // namespace surefoot::detail
