// What `save` does to the file system.
#include <iterator>

#include "check.hpp"
#include "files.hpp"

namespace fs = std::filesystem;
using surefoot::Mlp;

TEST(saving_replaces_a_file_and_leaves_no_draft) {
  const files::Scratch scratch;
  const fs::path path = scratch.folder / "model";
  Mlp({1, 1}).save(path);
  Mlp({2, 1}).save(path);
  CHECK(Mlp::load(path).sizes()[0] == 2);
  CHECK_THROWS(fs::filesystem_error, Mlp({1, 1}).save(scratch.folder));
  CHECK_THROWS(fs::filesystem_error, Mlp({1, 1}).save(scratch.folder / "absent" / "model"));
  CHECK(std::distance(fs::directory_iterator(scratch.folder), {}) == 1);
}

#ifdef __linux__
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// These stand in for the C library's, to see the modes of what is synced, and of a draft just
// before it gets its permissions.
static std::vector<mode_t> synced, before_chmod;

extern "C" int fsync(int handle) {
  struct stat status;
  if (fstat(handle, &status) == 0) synced.push_back(status.st_mode);
  return static_cast<int>(syscall(SYS_fsync, handle));
}

extern "C" int fchmod(int handle, mode_t mode) noexcept {
  struct stat status;
  if (fstat(handle, &status) == 0) before_chmod.push_back(status.st_mode);
  return static_cast<int>(syscall(SYS_fchmod, handle, mode));
}

TEST(a_draft_is_private_from_the_start_and_its_folder_is_synced) {
  const files::Scratch scratch;
  const fs::path path = scratch.folder / "model";
  const mode_t usual = umask(022);
  Mlp({1, 1}).save(path);
  CHECK(fs::status(path).permissions() == fs::perms{0644});
  for (const mode_t mode : {0600, 0640}) {
    chmod(path.c_str(), mode);
    synced.clear();
    before_chmod.clear();
    Mlp({1, 1}).save(path);
    CHECK(before_chmod == std::vector<mode_t>{S_IFREG | 0600});
    CHECK(synced.size() == 2 && synced[0] == (S_IFREG | mode) && S_ISDIR(synced[1]));
    CHECK(fs::status(path).permissions() == fs::perms(mode));
  }
  umask(usual);
}
#endif
