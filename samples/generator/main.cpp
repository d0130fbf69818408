// phyto-samples FOLDER: draws the sample data set.

#include <iostream>

#include "samples/generator/generator.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: phyto-samples FOLDER");
  phyto::samples::write_dataset(argv[1], 48, {640, 480});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
