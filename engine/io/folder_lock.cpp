#include "engine/io/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/core/error.h"

namespace phyto {

FolderLock::FolderLock(const fs::path& folder, const std::string& job) {
  if (fs::exists(folder) && !fs::is_directory(folder)) throw Error(folder.string() + " is a file, not a folder");
  fs::create_directories(folder);
  descriptor_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw Error("another " + job + " is using " + folder.string());
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace phyto
