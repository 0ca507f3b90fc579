#include "io/recipe/catalogue.hpp"

#include <algorithm>

#include "recipe/recipe_keys.hpp"

namespace strew {
namespace {

using Forms = std::vector<Form>;
Forms either(Forms first, const Forms& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The branches here mirror those of the parser.
class Cataloguer {
 public:
  template <class T>
  Forms forms_of(const T& value, const Key& key) {
    if constexpr (kIsOptional<T>) {
      return forms_of(typename T::value_type{}, key);
    } else if constexpr (kIsList<T>) {
      return {{.kind = Form::Kind::list,
               .size = key.most_items,
               .items = forms_of(typename T::value_type{}, key)}};
    } else if constexpr (kIsMap<T>) {
      return {{.kind = Form::Kind::map,
               .size = key.most_items,
               .items = forms_of(typename T::mapped_type{}, key)}};
    } else if constexpr (Tuple<T>) {
      const auto parts = components_of(value);
      const Forms number = forms_of(*parts.numbers[0], key);
      return either(
          takes_one_number<T>(key) ? number : Forms{},
          {{Form::Kind::tuple, key.limits, {}, parts.names, parts.numbers.size(), number}});
    } else if constexpr (Is<T, bool>) {
      return {Form{Form::Kind::boolean}};
    } else if constexpr (std::is_arithmetic_v<T>) {
      return either({{std::is_integral_v<T> ? Form::Kind::whole : Form::Kind::number, key.limits}},
                    key.spelling == Spelling::seed ? Forms{Form{Form::Kind::text}} : Forms{});
    } else if constexpr (std::is_enum_v<T> || Is<T, std::string>) {
      if (key.several) {
        return {Form{Form::Kind::text},
                {.kind = Form::Kind::list, .items = {Form{Form::Kind::text}}}};
      }
      return either(key.spelling == Spelling::seed ? Forms{Form{Form::Kind::number}} : Forms{},
                    {{.kind = Form::Kind::text, .choices = choices_of<T>(key)}});
    } else if constexpr (Is<T, Scale>) {
      return either(forms_of(value.x, key), struct_forms(value, key));
    } else {
      return struct_forms(value, key);
    }
  }

  std::vector<CatalogueTopic> topics;

 private:
  template <class T>
  Forms struct_forms(const T& value, const Key& outer) {
    add_topic(value);
    Forms shorthand;
    const auto find = [&](std::string_view, const auto& member, Key key) {
      if (key.shorthand && shorthand.empty()) {
        key.limits = outer.limits;
        shorthand = forms_of(member, key);
      }
    };
    describe(find, value);
    return either(shorthand, {{.kind = Form::Kind::object, .name = topic_of(value).name}});
  }

  template <class T>
  void add_topic(const T& value) {
    const Topic topic = topic_of(value);
    if (std::any_of(topics.begin(), topics.end(),
                    [&](const CatalogueTopic& known) { return known.topic.name == topic.name; })) {
      return;
    }
    const std::size_t index = topics.size();
    topics.push_back({topic});
    const auto add = [&](std::string_view name, const auto& member, const Key& key) {
      Forms forms = forms_of(member, key);  // This may add topics, so it comes first.
      topics[index].keys.push_back({name, key, std::move(forms)});
    };
    describe(add, value);
  }
};

}  // namespace

std::vector<CatalogueTopic> recipe_catalogue() {
  Cataloguer cataloguer;
  cataloguer.forms_of(Recipe{}, {});
  return std::move(cataloguer.topics);
}

}  // namespace strew
