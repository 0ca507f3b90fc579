#include "io/geo/crs.hpp"

#include <fmt/format.h>
#include <geo_normalize.h>
#include <geo_simpletags.h>
#include <geo_tiffp.h>
#include <geovalues.h>
#include <proj.h>
#include <proj_experimental.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "io/file/platform.hpp"
#include "io/text/text.hpp"
#include "math/portable_math.hpp"
#include "math/vector.hpp"
#include "strew/error.hpp"

// A function of PROJ or libgeotiff. As shared libraries they and the forty that they need take 9 ms
// to load, so the build names the file in the place of linking it. Static ones are linked.
#ifdef STREW_GEOTIFF_LIBRARY
#define STREW_GEO(function) reinterpret_cast<decltype(&(function))>(find_function(#function))
#else
#define STREW_GEO(function) (function)
#endif

namespace strew::geo {
namespace {

#ifdef STREW_GEOTIFF_LIBRARY
void* find_function(const char* name) {
  static void* const library = platform::load_library(STREW_GEOTIFF_LIBRARY);
  void* function = library != nullptr ? platform::find_symbol(library, name) : nullptr;
  if (function == nullptr) {
    throw Error(ErrorKind::input, STREW_GEOTIFF_LIBRARY,
                "maps need this library, and it cannot be loaded", "install libgeotiff and PROJ");
  }
  return function;
}
#endif

struct Destroy {
  void operator()(PJ* object) const { STREW_GEO(proj_destroy)(object); }
};
using Object = std::unique_ptr<PJ, Destroy>;

double rounded(double value, int bits) {
  return std::ldexp(std::round(std::ldexp(value, bits)), -bits);
}

// Files and databases spell the common units with more or fewer digits.
double exact_unit(double size) {
  for (const double known : {1.0, 0.3048, kUsSurveyFoot}) {
    if (std::abs(size - known) < 1e-8) {
      return known;
    }
  }
  return rounded(size, 36);
}

// One context serves the process, since opening PROJ's database takes as long as loading it. PROJ
// answers a null object with a null one, so a chain of calls is checked at its end.
class Proj {
 public:
  // It is never destroyed: at exit, the library may be gone first.
  static std::pair<std::unique_lock<std::mutex>, Proj&> lock() {
    static Proj* const proj = new Proj;
    return {std::unique_lock(proj->mutex_), *proj};
  }

  [[nodiscard]] PJ_CONTEXT* context() const { return context_; }

  template <class Function, class... Arguments>
  Object make(Function function, const Arguments&... arguments) const {
    return Object(function(context_, arguments...));
  }

  // Null unless `text` is a coordinate system.
  [[nodiscard]] Object parse(const std::string& text) const {
    Object object =
        make(STREW_GEO(proj_create), (text.starts_with('+') ? text + " +type=crs" : text).c_str());
    return object && STREW_GEO(proj_is_crs)(object.get()) != 0 ? std::move(object) : nullptr;
  }

  [[nodiscard]] Object by_code(int code, PJ_CATEGORY category = PJ_CATEGORY_CRS) const {
    return code == 0 || code >= KvUserDefined
               ? nullptr
               : make(STREW_GEO(proj_create_from_database), "EPSG", std::to_string(code).c_str(),
                      category, 0, nullptr);
  }

  [[nodiscard]] Object horizontal(Object crs) const {
    return is(crs, PJ_TYPE_COMPOUND_CRS) ? make(STREW_GEO(proj_crs_get_sub_crs), crs.get(), 0)
                                         : std::move(crs);
  }

  // In metres or radians.
  [[nodiscard]] std::optional<double> unit_of(const Object& crs) const {
    const Object axes = make(STREW_GEO(proj_crs_get_coordinate_system), unbound(crs).get());
    double size = 0;
    STREW_GEO(proj_cs_get_axis_info)
    (context_, axes.get(), 0, nullptr, nullptr, nullptr, &size, nullptr, nullptr, nullptr);
    return size > 0 ? std::optional(size) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> length_unit_of(const Object& crs) const {
    const std::optional<double> size = unit_of(crs);
    return size ? std::optional(exact_unit(*size)) : std::nullopt;
  }

  // The key for a vertical system can also hold the code of a datum, an ellipsoid or a 3D system.
  [[nodiscard]] std::optional<double> height_unit_of(int code) const {
    const Object crs = by_code(code);
    return is(crs, PJ_TYPE_VERTICAL_CRS) ? length_unit_of(crs) : std::nullopt;
  }

  // `text` is what `system` was read from, if that can stand for it.
  [[nodiscard]] Crs describe(Object system, const std::string& text) const {
    Crs crs;
    if (is(system, PJ_TYPE_COMPOUND_CRS)) {
      crs.height_unit = length_unit_of(make(STREW_GEO(proj_crs_get_sub_crs), system.get(), 1));
    }
    system = horizontal(std::move(system));
    const Object plain = unbound(system);
    crs.geographic = is(plain, PJ_TYPE_GEOGRAPHIC_2D_CRS) || is(plain, PJ_TYPE_GEOGRAPHIC_3D_CRS);
    crs.unit = crs.geographic ? exact_unit(unit_of(plain).value_or(0) / portable::kRadiansPerDegree)
                              : length_unit_of(plain);
    crs.name = text_from(STREW_GEO(proj_get_name)(plain.get()));
    if (!crs.geographic && !is(plain, PJ_TYPE_PROJECTED_CRS)) {
      return crs;  // A building site's own grid, or the like.
    }
    if (text_from(STREW_GEO(proj_get_id_auth_name)(plain.get(), 0)) == "EPSG") {
      crs.name = crs.definition = "EPSG:" + text_from(STREW_GEO(proj_get_id_code)(plain.get(), 0));
    } else {
      const std::array<const char*, 2> options{"MULTILINE=NO", nullptr};
      crs.definition = !text.empty() ? text
                                     : text_from(STREW_GEO(proj_as_wkt)(
                                           context_, system.get(), PJ_WKT2_2019, options.data()));
    }
    const char* method = nullptr;
    STREW_GEO(proj_coordoperation_get_method_info)
    (context_, make(STREW_GEO(proj_crs_get_coordoperation), plain.get()).get(), &method, nullptr,
     nullptr);
    crs.mercator =
        text_from(method).starts_with("Mercator") || text_from(method).ends_with("Pseudo Mercator");
    double radius = 0;
    STREW_GEO(proj_ellipsoid_get_parameters)
    (context_, make(STREW_GEO(proj_get_ellipsoid), plain.get()).get(), &radius, nullptr, nullptr,
     nullptr);
    crs.globe_scale =
        std::abs(radius / kEquatorialRadius - 1) < 0.01 ? 1 : radius / kEquatorialRadius;
    return crs;
  }

  // Null if PROJ does not know it.
  const Crs* find(const std::string& text) {
    const auto [entry, is_new] = systems_.try_emplace(text);
    if (Object system = is_new ? parse(text) : nullptr) {
      entry->second = describe(std::move(system), text);
    }
    return entry->second ? &*entry->second : nullptr;
  }

  const Crs& at(const std::string& text, const std::string& place) {
    if (const Crs* crs = find(text)) {
      return *crs;
    }
    if (!by_code(GCS_WGS_84)) {
      throw Error(ErrorKind::input, place, "PROJ cannot open its database, proj.db",
                  "install PROJ's data, or set PROJ_DATA to the folder that holds it");
    }
    throw Error(ErrorKind::input, place,
                fmt::format("PROJ does not know the coordinate system {}", excerpt(text)),
                R"(name it by its code, as in "crs": "EPSG:32632")");
  }

  // East first at both ends, as GDAL has it. An empty `to` is the longitude and latitude that
  // `from` is projected from. Null if there is no way.
  PJ* operation(const std::string& from, const std::string& to) {
    const auto [entry, is_new] = operations_.try_emplace({from, to});
    if (is_new) {
      const Object source = horizontal(parse(from));
      const Object target = to.empty() ? geodetic(source) : horizontal(parse(to));
      const Object chosen = source && target ? make(STREW_GEO(proj_create_crs_to_crs_from_pj),
                                                    source.get(), target.get(), nullptr, nullptr)
                                             : nullptr;
      entry->second =
          chosen ? make(STREW_GEO(proj_normalize_for_visualization), chosen.get()) : nullptr;
    }
    return entry->second.get();
  }

 private:
  Proj() : context_(STREW_GEO(proj_context_create)()) {
    STREW_GEO(proj_log_func)(context_, nullptr, [](void*, int, const char*) {});
    STREW_GEO(proj_context_set_enable_network)(context_, 0);
  }

  static std::string text_from(const char* text) { return text != nullptr ? text : ""; }

  static bool is(const Object& object, PJ_TYPE type) {
    return object && STREW_GEO(proj_get_type)(object.get()) == type;
  }

  // Without the shift to WGS 84 that older files attach.
  [[nodiscard]] Object unbound(const Object& crs) const {
    return make(is(crs, PJ_TYPE_BOUND_CRS) ? STREW_GEO(proj_get_source_crs) : STREW_GEO(proj_clone),
                crs.get());
  }

  // In degrees, whatever its own unit is.
  [[nodiscard]] Object geodetic(const Object& crs) const {
    const Object own = make(STREW_GEO(proj_crs_get_geodetic_crs), crs.get());
    return own ? make(STREW_GEO(proj_crs_alter_cs_angular_unit), own.get(), "degree",
                      portable::kRadiansPerDegree, "EPSG", "9122")
               : nullptr;
  }

  std::mutex mutex_;
  PJ_CONTEXT* context_;
  std::map<std::string, std::optional<Crs>> systems_;
  std::map<std::pair<std::string, std::string>, Object> operations_;
};

// Not rounded.
void apply(PJ* operation, PJ_DIRECTION direction, std::span<MapPoint> points) {
  assert(!points.empty());
  STREW_GEO(proj_trans_generic)
  (operation, direction, &points[0].x, sizeof(MapPoint), points.size(), &points[0].z,
   sizeof(MapPoint), points.size(), nullptr, 0, 0, nullptr, 0, 0);
  for (MapPoint& point : points) {
    if (!std::isfinite(point.x + point.z)) {
      point.x = point.z = std::numeric_limits<double>::quiet_NaN();
    }
  }
}

void transform(const std::string& from, const std::string& to, std::span<MapPoint> points,
               const std::string& place) {
  if (from.empty() || to.empty() || from == to || points.empty()) {
    return;
  }
  const auto [lock, proj] = Proj::lock();
  const Crs& source = proj.at(from, place);
  const Crs& target = proj.at(to, place);
  if (source.definition == target.definition) {
    return;
  }
  PJ* operation = proj.operation(from, to);
  if (operation == nullptr) {
    throw Error(ErrorKind::usage, place,
                fmt::format("PROJ knows no way from {} to {}", source.name, target.name),
                R"(correct the file's system with "crs")");
  }
  apply(operation, PJ_FWD, points);
  const int bits = target.geographic ? 27 : 10;  // About a millimetre.
  for (MapPoint& point : points) {
    point = {rounded(point.x, bits), rounded(point.z, bits)};
  }
}

// A GeoTIFF's keys, as libgeotiff reads them.
class KeyReader {
 public:
  KeyReader(GeoKeys& keys, const Proj& proj)
      : proj_(proj), tags_(STREW_GEO(ST_Create)(), STREW_GEO(ST_Destroy)) {
    const auto set = [&](int tag, int type, auto& values) {
      if (!values.empty()) {
        STREW_GEO(ST_SetKey)
        (tags_.get(), tag, static_cast<int>(values.size()), type, values.data());
      }
    };
    // A damaged directory may count more keys than it has.
    keys.directory[3] = static_cast<std::uint16_t>(
        std::min<std::size_t>(keys.directory[3], keys.directory.size() / 4 - 1));
    keys.texts.push_back('\0');
    set(TIFFTAG_GEOKEYDIRECTORY, STT_SHORT, keys.directory);
    set(TIFFTAG_GEODOUBLEPARAMS, STT_DOUBLE, keys.numbers);
    set(TIFFTAG_GEOASCIIPARAMS, STT_ASCII, keys.texts);
    TIFFMethod methods{};
    STREW_GEO(GTIFSetSimpleTagsMethods)(&methods);
    if (GTIF* keys_read = STREW_GEO(GTIFNewWithMethodsEx)(tags_.get(), &methods, ignore, nullptr)) {
      keys_.reset(keys_read, STREW_GEO(GTIFFree));
      STREW_GEO(GTIFAttachPROJContext)(keys_read, proj.context());
    }
  }

  // 0 if it is absent.
  [[nodiscard]] int code(geokey_t key) const {
    unsigned short value = 0;
    return keys_ && STREW_GEO(GTIFKeyGetSHORT)(keys_.get(), key, &value, 0, 1) == 1 ? value : 0;
  }

  // In metres.
  [[nodiscard]] std::optional<double> unit(geokey_t key) const {
    double size = 0;
    STREW_GEO(proj_uom_get_info_from_database)
    (proj_.context(), "EPSG", std::to_string(code(key)).c_str(), nullptr, &size, nullptr);
    return size > 0 ? std::optional(exact_unit(size)) : std::nullopt;
  }

  // The WKT that ArcGIS and GDAL leave in a citation where the keys cannot say it all.
  [[nodiscard]] std::string cited_wkt() const {
    constexpr std::string_view kLabel = "ESRI PE String = ";
    std::array<char, 4096> text{};
    for (const geokey_t key : {PCSCitationGeoKey, GTCitationGeoKey, GeogCitationGeoKey}) {
      if (keys_ && STREW_GEO(GTIFKeyGetASCII)(keys_.get(), key, text.data(), text.size() - 1) > 0) {
        const std::string citation = text.data();
        if (const std::size_t at = citation.find(kLabel); at != std::string::npos) {
          const std::string wkt = citation.substr(at + kLabel.size());
          return wkt.substr(0, wkt.rfind(']') + 1);
        }
      }
    }
    return "";
  }

  // A system that is given by its parameters. libgeotiff's PROJ string leaves out the datum.
  [[nodiscard]] Object from_parameters() const {
    GTIFDefn parts{};
    if (!keys_ || STREW_GEO(GTIFGetDefn)(keys_.get(), &parts) == 0) {
      return nullptr;
    }
    const int method = parts.CTProjection;
    if (method == CT_HotineObliqueMercatorAzimuthCenter) {
      parts.CTProjection = CT_ObliqueMercator;
    }
    const std::shared_ptr<char> printed(STREW_GEO(GTIFGetProj4Defn)(&parts),
                                        STREW_GEO(GTIFFreeMemory));
    std::string text = printed ? printed.get() : "";
    std::replace(text.begin(), text.end(), ',', '.');  // It prints in the host's locale.
    // It also leaves out these parameters. Of two with one name, PROJ takes the first.
    if (method == CT_Mercator && parts.ProjParmId[2] == ProjStdParallel1GeoKey) {
      text = fmt::format("+lat_ts={} {}", parts.ProjParm[2], text);
    } else if (parts.CTProjection == CT_ObliqueMercator) {
      text += fmt::format(" +gamma={}{}", parts.ProjParm[3],
                          method == CT_ObliqueMercator ? " +no_uoff" : "");
    }
    Object base = proj_.by_code(parts.GCS);
    if (const Object datum = base ? nullptr : proj_.by_code(parts.Datum, PJ_CATEGORY_DATUM)) {
      const Object axes = proj_.make(STREW_GEO(proj_create_ellipsoidal_2D_cs),
                                     PJ_ELLPS2D_LONGITUDE_LATITUDE, nullptr, 0.0);
      base = proj_.make(STREW_GEO(proj_create_geographic_crs_from_datum), "unknown", datum.get(),
                        axes.get());
    }
    if (!base) {
      text += parts.PMLongToGreenwich != 0 ? fmt::format(" +pm={}", parts.PMLongToGreenwich) : "";
      for (int at = 0; at < std::min<int>(parts.TOWGS84Count, 7); ++at) {
        text += fmt::format("{}{}", at == 0 ? " +towgs84=" : ",", parts.TOWGS84[at]);
      }
    }
    Object system = proj_.parse(text);
    return system && base
               ? proj_.make(STREW_GEO(proj_crs_alter_geodetic_crs), system.get(), base.get())
               : std::move(system);
  }

 private:
  static void ignore(GTIF* /*keys*/, int /*level*/, const char* /*format*/, ...) {}

  const Proj& proj_;
  std::shared_ptr<ST_TIFF> tags_;
  std::shared_ptr<GTIF> keys_;
};

Crs horizontal_system(const KeyReader& keys, Proj& proj) {
  const int model = keys.code(GTModelTypeGeoKey);
  const bool geographic = model == ModelTypeGeographic;
  const int code = keys.code(geographic ? GeographicTypeGeoKey : ProjectedCSTypeGeoKey);
  const std::optional<double> unit = geographic ? 1 : keys.unit(ProjLinearUnitsGeoKey);
  Crs crs{.geographic = geographic, .unit = unit};
  if (code != 0 && code != KvUserDefined) {
    crs.name = crs.definition = fmt::format("EPSG:{}", code);
    const Crs* known = proj.find(crs.definition);
    if (known != nullptr && (known->geographic || !unit || unit == known->unit)) {
      return *known;
    }
    // Some files name a system in metres, and then say that their own numbers are feet.
    Object altered = known == nullptr
                         ? nullptr
                         : proj.make(STREW_GEO(proj_crs_alter_cs_linear_unit),
                                     proj.by_code(code).get(), "unit", *unit, nullptr, nullptr);
    return altered ? proj.describe(std::move(altered), "") : crs;
  }
  if (const Crs* cited = proj.find(keys.cited_wkt())) {
    return *cited;
  }
  Object system = geographic || model == ModelTypeProjected ? keys.from_parameters() : nullptr;
  return system ? proj.describe(std::move(system), "") : crs;
}

}  // namespace

Crs parse_crs(const std::string& text, const std::string& place) {
  const auto [lock, proj] = Proj::lock();
  return proj.at(std::string(trimmed(text)), place);
}

GeoTiffSystem read_geo_keys(GeoKeys keys) {
  if (keys.directory.size() < 8) {
    return {};
  }
  const auto [lock, proj] = Proj::lock();
  const KeyReader reader(keys, proj);
  Crs crs = horizontal_system(reader, proj);
  if (!crs.definition.empty() && proj.find("EPSG:4326") == nullptr) {
    proj.at(crs.definition, "");  // Without the database, feet would pass for metres.
  }
  for (const std::optional<double>& unit :
       {proj.height_unit_of(reader.code(VerticalCSTypeGeoKey)), reader.unit(VerticalUnitsGeoKey)}) {
    crs.height_unit = unit ? unit : crs.height_unit;
  }
  return {crs, reader.code(GTRasterTypeGeoKey) == RasterPixelIsPoint};
}

bool in_degrees(const Georeference& grid) {
  if (!grid.crs.empty()) {
    const auto [lock, proj] = Proj::lock();
    if (const Crs* crs = proj.find(grid.crs)) {
      return crs->geographic;
    }
  }
  // No survey has cells this small in metres, at a place this near the origin of its system.
  return std::abs(grid.east_step) < 0.05 && std::abs(grid.north_step) < 0.05 &&
         std::abs(grid.east) <= 360 && std::abs(grid.north) <= 90;
}

MapPoint position_of(const Georeference& grid, MapPoint sample) {
  return {grid.east + grid.east_step * sample.x + grid.east_per_row * sample.z,
          grid.north + grid.north_per_column * sample.x + grid.north_step * sample.z};
}

void to_samples(const Georeference& grid, int columns, const std::string& crs,
                std::span<MapPoint> points, const std::string& place) {
  transform(crs, grid.crs, points, place);
  const bool degrees = in_degrees(grid);
  const double last = position_of(grid, {columns - 1.0, 0}).x;
  const bool past_antimeridian = std::max(std::abs(grid.east), std::abs(last)) > 180;
  const double area = grid.east_step * grid.north_step - grid.east_per_row * grid.north_per_column;
  for (MapPoint& point : points) {
    if (degrees && (past_antimeridian || std::abs(point.x) > 180)) {
      point.x += 360 * std::round(((grid.east + last) / 2 - point.x) / 360);
    }
    const MapPoint away = point - MapPoint{grid.east, grid.north};
    point = grid.east_per_row == 0 && grid.north_per_column == 0
                ? MapPoint{away.x / grid.east_step, away.z / grid.north_step}
                : MapPoint{(away.x * grid.north_step - away.z * grid.east_per_row) / area,
                           (away.z * grid.east_step - away.x * grid.north_per_column) / area};
  }
}

void to_world(const Terrain& terrain, const std::string& crs, std::span<MapPoint> points,
              const std::string& place) {
  assert(terrain.georeference);
  if (!crs.empty() && terrain.georeference->crs.empty()) {
    throw Error(ErrorKind::usage, place,
                fmt::format("it is in {}, and the heightmap does not name its own system",
                            parse_crs(crs, place).name),
                R"(add the heightmap's system to "terrain", as in "crs": "EPSG:32632")");
  }
  const TerrainFrame frame = frame_of(terrain);
  to_samples(*terrain.georeference, terrain.heights->columns(), crs, points, place);
  for (MapPoint& point : points) {
    point = {frame.origin.x + point.x * frame.spacing.x,
             frame.origin.z + point.z * frame.spacing.z};
  }
}

// PROJ's geodesics would do, but this has the same bits everywhere.
MapPoint metres_per_degree(double latitude) {
  constexpr double kEccentricitySquared = 6.69437999014e-3;
  const double sine = portable::sin_degrees(latitude);
  const double squash = 1 - kEccentricitySquared * sine * sine;
  const double across = kEquatorialRadius / std::sqrt(squash) * portable::kRadiansPerDegree;
  return {across * portable::cos_degrees(latitude), across * (1 - kEccentricitySquared) / squash};
}

std::optional<GroundScale> ground_scale(const Crs& crs, MapPoint position,
                                        std::optional<double> latitude) {
  assert(!crs.geographic);
  if (crs.definition.empty()) {
    return std::nullopt;
  }
  const auto [lock, proj] = Proj::lock();
  PJ* to_degrees = proj.operation(crs.definition, "");
  if (to_degrees == nullptr) {
    return std::nullopt;
  }
  if (latitude) {
    apply(to_degrees, PJ_FWD, {&position, 1});
    position.z = *latitude;
    apply(to_degrees, PJ_INV, {&position, 1});
  }
  constexpr double kReach = 100;  // Metres to each side.
  const double step = kReach / crs.unit.value_or(1);
  std::array<MapPoint, 4> ends{position - MapPoint{step, 0}, position + MapPoint{step, 0},
                               position - MapPoint{0, step}, position + MapPoint{0, step}};
  apply(to_degrees, PJ_FWD, ends);
  // Beside a pole, east is no one direction.
  if (!std::all_of(ends.begin(), ends.end(), [](MapPoint end) { return std::abs(end.z) < 89.9; })) {
    return std::nullopt;
  }
  const auto between = [&](MapPoint from, MapPoint to) {
    const MapPoint degree = metres_per_degree((from.z + to.z) / 2) * (crs.globe_scale / 2 / kReach);
    return MapPoint{rounded(std::remainder(to.x - from.x, 360) * degree.x, 20),
                    rounded((to.z - from.z) * degree.z, 20)};
  };
  return GroundScale{between(ends[0], ends[1]), between(ends[2], ends[3])};
}

}  // namespace strew::geo
