// The .csv and .strew formats.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>
#include <sstream>

#include "io/layout/formats.hpp"
#include "layout/sample.hpp"
#include "strew/io.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace strew {
namespace {

using test::fails_with;
using test::sample_layout;

constexpr std::string_view kHeader = "layer,asset,id,x,y,z,qx,qy,qz,qw,sx,sy,sz\n";

std::string written(const Layout& layout, std::string_view name) {
  const test::TempFolder folder;
  replay(layout, *open_layout(folder / name));
  return test::read_text(folder / name);
}

Layout from_native(std::string_view bytes) {
  return decode_native_layout(bytes_of(bytes), "a.strew");
}

Layout from_csv(std::string_view text) {
  Warnings warnings;
  return decode_csv_layout(bytes_of(text), "a.csv", warnings);
}

std::vector<std::tuple<std::string, std::string, double, double, double>> places(
    const Layout& layout) {
  std::vector<std::tuple<std::string, std::string, double, double, double>> all;
  for (const Cluster& cluster : layout.instances.clusters) {
    const LayerInfo& layer = layout.info.layers.at(cluster.layer);
    for (std::size_t i = cluster.first; i < cluster.first + cluster.count; ++i) {
      const Point at = world_position(layout.instances, cluster, i);
      all.emplace_back(layer.name, layer.assets.at(cluster.asset).name, at.x, at.y, at.z);
    }
  }
  return all;
}

void expect_same_instances(const Layout& read, const Layout& original) {
  EXPECT_TRUE(places(read) == places(original));
  EXPECT_TRUE(read.instances.ids == original.instances.ids);
  EXPECT_TRUE(read.instances.rotations == original.instances.rotations);
  EXPECT_TRUE(read.instances.scales == original.instances.scales);
  EXPECT_TRUE(read.instances.attributes == original.instances.attributes);
}

template <class T>
T value_at(const std::string& bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, &bytes.at(offset + sizeof value - 1) + 1 - sizeof value, sizeof value);
  return value;
}

// As another writer would, so that the checks behind the checksum are reached.
void seal(std::string& bytes) {
  NativeChecksum checksum;
  checksum.add(bytes_of(std::string_view(bytes).substr(sizeof(NativeHeader))));
  const std::uint64_t sum = checksum.finish(value_at<NativeHeader>(bytes, 0));
  std::memcpy(&bytes[56], &sum, sizeof sum);
}

TEST(Layouts, EachFormatReadsBackExactly) {
  const test::TempFolder folder;
  const Layout layout = sample_layout(20000);
  for (const char* name : {"a.CSV", "new/a.strew"}) {
    replay(layout, *open_layout(folder / name));
    Warnings warnings;
    const Layout read = read_layout(folder / name, warnings);
    expect_same_instances(read, layout);
    EXPECT_EQ(read.info.attributes.at(1).name, "tint");
    EXPECT_TRUE(warnings.empty());
  }
}

TEST(Layouts, AnEmptyOneReadsBack) {
  const Layout empty{.info = sample_layout(1).info};
  EXPECT_EQ(from_native(written(empty, "a.strew")).info.layers.size(), 2U);
  EXPECT_TRUE(from_csv(written(empty, "a.csv")).instances.ids.empty());
}

TEST(Layouts, BytesDoNotDependOnBatches) {
  const Layout once = sample_layout(5);
  Layout twice = once;
  append(twice.instances, once.instances);
  const test::TempFolder folder;
  for (const char* name : {"a.csv", "a.strew"}) {
    const auto sink = open_layout(folder / name);
    sink->begin(once.info, {});
    sink->write(once.instances);
    sink->write({});
    sink->write(once.instances);
    sink->finish();
    EXPECT_EQ(test::read_text(folder / name), written(twice, name));
  }
}

TEST(Layouts, AnUnfinishedSinkLeavesTheEarlierFile) {
  const test::TempFolder folder;
  const Layout layout = sample_layout(5);
  for (const char* name : {"a.csv", "a.strew"}) {
    auto sink = open_layout(folder.write(name, "earlier"));
    sink->begin(layout.info, {});
    sink->write(layout.instances);
    sink.reset();
    EXPECT_EQ(test::read_text(folder / name), "earlier");
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST(Layouts, RefusesWhatAFormatCannotHold) {
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"a.obj", ".strew"}, [] { open_layout("a.obj"); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"a.csv", "plain nodes"},
                         [] { check_layout_output("a.csv", {.nodes = true}); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"a.strew", "the terrain"},
                         [] { check_layout_output("a.strew", {.terrain = Terrain{}}); }));
}

TEST(Native, KeepsKeysClustersAndInfo) {
  const Layout layout = sample_layout(3);
  const Layout read = from_native(written(layout, "a.strew"));
  EXPECT_EQ(read.instances.keys, layout.instances.keys);
  EXPECT_EQ(read.instances.clusters.at(2).bounds, layout.instances.clusters[2].bounds);
  EXPECT_EQ(read.info.region, layout.info.region);
  EXPECT_EQ(read.info.georeference, layout.info.georeference);
  EXPECT_EQ(read.info.attributes.at(0).fallback, 0.1F);
  const LayerInfo& trees = read.info.layers.at(0);
  EXPECT_EQ(trees.fingerprint, ~std::uint64_t{0});
  EXPECT_EQ(trees.attributes, (std::vector<std::uint32_t>{0, 1}));
  const AssetInfo& pine = trees.assets.at(0);
  EXPECT_EQ(std::tie(pine.mesh, pine.bounds, pine.footprint, pine.cull),
            std::tuple("builtin:pine", layout.info.layers[0].assets[0].bounds, 0.4, Range{30, 40}));
  EXPECT_FALSE(trees.assets.at(1).cull);
}

TEST(Native, LiesWhereTheDocsSay) {
  const Layout layout = sample_layout(3);
  const Instances& all = layout.instances;
  const std::string bytes = written(layout, "a.strew");
  EXPECT_EQ(bytes.substr(0, 12), std::string("STREW\r\n\x1A\1\0\0\0", 12));
  EXPECT_EQ(value_at<std::uint64_t>(bytes, 16), bytes.size());
  EXPECT_EQ(bytes.at(64 + value_at<std::uint64_t>(bytes, 24) - 1), '}');
  EXPECT_EQ(value_at<std::uint64_t>(bytes, 40), 3U);
  EXPECT_EQ(value_at<std::uint64_t>(bytes, 48), 8U);
  const std::size_t entry = value_at<std::uint64_t>(bytes, 32) + 2 * 72;
  const auto block = value_at<std::uint64_t>(bytes, entry);
  const auto count = value_at<std::uint64_t>(bytes, entry + 8);
  EXPECT_EQ(block % 16, 0U);
  EXPECT_EQ(count, 4U);
  EXPECT_EQ(value_at<std::uint32_t>(bytes, entry + 16), 1U);
  EXPECT_EQ(value_at<Point>(bytes, entry + 24), (Point{5e6, -400, -5e6}));
  EXPECT_EQ(value_at<Bounds>(bytes, entry + 48), all.clusters[2].bounds);
  EXPECT_EQ(value_at<Quat>(bytes, block + 16), all.rotations[5]);
  EXPECT_EQ(value_at<std::uint64_t>(bytes, block + 16 * count + 8), all.ids[5]);
  EXPECT_EQ(value_at<Vec3>(bytes, block + 24 * count + 12), all.positions[5]);
  EXPECT_EQ(value_at<Vec3>(bytes, block + 36 * count + 12), all.scales[5]);
  EXPECT_EQ(value_at<float>(bytes, block + 48 * count + 4), all.keys[5]);
  EXPECT_EQ(value_at<float>(bytes, block + 56 * count + 12), all.attributes[1][15]);
}

TEST(Native, RefusesANewerVersionByName) {
  std::string bytes = written(sample_layout(1), "a.strew");
  bytes[8] = 2;
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"version 2", "newer Strew"}, [&] { from_native(bytes); }));
}

TEST(Native, EveryTruncationAndFlippedBitIsAnInputError) {
  const std::string whole = written(sample_layout(2), "a.strew");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    for (const std::string& bytes : {whole.substr(0, at), flipped, whole + '\0'}) {
      ASSERT_TRUE(fails_with(ErrorKind::input, {"a.strew"}, [&] { from_native(bytes); })) << at;
    }
  }
}

TEST(Native, AMutationWithARightChecksumIsRefusedOrSound) {
  const std::string whole = written(sample_layout(2), "a.strew");
  std::mt19937 random(4);
  int refusals = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = whole;
    bytes[random() % (round % 4 == 0 ? 56 : bytes.size())] = static_cast<char>(random());
    seal(bytes);
    try {
      const Layout layout = from_native(bytes);
      ASSERT_EQ(places(layout).size(), layout.instances.ids.size());
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::input);
      ASSERT_EQ(error.message().problem.find("checksum"), std::string::npos);
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 1000);
}

TEST(Csv, HoldsEveryDigitOfAPosition) {
  std::istringstream text(written(sample_layout(1), "a.csv"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    lines.push_back(line);
  }
  ASSERT_EQ(lines.size(), 5U);
  EXPECT_EQ(lines[0], "layer,asset,id,x,y,z,qx,qy,qz,qw,sx,sy,sz,phase,tint.x,tint.y,tint.z");
  EXPECT_NE(lines[1].find(",0,-0.000244140625,7,"), std::string::npos) << lines[1];
  EXPECT_NE(lines[3].find(",5000000,-400.000244140625,-4999993,"), std::string::npos) << lines[3];
  EXPECT_TRUE(lines[3].starts_with(R"("'=far, ""away""\x0a",'@rock,)")) << lines[3];
}

TEST(Csv, AnyNameStaysOneCellOfTextAndReadsBack) {
  constexpr std::string_view kLetters = "=+-@'\",; \t\r\n\\x0a";
  std::mt19937 random(5);
  for (int round = 0; round < 3000; ++round) {
    std::string name(1 + random() % 6, ' ');
    for (char& letter : name) {
      letter = kLetters[random() % kLetters.size()];
    }
    const std::string field = csv_field(name);
    ASSERT_EQ(field.find_first_of("\t\r\n"), std::string::npos) << field;
    ASSERT_NE(field.find_first_of("=+-@"), field.find_first_not_of(' ', field[0] == '"' ? 1 : 0))
        << field;
    ASSERT_EQ(field.find(";="), std::string::npos) << field;
    const Layout read = from_csv(std::string(kHeader) + field + ",a,1,0,0,0,0,0,0,1,1,1,1\n");
    ASSERT_EQ(read.info.layers.at(0).name, name) << field;
  }
}

TEST(Csv, ReadsTablesAsSpreadsheetsSaveThem) {
  const Layout clean = from_csv(fmt::format("{}a b,c,7,1.5,-2,3,0,0.6,0,0.8,1,2,1\n", kHeader));
  for (const char* text : {
           "\xEF\xBB\xBFsep=;\r\nLayer;Asset;ID;X;Y;Z;qx;qy;qz;qw;sx;sy;sz;;\r\n"
           "a b;c;7;1,5;-2;3;0;0,6;0;0,8;1;2;1;;\r\n;;;\r\n",
           "Forest\n\nid\tlayer\tasset\tx\ty\tz\tqx\tqy\tqz\tqw\tsx\tsy\tsz\tnote\n"
           "7\t\"a b\"\t c \t15E-1\t-2\t+3\t0\t.6\t0\t0.8\t1\t2\t1\t\"two\nlines\"",
       }) {
    expect_same_instances(from_csv(text), clean);
  }
}

TEST(Csv, AFaultNamesItsLineAndColumn) {
  const auto refused = [](const std::string& row, std::string_view phrase) {
    return fails_with(ErrorKind::input, {phrase}, [&] {
      from_csv(fmt::format("{}a,b,1,0,0,0,0,0,0,1,1,1,1\n{}", kHeader, row));
    });
  };
  EXPECT_TRUE(refused("a,b,2,0,0,0,0,0", "a.csv:3: qz: the value is missing"));
  EXPECT_TRUE(refused("a,b,2,nan,0,0,0,0,0,1,1,1,1\n", "a.csv:3: x: cannot use \"nan\""));
  EXPECT_TRUE(refused("a,b,2,1e9,0,0,0,0,0,1,1,1,1\n", "a.csv:3: x"));
  EXPECT_TRUE(refused("a,b,2,0,0,0,0,0,0,1,1e39,1,1\n", "a.csv:3: sx"));
  EXPECT_TRUE(refused("a,b,1.2E+18,0,0,0,0,0,0,1,1,1,1\n", "every digit"));
  EXPECT_TRUE(refused("a,b,2,0,5,0,0,0,0,0,1,1,1,1\n", "a.csv:3: the row has 14 fields"));
  EXPECT_TRUE(refused("\"a,b,2\n", "a.csv:3: a quote is never closed"));
  EXPECT_TRUE(refused("a,c,1,0,0,0,0,0,0,1,1,1,1\n", "the id 1 twice"));
  EXPECT_TRUE(fails_with(ErrorKind::input, {"a.csv:1", "no column \"qx\""},
                         [] { from_csv("layer,asset,id,x,y,z\n"); }));
}

TEST(Csv, ACutInsideARowIsNeverSilent) {
  const std::string whole = written(sample_layout(1), "a.csv");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    Warnings warnings;
    try {
      decode_csv_layout(bytes_of(std::string_view(whole).substr(0, size)), "a.csv", warnings);
      ASSERT_EQ(warnings.empty(), whole[size - 1] == '\n') << size;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::input);
    }
  }
}

TEST(Csv, AMutationIsRefusedOrSound) {
  const std::string whole = written(sample_layout(2), "a.csv");
  std::mt19937 random(6);
  for (int round = 0; round < 5000; ++round) {
    std::string text = whole;
    text[random() % text.size()] =
        round % 2 == 0 ? static_cast<char>(random()) : ",\"\ne."[round % 5];
    try {
      const Layout layout = from_csv(text);
      ASSERT_EQ(places(layout).size(), layout.instances.rotations.size());
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::input);
    }
  }
}

}  // namespace
}  // namespace strew
