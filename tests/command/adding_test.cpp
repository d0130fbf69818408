// A run that grows through a season, while its folders are renamed, archived and reused.

#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;

namespace {

struct Season : Scratch {
  Season() {
    photograph("june/a.png", 2);
    photograph("july/a.png", 3);
    analyze("june --labelme");
  }

  void photograph(const std::string& name, int leaves) const {
    save(name,
         samples::draw({3, samples::Disease::blight, samples::Ground::paper, leaves, {600, 400}})
             .photo);
  }
  Ran analyze(const std::string& arguments) const {
    return phyto("analyze -p otsu -o out " + arguments);
  }

  std::string leaf_counts() const {
    std::string counts;
    for (const CsvRow& row : table("out/results.csv"))
      counts += row.text("image") + "=" + row.text("leaf_count") + " ";
    return counts;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(command_adding, Season)

BOOST_AUTO_TEST_CASE(a_later_date_is_added_without_analysing_the_first_again) {
  BOOST_CHECK(mentions(analyze("july --add").out, "(1 already done)"));
  BOOST_CHECK(mentions(analyze("june july").out, "(2 already done)"));
  BOOST_TEST(fs::exists(folder / "out/masks/june/a.png.png"));
}

BOOST_AUTO_TEST_CASE(corrections_and_an_audit_follow_a_photo_to_its_new_name) {
  const std::string exclusions = "Image;Leaf\r\na.png;1\r\n";
  write("out/exclude.csv", exclusions);
  Json file = read_json(folder / "out/labelme/a.png.json");
  file["shapes"].erase(file["shapes"].size() - 1);
  write("out/labelme/a.png.json", file.dump());
  analyze("june");
  BOOST_TEST(phyto("audit out").status == 0);
  write("scores.csv", "photo,severity_pct\n1,20\n");

  for (const char* arguments : {"july --add", "june july", "june july --overwrite"}) {
    BOOST_TEST(analyze(arguments).err.find("note:") == std::string::npos);
    BOOST_TEST(leaf_counts() == "july/a.png=3 june/a.png=1 ");
    BOOST_TEST(phyto("audit out --scores scores.csv").status == 0);
  }
  const Json moved = read_json(folder / "out/labelme/june/a.png.json");
  BOOST_TEST(moved.at("imagePath") == "../../../june/a.png");
  BOOST_TEST(moved.at("shapes") == file["shapes"]);
  BOOST_TEST(read_file(folder / "out/exclude.csv") == exclusions);
}

BOOST_AUTO_TEST_CASE(archived_photos_keep_their_results_and_moved_ones_count_once) {
  fs::rename(folder / "june", folder / "archive");
  BOOST_TEST(analyze("july --add").status == 0);
  BOOST_TEST(leaf_counts() == "july/a.png=3 june/a.png=2 ");
  BOOST_CHECK(mentions(phyto("audit out").out, "the 1 photos"));
  write("out/exclude.csv", "image,leaf\njune/a.png,1\n");
  BOOST_CHECK(mentions(analyze("july --add").err, "cannot be applied without"));
  BOOST_TEST(analyze("archive --add").status == 0);
  BOOST_TEST(leaf_counts() == "archive/a.png=1 july/a.png=3 ");
}

BOOST_AUTO_TEST_CASE(another_photo_of_the_same_name_replaces_nothing) {
  photograph("june/a.png", 1);
  const Ran ran = analyze("june --add");
  BOOST_TEST(ran.status == 1);
  BOOST_CHECK(mentions(ran.err, "a.png: another photo now has this name"));
  BOOST_TEST(leaf_counts() == "a.png=2 ");
  analyze("june");
  BOOST_TEST(leaf_counts() == "a.png=1 ");
}

BOOST_AUTO_TEST_CASE(a_photo_may_take_the_name_that_another_gives_up) {
  photograph("june/june/a.png", 1);
  analyze("june");
  BOOST_CHECK(mentions(analyze("july --add").out, "(2 already done)"));
  BOOST_TEST(leaf_counts() == "july/a.png=3 june/a.png=2 june/june/a.png=1 ");
}

BOOST_AUTO_TEST_CASE(merged_labelme_files_find_their_photos_and_are_never_stale) {
  for (const int leaves : {1, 3}) {
    photograph("july/a.png", leaves);
    phyto("analyze july -p otsu --labelme --shard 0/1 -o parts/0");
    BOOST_TEST(phyto("merge parts/0 -o merged").status == 0);
    const Json file = read_json(folder / "merged/labelme/a.png.json");
    BOOST_TEST(file.at("imagePath") == "../../july/a.png");
    BOOST_TEST(file.at("shapes") == read_json(folder / "parts/0/labelme/a.png.json").at("shapes"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
