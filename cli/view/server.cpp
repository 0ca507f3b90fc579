#include "view/server.hpp"

#include <civetweb.h>
#include <fmt/format.h>

#include <array>

namespace strew::cli {
namespace {

// Another site can point its own name at 127.0.0.1, but its requests then carry that name.
bool names_this_machine(const char* host) {
  const std::string_view text = host != nullptr ? host : "";
  const std::string_view name = text.substr(0, text.rfind(':'));
  return name == "127.0.0.1" || name == "localhost";
}

int refuse(mg_connection* connection, int status) {
  mg_send_http_error(connection, status, "%s", mg_get_response_code_text(connection, status));
  return status;
}

int answer(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const auto& routes = *static_cast<const ViewerServer::Routes*>(request.user_data);
  if (!names_this_machine(mg_get_header(connection, "Host"))) {
    return refuse(connection, 403);
  }
  const std::string_view method = request.request_method;
  if (method != "GET" && method != "HEAD") {
    return refuse(connection, 405);
  }
  const auto route = routes.find(request.local_uri != nullptr ? request.local_uri : "");
  if (route == routes.end()) {
    return refuse(connection, 404);
  }
  mg_send_file(connection, route->second.c_str());
  return 200;
}

}  // namespace

ViewerServer::ViewerServer(const ViewerPage& page, int port) : context_(nullptr, mg_stop) {
  for (const std::string& file : page.files) {
    const std::u8string folder = page.folder.generic_u8string();
    routes_["/" + file] = std::string(folder.begin(), folder.end()) + "/" + file;
  }
  routes_["/"] = routes_["/index.html"];

  mg_callbacks callbacks{};
  callbacks.begin_request = answer;
  const std::string address = fmt::format("127.0.0.1:{}", port);
  // The next run may serve another scene at the same address, so nothing may be cached.
  std::array<const char*, 9> settings{"listening_ports",     address.c_str(),
                                      "num_threads",         "8",
                                      "static_file_max_age", "0",
                                      "tcp_nodelay",         "1"};
  context_.reset(mg_start(&callbacks, &routes_, settings.data()));
  if (!context_) {
    throw Error(ErrorKind::output, address,
                "cannot listen there; another program may have the port",
                "choose another port, or 0 for any free one");
  }
}

std::string ViewerServer::url() const {
  mg_server_port listening{};
  mg_get_server_ports(context_.get(), 1, &listening);
  return fmt::format("http://127.0.0.1:{}/", listening.port);
}

}  // namespace strew::cli
