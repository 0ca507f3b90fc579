#include "io/gltf/uri.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <system_error>

#include "io/gltf/document.hpp"

namespace strew::gltf {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kAlphanumerics =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

std::string decode_percents(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::uint8_t code = 0;
    const char* digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += escape ? static_cast<char>(code) : text[i];
    i += escape ? 2 : 0;
  }
  return plain;
}

std::string decode_base64(std::string_view text, const Value& uri) {
  static constexpr std::array<std::int8_t, 256> kDigits = [] {
    std::array<std::int8_t, 256> digits{};
    digits.fill(-1);
    for (std::size_t i = 0; i < kAlphanumerics.size(); ++i) {
      digits[static_cast<std::uint8_t>(kAlphanumerics[i])] = static_cast<std::int8_t>(i);
    }
    digits['+'] = digits['-'] = 62;
    digits['/'] = digits['_'] = 63;
    return digits;
  }();
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  std::uint32_t bits = 0;
  unsigned held = 0;
  for (const char letter : text) {
    const std::int8_t digit = kDigits[static_cast<std::uint8_t>(letter)];
    if (digit >= 0) {
      bits = (bits << 6U) | static_cast<std::uint8_t>(digit);
      held += 6;
    } else if (std::string_view("= \r\n").find(letter) == std::string_view::npos) {
      uri.fail("its data is not base64");
    }
    if (held >= 8) {
      held -= 8;
      bytes += static_cast<char>(bits >> held);
    }
  }
  return bytes;
}

FileBytes read_data_uri(std::string_view text, const Value& uri) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) {
    uri.fail("it has no data");
  }
  std::string data = decode_percents(text.substr(comma + 1));
  return own_bytes(text.substr(0, comma).ends_with(";base64") ? decode_base64(data, uri)
                                                              : std::move(data));
}

std::optional<FileBytes> read_named_file(const std::string& name, const Value& uri,
                                         const Surroundings& surroundings) {
  std::error_code unusable;
  const fs::path folder = fs::canonical(surroundings.folder, unusable);
  const fs::path file = fs::weakly_canonical(resolve_path(folder, name), unusable);
  if (unusable || folder.empty() || name.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  // Links are followed only as far as the path exists, so what is read must exist under the very
  // name that was checked.
  if (!surroundings.allow_outside_files &&
      std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first != folder.end()) {
    uri.fail(fmt::format("{} leads outside the model's folder", json_string(name)),
             "move that file into the folder or, if you trust the model, pass "
             "--allow-outside-files");
  }
  if (!fs::is_regular_file(file, unusable) || fs::canonical(file, unusable) != file) {
    return std::nullopt;
  }
  return read_file(file);
}

}  // namespace

std::vector<std::string> names_in_uri(std::string text) {
  if (text.starts_with("data:")) {
    return {};
  }
  if (constexpr std::string_view kFileScheme = "file://"; text.starts_with(kFileScheme)) {
    text.erase(0, kFileScheme.size());
  }
  // Some exporters do not escape a % that is part of a name.
  std::string decoded = decode_percents(text);
  if (decoded == text) {
    return {text};
  }
  return {decoded, text};
}

std::optional<FileBytes> read_uri(const Value& uri, const Surroundings& surroundings) {
  const std::string text = uri.text();
  if (text.starts_with("data:")) {
    return read_data_uri(text, uri);
  }
  for (const std::string& name : names_in_uri(text)) {
    if (auto bytes = read_named_file(name, uri, surroundings)) {
      return bytes;
    }
  }
  return std::nullopt;
}

std::string media_type(Bytes bytes) {
  struct Signature {
    std::size_t offset;
    std::string_view mark, type;
  };
  constexpr std::array<Signature, 6> kSignatures{{{0, "\x89PNG", "image/png"},
                                                  {0, "\xFF\xD8\xFF", "image/jpeg"},
                                                  {8, "WEBP", "image/webp"},
                                                  {0, "\xABKTX 20", "image/ktx2"},
                                                  {4, "ftypavi", "image/avif"},
                                                  {0, "DDS ", "image/vnd-ms.dds"}}};
  for (const Signature& signature : kSignatures) {
    if (bytes.size() > signature.offset &&
        text_of(bytes).substr(signature.offset).starts_with(signature.mark)) {
      return std::string(signature.type);
    }
  }
  return {};
}

std::string encode_uri(std::string_view name) {
  std::string uri;
  for (const char letter : name) {
    const bool plain = kAlphanumerics.find(letter) != std::string_view::npos ||
                       std::string_view("-._~").find(letter) != std::string_view::npos;
    uri +=
        plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return uri;
}

}  // namespace strew::gltf
