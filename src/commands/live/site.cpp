#include "commands/live/site.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "math/portable_math.hpp"
#include "world/files.hpp"

namespace strew::live {
namespace {

using command::Request;
using command::Response;

constexpr std::string_view kPagePath = "/strew-view/";

enum HttpStatus {
  kOk = 200,
  kUnchanged = 204,
  kBadRequest = 400,
  kForbidden = 403,
  kNotFound = 404,
  kBadMethod = 405,
  kConflict = 409,
  kFailed = 500
};

Response bytes_response(std::string_view name, std::string bytes) {
  static const std::map<std::string, std::string, std::less<>> types{
      {"html", "text/html; charset=utf-8"}, {"js", "text/javascript"}, {"css", "text/css"},
      {"json", "application/json"},         {"png", "image/png"},      {"jpg", "image/jpeg"},
      {"wasm", "application/wasm"}};
  const auto type = types.find(name.substr(name.rfind('.') + 1));
  return {kOk,
          {{"Content-Type", type != types.end() ? type->second : "application/octet-stream"}},
          std::move(bytes)};
}

Response json_response(const Json& json) { return bytes_response(".json", json_text(json)); }

Response error_response(int status, const Message& message) {
  Response response = json_response({{"error", message_json(message)}});
  response.status = status;
  return response;
}

Response not_found(const Request& request) {
  return error_response(kNotFound, {request.path, "there is nothing of that name", ""});
}

Response bad_method(const Request& request) {
  return error_response(kBadMethod, {request.path, "it does not take that method", ""});
}

bool only_reads(const Request& request) {
  return request.method == "GET" || request.method == "HEAD";
}

std::string value_in(const std::map<std::string, std::string>& values, const std::string& name) {
  const auto found = values.find(name);
  return found != values.end() ? found->second : "";
}

// Another site can point its own name at 127.0.0.1, but its requests then carry that name. Browsers
// say where any other request of its comes from.
bool is_from_here(const Request& request) {
  const std::string host = value_in(request.headers, "host");
  const std::size_t colon = std::min(host.find(':'), host.size());
  const std::string name = host.substr(0, colon);
  const std::string site = value_in(request.headers, "sec-fetch-site");
  return (name == "127.0.0.1" || name == "localhost") &&
         host.find_first_not_of("0123456789", colon + 1) == std::string::npos &&
         (!request.headers.contains("origin") ||
          request.headers.at("origin") == fmt::format("http://{}", host)) &&
         (request.path == "/" || (site != "cross-site" && site != "same-site"));
}

Response answer_or_error(const command::Answer& answer, const Request& request) {
  if (!is_from_here(request)) {
    return error_response(kForbidden, {"", "the request is not from this server's own page",
                                       "open the address that strew view printed"});
  }
  try {
    return answer(request);
  } catch (const Error& error) {
    return error_response(error.kind() == ErrorKind::usage   ? kBadRequest
                          : error.kind() == ErrorKind::input ? kConflict
                                                             : kFailed,
                          error.message());
  } catch (const std::exception& error) {
    return error_response(kFailed, {request.path, error.what(), ""});
  }
}

std::string random_name() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

double whole_in_query(const Request& request, const std::string& name, double least, double most) {
  const std::optional<double> number = parse_number(value_in(request.query, name));
  if (!number || *number < least || *number > most || *number != std::floor(*number)) {
    command::refuse(name, "it is missing or out of range",
                    fmt::format("give a whole number from {} to {}", least, most));
  }
  return *number;
}

Response cell_response(const Snapshot& world, const Request& request) {
  const double size = whole_in_query(request, "size", 1, 4096);
  const double most = std::ceil(2 * kFarthestPosition / size);
  const double x = whole_in_query(request, "x", -most, most) * size;
  const double z = whole_in_query(request, "z", -most, most) * size;
  std::optional<std::string> bytes =
      world.cell(value_in(request.query, "layer"), {x, z, x + size, z + size});
  if (!bytes) {
    return not_found(request);
  }
  const std::string tag = fmt::format("{:016x}", world::quick_hash(bytes_of(*bytes)));
  Response response = tag == value_in(request.query, "have")
                          ? Response{kUnchanged}
                          : bytes_response("", std::move(*bytes));
  response.headers["Strew-Tag"] = tag;
  return response;
}

MapPoint place_in(const JsonValue& body) {
  const std::vector<double> at = body.at("at").numbers(2, 2);
  return {at[0], at[1]};
}

Json probe_json(const Scene& scene, const command::Axes& axes, const MapPoint& at) {
  // To a centimetre.
  const double steps = 100 / units_per_metre(axes.space);
  const auto rounded = [&](double length) { return std::round(length * steps) / steps + 0; };
  const MapPoint shown{rounded(axes.shown(at).x), rounded(axes.shown(at).z)};
  Json json{{"position", nullptr},
            {"shown", {shown.x, shown.z}},
            {"copy", fmt::format("{},{}", shown.x, shown.z)}};
  if (const std::optional<GroundPoint> ground = scene.top_at(at)) {
    const auto [x, y, z] = ground->normal;
    json.update({{"position", {at.x, ground->height, at.z}},
                 {"height", rounded(axes.shown(ground->height))},
                 {"slope", portable::atan2_degrees(std::hypot(double{x}, double{z}), y)}});
  }
  return json;
}

std::string overlay_bytes(const Scene& scene, const JsonValue& body, const Control& control) {
  body.allow_only({"field", "density", "region", "columns", "rows"});
  const auto side = [&](const char* name) {
    constexpr std::int64_t kLongest = 1024;
    const std::int64_t samples = body.at(name).integer();
    if (samples < 2 || samples > kLongest) {
      body.at(name).refuse("a number from 2 to 1024");
    }
    return static_cast<int>(samples);
  };
  std::optional<Region> region;
  if (const std::optional<JsonValue> given = body.find("region")) {
    const std::vector<double> ends = given->numbers(4, 4);
    region = command::Axes{}.region(Region{ends[0], ends[1], ends[2], ends[3]}, "region");
  }
  std::vector<float> values{0, 0};
  if (const std::optional<JsonValue> layer = body.find("density")) {
    const DensityMap map =
        density_map(scene, layer->text(), {region, side("columns"), side("rows"), control});
    values[1] = static_cast<float>(map.full);
    for (const float share : map.image.values) {
      values.push_back(share * values[1]);
    }
  } else {
    const Field field(scene, body.at("field").text());
    const Image image = field.image({region, side("columns"), side("rows"), control});
    Range found{HUGE_VAL, -HUGE_VAL};
    for (const double value : image.values) {
      found = std::isfinite(value) ? Range{std::min(found.min, value), std::max(found.max, value)}
                                   : found;
    }
    // A share keeps its scale wherever the camera is.
    const bool is_share = field.bounds().min >= 0 && field.bounds().max <= 1;
    found = is_share || found.min > found.max ? Range{0, 1} : found;
    values = {static_cast<float>(found.min), static_cast<float>(found.max)};
    extend(values, image.values);
  }
  return std::string(text_of(bytes_of(std::span(values))));
}

}  // namespace

command::Answer guarded(command::Answer answer) {
  return [answer = std::move(answer)](const Request& request) {
    Response response = answer_or_error(answer, request);
    // The next run may serve another scene at the same address, so nothing may be cached.
    response.headers.insert({{"Cache-Control", "no-store"},
                             {"X-Content-Type-Options", "nosniff"},
                             {"Cross-Origin-Resource-Policy", "same-origin"},
                             {"Content-Security-Policy", "frame-ancestors 'none'"}});
    return response;
  };
}

command::Answer written_site(const ViewerPage& page) {
  return [folder = page.folder,
          files = std::set(page.files.begin(), page.files.end())](const Request& request) {
    const std::string name = request.path.size() < 2 ? "index.html" : request.path.substr(1);
    if (!only_reads(request)) {
      return bad_method(request);
    }
    return files.contains(name)
               ? bytes_response(name,
                                std::string(text_of(read_file(resolve_path(folder, name)).bytes)))
               : not_found(request);
  };
}

LiveSite::LiveSite(Session& session)
    : session_(session),
      index_(viewer::write_code(code_)),
      run_(random_name()),
      key_(session.choices().edit ? random_name() : "") {}

bool LiveSite::has_key(const Request& request) const {
  const std::string given = value_in(request.headers, "strew-key");
  // Every letter is compared, so that the time tells nothing.
  unsigned difference = key_.empty() || given.size() != key_.size() ? 1 : 0;
  for (std::size_t i = 0; i < std::min(given.size(), key_.size()); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ key_[i]);
  }
  return difference == 0;
}

Response LiveSite::operator()(const Request& request) const {
  if (!only_reads(request) && request.method != "POST") {
    return bad_method(request);
  }
  if (request.path == "/" || request.path == "/index.html") {
    return only_reads(request) ? bytes_response("index.html", index_) : bad_method(request);
  }
  if (!request.path.starts_with(kPagePath)) {
    return not_found(request);
  }
  const std::string name = request.path.substr(kPagePath.size());
  return only_reads(request) ? get(name, request) : post(name, request);
}

Response LiveSite::get(const std::string& name, const Request& request) const {
  if (name == "api/state") {
    const bool same_run = value_in(request.query, "run") == run_;
    Json state = session_.feed().await(same_run ? parse_whole(value_in(request.query, "since"))
                                                : std::nullopt);
    state.update({{"run", run_}, {"can_write", has_key(request)}});
    return json_response(state);
  }
  const std::shared_ptr<const Snapshot> world = session_.feed().world();
  if (name == "api/cell") {
    return cell_response(*world, request);
  }
  const Manifest& manifest = *world->manifest();
  if (name == "scene.json") {
    return bytes_response(name, manifest.text);
  }
  for (const MemoryFiles* files :
       {&code_, &std::as_const(*manifest.scenery.files), &std::as_const(*manifest.layers.files)}) {
    if (std::optional<std::string> bytes = files->get(name)) {
      return bytes_response(name, std::move(*bytes));
    }
  }
  return not_found(request);
}

Response LiveSite::post(const std::string& name, const Request& request) const {
  const auto body = [&] {
    return parse_json(decode_text(bytes_of(request.body), "request", ErrorKind::usage),
                      {"request", ErrorKind::usage});
  };
  if (name == "api/edit" || name == "api/recipe" || name == "api/undo" || name == "api/redo") {
    if (key_.empty()) {
      return error_response(kForbidden,
                            {"", "this view is for looking only", "start strew view with --edit"});
    }
    if (!has_key(request) || !request.headers.contains("origin")) {
      return error_response(kForbidden, {"", "this page does not have the server's key",
                                         "open the address that strew view printed last"});
    }
    return json_response(name == "api/edit"     ? session_.edit(body())
                         : name == "api/recipe" ? session_.set_keys(body())
                         : name == "api/undo"   ? session_.undo()
                                                : session_.redo());
  }
  const Scene scene = session_.feed().world()->scene();
  const command::Axes& axes = session_.choices().axes;
  const command::Host host{.control = session_.control(), .scene = scene};
  Warnings ignored;
  if (name == "api/probe") {
    return json_response(probe_json(scene, axes, place_in(body())));
  }
  if (name == "api/explain") {
    const MapPoint at = axes.shown(place_in(body()));
    Json options = body().json();
    options.update(
        {{"at", {at.x, at.z}}, {"space", space_names().at(static_cast<std::size_t>(axes.space))}});
    return json_response(run_for_page("explain", options, host, ignored));
  }
  return name == "api/overlay"
             ? bytes_response("", overlay_bytes(scene, body(), session_.control()))
             : not_found(request);
}

}  // namespace strew::live
