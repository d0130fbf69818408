// phyto-samples FOLDER: draws the data set in samples/. With --trial, it draws a trial instead.

#include <iostream>

#include "samples/generator/generator.h"
#include "samples/generator/trial.h"

int main(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--trial") {
    for (const auto& [treatment, area] : phyto::samples::write_trial(argv[2]))
      std::cout << treatment << ": true AUDPC " << area << '\n';
    return 0;
  }
  if (argc != 2) {
    std::cerr << "usage: phyto-samples [--trial] FOLDER\n";
    return 2;
  }
  phyto::samples::write_dataset(argv[1], 48, {640, 480});
  return 0;
}
