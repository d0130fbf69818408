#pragma once

#include "engine/data/dataset.h"

namespace phyto {

Dataset read_index(const fs::path& index, const Roles& roles);
/// Pairs the photos under a folder with its Labelme, COCO, YOLO, VOC or mask files. With none of
/// those, each photo's class is the name of its folder.
Dataset read_folder(const fs::path& folder);

}  // namespace phyto
