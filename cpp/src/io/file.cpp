#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace surefoot::detail {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
File open_to_read(const fs::path& path) { return File(_wfopen(path.c_str(), L"rb")); }
File open_to_change(const fs::path& path) { return File(_wfopen(path.c_str(), L"r+b")); }
void keep_access(std::FILE*, const fs::path&) {}

// A new file takes its folder's access list.
File create(const fs::path& path, bool /*is_private*/) {
  const int handle =
      _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return File(handle < 0 ? nullptr : _fdopen(handle, "wb"));
}

int sync_file(std::FILE* file) { return _commit(_fileno(file)); }
int sync_folder(const fs::path&) { return 0; }  // The C runtime cannot open a folder.
std::int64_t size_of(std::FILE* file) { return _filelengthi64(_fileno(file)); }
#else
File open_to_read(const fs::path& path) { return File(std::fopen(path.c_str(), "rb")); }
File open_to_change(const fs::path& path) { return File(std::fopen(path.c_str(), "r+b")); }

// Some file systems have no owners or modes. A group that cannot be kept passes no rights on.
void keep_access(std::FILE* draft, const fs::path& target) {
  struct stat old;
  if (stat(target.c_str(), &old) != 0) return;
  const int handle = fileno(draft);
  const bool has_group = fchown(handle, old.st_uid, old.st_gid) == 0 ||
                         fchown(handle, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(handle, old.st_mode & (has_group ? 07777 : 07707));
}

File create(const fs::path& path, bool is_private) {
  const int handle =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
  return File(handle < 0 ? nullptr : fdopen(handle, "wb"));
}

int sync_file(std::FILE* file) { return fsync(fileno(file)); }

// Returns EIO or 0: some folders cannot be opened or synced, and saving in them must still work.
int sync_folder(const fs::path& path) {
  const File folder = open_to_read(path);
  return folder && sync_file(folder.get()) != 0 && errno == EIO ? EIO : 0;
}

std::int64_t size_of(std::FILE* file) {
  return std::fseek(file, 0, SEEK_END) ? 0 : std::ftell(file);
}
#endif

[[noreturn]] void fail_on(const fs::path& path, int code) {
  throw fs::filesystem_error("surefoot", path, std::error_code(code, std::generic_category()));
}

// The file that `path` leads to, which need not be there yet.
fs::path target_of(const fs::path& path) {
  fs::path target = fs::weakly_canonical(fs::absolute(path));  // It refuses a loop of links.
  while (fs::is_symlink(target))
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  return target;
}

}  // namespace

fs::path open_draft(const fs::path& path, const fs::path& folder) {
  const fs::path target = target_of(path);
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old))
    fail_on(path, fs::is_directory(old) ? EISDIR : EINVAL);
  const fs::path draft = (folder.empty() ? target.parent_path() : folder) /
                         (".surefoot-" + std::to_string(std::random_device()()));
  if (!create(draft, fs::exists(old))) fail_on(path, errno);
  return draft;
}

void commit_draft(const fs::path& draft, const fs::path& path) {
  const fs::path target = target_of(path);
  {
    const File file = open_to_change(draft);
    if (file) keep_access(file.get(), target);
    if (!file || sync_file(file.get()) != 0) fail_on(path, errno);
  }
  std::error_code error;
  fs::rename(draft, target, error);
  if (error) throw fs::filesystem_error("surefoot", path, error);
  if (const int code = sync_folder(target.parent_path())) fail_on(path, code);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  const fs::path draft = open_draft(path, {});
  try {
    File file = open_to_change(draft);
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fclose(file.release()) != 0) {
      fail_on(path, errno);
    }
    commit_draft(draft, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

InputFile::InputFile(const fs::path& path) : path_(path) {
  if (fs::is_directory(path)) fail_on(path, EISDIR);
  file_ = open_to_read(path);
  if (!file_) fail_on(path, errno);
}

std::uint64_t InputFile::size() { return std::max<std::int64_t>(size_of(file_.get()), 0); }

std::string InputFile::first_bytes(std::uint64_t count) {
  std::string bytes;
  if (count > bytes.max_size()) fail_on(path_, EFBIG);
  bytes.resize(static_cast<std::size_t>(count));
  std::rewind(file_.get());
  if (std::fread(bytes.data(), 1, bytes.size(), file_.get()) != count) fail_on(path_, EIO);
  return bytes;
}

}  // namespace surefoot::detail
