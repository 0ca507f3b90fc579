// The loopback server of `strew view`.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "strew/io.hpp"

struct mg_context;

namespace strew::cli {

/// While it lives, serves a page's files, and nothing else, on 127.0.0.1.
class ViewerServer {
 public:
  /// From the path of a URL to the file that answers it.
  using Routes = std::map<std::string, std::string, std::less<>>;

  /// Port 0 takes any free one. Throws ErrorKind::output if the port cannot be had.
  ViewerServer(const ViewerPage& page, int port);
  ViewerServer(ViewerServer&&) = delete;

  [[nodiscard]] std::string url() const;

 private:
  Routes routes_;
  std::unique_ptr<mg_context, void (*)(mg_context*)> context_;
};

}  // namespace strew::cli
