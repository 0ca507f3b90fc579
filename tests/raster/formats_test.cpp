// Each format, whole and damaged.

#include <Imath/half.h>
#include <gtest/gtest.h>
#include <stb/stb_image.h>

#include <cmath>
#include <random>

#include "io/raster/open.hpp"
#include "raster/samples.hpp"
#include "support/errors.hpp"

namespace strew::test {
namespace {

std::vector<NamedFile> every_file() {
  std::vector<NamedFile> files = deep_files(hills(13, 13));
  for (const NamedFile& file : shallow_files(hills(13, 13, 255))) {
    files.push_back(file);
  }
  return files;
}

TEST(Formats, EveryLosslessFormatGivesTheSameHeights) {
  Loader loader;
  const Grid grid = hills(33, 33);
  for (const NamedFile& file : deep_files(grid)) {
    loader.folder.write(file.name, file.bytes);
    EXPECT_EQ(loader.heights({file.name}).values, grid.values) << file.name;
    EXPECT_EQ(loader.said(), "");
    EXPECT_TRUE(is_raster_file(loader.folder / file.name));
  }
}

TEST(Formats, EightBitFormatsGiveTheSameHeights) {
  Loader loader;
  const Grid grid = hills(33, 33, 255);
  for (const NamedFile& file : shallow_files(grid)) {
    loader.folder.write(file.name, file.bytes);
    const Grid read = loader.heights({file.name});
    ASSERT_EQ(read.values.size(), grid.values.size());
    for (std::size_t at = 0; at < grid.values.size(); ++at) {
      ASSERT_NEAR(read.values[at], grid.values[at], file.name == "a.jpg" ? 2 : 0) << file.name;
    }
    EXPECT_EQ(loader.said(), "");
  }
}

TEST(Formats, AreToldByContent) {
  Loader loader;
  const Grid grid = hills(9, 9);
  for (const NamedFile& file : deep_files(grid)) {
    if (file.name != "a.r16" && file.name != "a.RAW" && file.name != "a.r32") {
      EXPECT_TRUE(is_raster_file(loader.folder.write("no extension", file.bytes))) << file.name;
      loader.folder.write("misnamed.png", file.bytes);
      EXPECT_EQ(loader.heights({"misnamed.png"}).values, grid.values) << file.name;
    }
  }
  EXPECT_FALSE(is_raster_file(loader.folder.write("recipe.json", "{}")));
  // Raw heights may happen to start as a BMP does.
  loader.folder.write("a.r16", "BMBMBMBM");
  EXPECT_EQ(loader.heights({"a.r16"}).values, std::vector<float>(4, 'B' + 256 * 'M'));
}

TEST(Formats, TextReadsTheSameHoweverItWasSaved) {
  Loader loader;
  for (const std::string text :
       {"ncols 2\nnrows 2\ncellsize 1\n1 2\n3 4\n", "P2\n2 2\n9\n1 2\n3 4"}) {
    std::string wide = "\xFF\xFE";
    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : text) {
      wide += std::string{letter, '\0'};
      windows += letter == '\n' ? " \t\r\n" : std::string{letter};
    }
    for (const std::string& saved : {text, windows}) {
      loader.folder.write("é ü.TXT", saved);
      EXPECT_EQ(loader.heights({"é ü.TXT"}).values, (std::vector<float>{1, 2, 3, 4}));
    }
    const std::string name = text.starts_with("P2") ? "wide.pgm" : "wide.asc";
    loader.folder.write(name, wide);
    EXPECT_TRUE(fails_with(ErrorKind::input, {name, "UTF-8"}, [&] { loader.load({name}); }));
  }
  loader.folder.write("a.asc", "ncols 2\nnrows 1\ncellsize 2,5\n1,5 +2e1");
  EXPECT_EQ(loader.heights({"a.asc"}).values, (std::vector<float>{1.5, 20}));
  loader.folder.write("a.asc", "ncols 2\nnrows 1\ncellsize 1\n1 two");
  EXPECT_TRUE(fails_with(ErrorKind::input, {"a.asc:4", "two"}, [&] { loader.load({"a.asc"}); }));
}

TEST(Formats, PngAgreesWithAnotherDecoder) {
  STREW_NEEDS_DATA();
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(data_path("pngsuite"))) {
    const Image image = read_image(entry.path());
    std::array<int, 3> size{};
    const std::shared_ptr<stbi_us> other(
        stbi_load_16(entry.path().c_str(), &size[0], &size[1], &size[2], image.channels),
        stbi_image_free);
    ASSERT_EQ(image.values.size(), static_cast<std::size_t>(size[0]) * size[1] * image.channels);
    for (std::size_t at = 0; at < image.values.size(); ++at) {
      ASSERT_EQ(std::lround(image.values[at] * 65535.0), other.get()[at]) << entry.path();
    }
    ++files;
  }
  EXPECT_GT(files, 30);
}

TEST(Formats, WrittenPngsHoldEveryLevel) {
  for (int channels = 1; channels <= 4; ++channels) {
    for (const int top : {255, 65535}) {
      const auto level = [&](int x, int z) { return (x + 1024 * z) % (top + 1); };
      const Grid grid =
          grid_from(256 * channels, 256, [&](int x, int z) { return 1.0 * level(x, z) / top; });
      const std::vector<std::uint8_t> png =
          encode_image("a.png", {256, 256, channels, grid.values},
                       {top == 255 ? SampleType::u8 : SampleType::u16, channels == 3});
      EXPECT_EQ(text_of(png).substr(0, 70).find("sRGB") != std::string::npos, channels == 3);
      std::array<int, 3> size{};
      const std::shared_ptr<stbi_us> other(
          stbi_load_16_from_memory(png.data(), png.size(), &size[0], &size[1], &size[2], 0),
          stbi_image_free);
      ASSERT_EQ(size, (std::array{256, 256, channels}));
      for (int at = 0; at < 256 * grid.columns; ++at) {
        ASSERT_EQ(other.get()[at], level(at % grid.columns, at / grid.columns) * (65535 / top));
      }
      EXPECT_EQ(decode_image(png, "texture").values, grid.values);
    }
  }
}

TEST(Formats, HalfExrKeepsEveryBitPattern) {
  const TempFolder folder;
  Image image{124, 64, 4};
  for (int bits = 0; bits < 0x7C00; ++bits) {
    image.values.push_back(Imath::half(Imath::half::FromBits, bits));
  }
  write_image(folder / "a.EXR", image, {SampleType::f16});
  EXPECT_EQ(read_image(folder / "a.EXR").values, image.values);
  Warnings warnings;
  EXPECT_EQ(inspect_raster({"a.EXR"}, folder.path(), warnings).sample_type, SampleType::f16);
  EXPECT_TRUE(fails_with(ErrorKind::usage, {"f16", ".exr"},
                         [&] { write_image(folder / "a.png", image, {SampleType::f16}); }));
}

TEST(Damage, EveryTruncationIsAnInputError) {
  Loader loader;
  for (const NamedFile& file : every_file()) {
    // A text cut in its last number, or a raw file cut to a smaller square, is a whole file.
    const bool text = file.name == "a.asc" || file.name == "plain.pgm";
    const HeightmapFile settings{file.name, "", {.resolution = std::array{13, 13}}};
    for (std::size_t size = 0; size < file.bytes.size() - (text ? 6 : 0);
         size += size < 40 ? 1 : 7) {
      loader.folder.write(file.name, file.bytes.substr(0, size));
      ASSERT_TRUE(fails_with(ErrorKind::input, {file.name}, [&] { loader.load(settings); }))
          << file.name << size;
    }
  }
}

TEST(Damage, MutationsGiveAnImageOrAnInputError) {
  std::mt19937 random(6);
  for (const NamedFile& file : every_file()) {
    Loader loader;
    for (int round = 0; round < 200; ++round) {
      std::string bytes = file.bytes;
      bytes[random() % (round % 2 == 0 ? 100 : bytes.size())] ^=
          static_cast<char>(1 + random() % 255);
      loader.folder.write(file.name, bytes);
      try {
        const SharedRaster heights = loader.load({file.name}).heights;
        for (const float height : grid_of(*heights).values) {
          ASSERT_FALSE(std::isinf(height));
        }
        ASSERT_FALSE(file.name.ends_with(".png")) << "a checksum was not checked";
      } catch (const Error& error) {
        // A changed byte can also give one pixel of a grey picture a colour, or make a void.
        const std::string& problem = error.message().problem;
        const bool doubted = problem.starts_with("it is a colour picture") ||
                             problem.starts_with("some samples are");
        ASSERT_EQ(error.kind(), doubted ? ErrorKind::usage : ErrorKind::input) << error.what();
      }
    }
  }
}

TEST(Damage, SizesPastTheLimitsAreRefused) {
  Loader loader;
  const auto refused = [&](const std::string& bytes, std::string_view phrase) {
    loader.folder.write("a.png", bytes);
    return fails_with(ErrorKind::input, {phrase}, [&] { loader.load({"a.png"}); });
  };
  EXPECT_TRUE(refused(png_bytes(2000000000, 5, 16, 0, ""), "limit of 262145"));
  EXPECT_TRUE(refused(png_bytes(200000, 200000, 16, 0, ""), "limit of 8192 MiB"));
  EXPECT_TRUE(refused(png_bytes(30000, 30000, 16, 0, ""), "damaged"));
  EXPECT_TRUE(refused("ncols 100000\nnrows 100000\ncellsize 1\n1", "ends early"));
  EXPECT_TRUE(refused("P5 999999 2 255 ", "limit"));
  EXPECT_TRUE(refused("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"));
}

TEST(Damage, AnOverlongHuffmanTableIsRefused) {
  std::string jpeg = shallow_files(hills(9, 9, 255)).back().bytes;
  jpeg.replace(jpeg.find("\xFF\xC4") + 19, 2, "\xFF\xFF");
  EXPECT_TRUE(
      fails_with(ErrorKind::input, {"Huffman"}, [&] { decode_image(bytes_of(jpeg), "a"); }));
}

}  // namespace
}  // namespace strew::test
