// OpenEXR, in and out. A file of several parts or levels gives its first.

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfXdr.h>
#include <fmt/core.h>

#include <IexBaseExc.h>
#include <algorithm>

#include "io/raster/stored.hpp"
#include "io/text/text.hpp"

namespace strew::raster {
namespace {

class MemoryStream final : public Imf::IStream {
 public:
  explicit MemoryStream(Bytes bytes) : Imf::IStream("EXR"), bytes_(bytes) {}

  bool read(char* to, int count) override {
    if (count < 0 || at_ > bytes_.size() || static_cast<std::size_t>(count) > bytes_.size() - at_) {
      throw Iex::InputExc("It ends early");
    }
    std::copy_n(bytes_.data() + at_, count, to);
    at_ += count;
    return at_ < bytes_.size();
  }
  std::uint64_t tellg() override { return at_; }
  void seekg(std::uint64_t position) override { at_ = position; }

 private:
  Bytes bytes_;
  std::uint64_t at_ = 0;
};

std::uint32_t little_endian(const char* bytes) {
  std::uint32_t value = 0;
  Imf::Xdr::read<Imf::CharPtrIO>(bytes, value);
  return value;
}

// Opening a file allocates by what its header claims, so the claims are checked first. OpenEXR's
// own limit is one setting for the whole process, which a library must leave alone.
void check_header(Bytes bytes, const std::string& place) {
  std::string_view rest = text_of(bytes).substr(std::min<std::size_t>(8, bytes.size()));
  while (!rest.starts_with('\0')) {
    // An attribute is a name, a type, a length and a value.
    const std::size_t name_end = rest.find('\0');
    const std::size_t type_end = name_end < rest.size() ? rest.find('\0', name_end + 1) : name_end;
    if (type_end >= rest.size() || type_end + 5 > rest.size() ||
        little_endian(&rest[type_end + 1]) > rest.size() - type_end - 5) {
      throw_truncated(place);
    }
    const std::string_view name = rest.substr(0, name_end);
    const std::string_view value = rest.substr(type_end + 5, little_endian(&rest[type_end + 1]));
    const auto number = [&](int index) {
      return std::int64_t{static_cast<std::int32_t>(little_endian(&value[4 * index]))};
    };
    if (name == "dataWindow" && value.size() == 16) {
      check_size(place, number(2) - number(0) + 1, number(3) - number(1) + 1);
    } else if (name == "tiles" && value.size() >= 8) {
      check_size(place, number(0), number(1));
    }
    rest.remove_prefix(type_end + 5 + value.size());
  }
}

// Colours first, as in any other picture, and then the rest by name.
std::vector<std::string> channel_names(const Imf::ChannelList& channels) {
  std::vector<std::string> names;
  for (const char* usual : {"R", "G", "B", "Y", "A"}) {
    if (channels.findChannel(usual) != nullptr) {
      names.emplace_back(usual);
    }
  }
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const bool whole = channel.channel().xSampling == 1 && channel.channel().ySampling == 1;
    if (whole && std::find(names.begin(), names.end(), channel.name()) == names.end()) {
      names.emplace_back(channel.name());
    }
  }
  return names;
}

StoredImage read_pixels(Imf::InputFile& input, const std::string& place) {
  const Imath::Box2i box = input.header().dataWindow();
  const Imf::ChannelList& channels = input.header().channels();
  const std::vector<std::string> names = channel_names(channels);
  const bool halves = std::all_of(names.begin(), names.end(), [&](const std::string& name) {
    return channels[name].type == Imf::HALF;
  });
  const SampleLayout shape{.columns = box.max.x - box.min.x + 1,
                           .rows = box.max.y - box.min.y + 1,
                           .channels = static_cast<int>(names.size()),
                           .type = halves ? SampleType::f16 : SampleType::f32,
                           .order = native_order(),
                           .planar = true};
  check_size(place, shape.columns, shape.rows, shape.channels);
  const std::uint64_t plane =
      static_cast<std::uint64_t>(shape.columns) * shape.rows * size_of(shape.type);
  const Buffer samples(place, plane * names.size());
  Imf::FrameBuffer frame;
  for (std::size_t index = 0; index < names.size(); ++index) {
    frame.insert(names[index], Imf::Slice::Make(halves ? Imf::HALF : Imf::FLOAT,
                                                samples.data + index * plane, box));
  }
  input.setFrameBuffer(frame);
  input.readPixels(box.min.y, box.max.y);

  SampleLayout layout = shape;
  layout.data = samples.held;
  StoredImage image = image_of(layout, place, "EXR");
  for (std::size_t index = 0; index < names.size(); ++index) {
    image.channels[index].name = names[index] == "Y" ? "grey" : lower_case(names[index]);
  }
  image.has_alpha = names.size() > 1 && channels.findChannel("A") != nullptr;
  return image;
}

}  // namespace

StoredImage read_exr(const FileBytes& file, const std::string& place) {
  check_header(file.bytes, place);
  try {
    MemoryStream stream(file.bytes);
    Imf::InputFile input(stream, 0);
    return read_pixels(input, place);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& failure) {
    throw_damaged(place, fmt::format("OpenEXR says '{}'", failure.what()));
  }
}

std::vector<std::uint8_t> encode_exr(const Image& image, SampleType type) {
  const bool as_halves = type == SampleType::f16;
  const std::vector<Imath::half> halves(image.values.begin(),
                                        as_halves ? image.values.end() : image.values.begin());
  const Imf::PixelType pixel_type = as_halves ? Imf::HALF : Imf::FLOAT;
  const std::size_t step = static_cast<std::size_t>(size_of(type)) * image.channels;
  Imf::Header header(image.columns, image.rows);
  Imf::FrameBuffer frame;
  for (int channel = 0; channel < image.channels; ++channel) {
    const std::string name(1, (image.channels <= 2 ? "YA" : "RGBA")[channel]);
    const void* first =
        as_halves ? static_cast<const void*>(&halves[channel]) : &image.values[channel];
    header.channels().insert(name, Imf::Channel(pixel_type));
    frame.insert(
        name, Imf::Slice::Make(pixel_type, first, header.dataWindow(), step, step * image.columns));
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile output(stream, header, 0);  // It finishes the file as it goes.
    output.setFrameBuffer(frame);
    output.writePixels(image.rows);
  }
  const std::string bytes = stream.str();
  return {bytes.begin(), bytes.end()};
}

}  // namespace strew::raster
