#include "view/server.hpp"

#include <civetweb.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <future>
#include <memory>
#include <optional>
#include <utility>

namespace strew::cli {
namespace {

constexpr std::size_t kLongestBody = std::size_t{32} << 20U;

std::string url_decoded(std::string_view text) {
  std::string plain(text.size() + 1, '\0');
  const int size = mg_url_decode(text.data(), static_cast<int>(text.size()), plain.data(),
                                 static_cast<int>(plain.size()), 1);
  plain.resize(std::max(size, 0));
  return plain;
}

// Nothing if its body is too long, or was cut short.
std::optional<command::Request> read_request(mg_connection* connection) {
  const mg_request_info& info = *mg_get_request_info(connection);
  command::Request request{info.request_method, info.local_uri != nullptr ? info.local_uri : ""};
  for (std::string_view rest = info.query_string != nullptr ? info.query_string : "";
       !rest.empty();) {
    const std::string_view pair = rest.substr(0, rest.find('&'));
    if (const std::size_t equals = pair.find('='); equals != std::string_view::npos) {
      request.query[url_decoded(pair.substr(0, equals))] = url_decoded(pair.substr(equals + 1));
    }
    rest.remove_prefix(std::min(pair.size() + 1, rest.size()));
  }
  for (int i = 0; i < info.num_headers; ++i) {
    std::string name = info.http_headers[i].name;
    std::transform(name.begin(), name.end(), name.begin(),
                   [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    request.headers[name] = info.http_headers[i].value;
  }
  if (info.content_length > static_cast<long long>(kLongestBody)) {
    return std::nullopt;
  }
  request.body.resize(static_cast<std::size_t>(std::max(info.content_length, 0LL)));
  if (!request.body.empty() &&
      mg_read(connection, request.body.data(), request.body.size()) != info.content_length) {
    return std::nullopt;
  }
  return request;
}

int respond(mg_connection* connection) {
  const auto& answer =
      *static_cast<const command::Answer*>(mg_get_request_info(connection)->user_data);
  const std::optional<command::Request> request = read_request(connection);
  // CivetWeb's own threads have stacks of 100 kB.
  const command::Response response =
      request ? std::async(std::launch::async, [&] { return answer(*request); }).get()
              : command::Response{413};
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\n", response.status,
                  mg_get_response_code_text(connection, response.status), response.body.size());
  for (const auto& [name, value] : response.headers) {
    head += fmt::format("{}: {}\r\n", name, value);
  }
  head += "Connection: close\r\n\r\n";
  mg_write(connection, head.data(), head.size());
  if (request && request->method != "HEAD" && !response.body.empty()) {
    mg_write(connection, response.body.data(), response.body.size());
  }
  return response.status;
}

struct Listener {
  command::Answer answer;
  std::unique_ptr<mg_context, void (*)(mg_context*)> context{nullptr, mg_stop};
};

}  // namespace

command::Server serve(int port, command::Answer answer) {
  auto listener = std::make_shared<Listener>();
  listener->answer = std::move(answer);
  mg_callbacks callbacks{};
  callbacks.begin_request = respond;
  const std::string address = fmt::format("127.0.0.1:{}", port);
  // Each open page keeps a thread waiting for the next change.
  std::array<const char*, 7> settings{
      "listening_ports", address.c_str(), "num_threads", "32", "tcp_nodelay", "1"};
  listener->context.reset(mg_start(&callbacks, &listener->answer, settings.data()));
  if (!listener->context) {
    throw Error(ErrorKind::output, address,
                "cannot listen there; another program may have the port",
                "choose another port, or 0 for any free one");
  }
  mg_server_port listening{};
  mg_get_server_ports(listener->context.get(), 1, &listening);
  return {listening.port, std::move(listener)};
}

}  // namespace strew::cli
