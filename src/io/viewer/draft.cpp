#include "io/viewer/draft.hpp"

#include "strew/error.hpp"

namespace strew::viewer {
namespace {

// index.html refers to this folder by name.
constexpr const char* kPageFolder = "strew-view";

}  // namespace

Draft::Draft(const std::filesystem::path& folder)
    : folder_(folder), draft_(folder / ".strew-view.draft") {
  std::error_code ignored;
  const std::filesystem::path index = folder / "index.html";
  const std::filesystem::path page = folder / kPageFolder;
  const auto refuse = [](const std::filesystem::path& path) {
    throw Error(ErrorKind::usage, path_text(path), "it is in the way, and is not an earlier view's",
                "choose another folder");
  };
  if (std::filesystem::exists(index, ignored) &&
      text_of(read_file(index).bytes).find("./strew-view/viewer/main.js") == std::string::npos) {
    refuse(index);
  }
  if (std::filesystem::exists(page, ignored) &&
      !std::filesystem::exists(page / "scene.json", ignored)) {
    refuse(page);
  }
  std::filesystem::remove_all(draft_, ignored);
}

Draft::~Draft() {
  std::error_code ignored;
  std::filesystem::remove_all(draft_, ignored);
}

std::filesystem::path Draft::add(const std::string& name) {
  files_.push_back(kPageFolder + ("/" + name));
  return resolve_path(draft_ / "new", name);
}

std::vector<std::string> Draft::publish(std::string_view index_html) {
  write_file(folder_ / "index.html", bytes_of(index_html));
  files_.emplace_back("index.html");
  const std::filesystem::path page = folder_ / kPageFolder;
  std::error_code failure;
  std::filesystem::rename(page, draft_ / "old", failure);  // There may be none.
  std::filesystem::rename(draft_ / "new", page, failure);
  if (failure) {
    throw Error(ErrorKind::output, path_text(page), "cannot replace it: " + failure.message(),
                "close whatever is using it, or choose another folder");
  }
  return files_;
}

}  // namespace strew::viewer
