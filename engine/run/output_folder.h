#pragma once

#include "engine/io/find_photos.h"
#include "engine/io/records.h"

namespace phyto {

/// Readies `folder` for a run and returns its records, less those of photos that are gone.
/// Throws Error, having changed nothing, if that would replace anything but an earlier state of the
/// same run. With `overwrite`, it removes an earlier run's own files instead.
std::unique_ptr<Records> open_output(const fs::path& folder, const FoundPhotos& photos,
                                     const std::string& fingerprint, bool overwrite);

/// Those of the run in `folder` that still exist.
std::vector<fs::path> earlier_photos(const fs::path& folder);

}  // namespace phyto
