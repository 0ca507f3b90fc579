// Edits from a page: what is saved, what is undone, and who may make them.
#include <fmt/format.h>

#include <random>

#include "live/served.hpp"

namespace strew::test {
namespace {

std::string ask(const std::string& name, const Json& options) {
  return Json{{"command", name}, {"options", options}}.dump();
}

Json dab(double x, double z) {
  return {{"layer", "trees"}, {"at", {x, z}}, {"radius", 25}, {"coverage", 4}};
}

constexpr const char* kWiderPond =
    R"({"set": [{"path": ["shapes", "pond"], "value": {"circle": [60, 60], "radius": 45}}]})";

TEST_F(Live, WritesTheSameLogAsTheCommands) {
  const std::vector<std::pair<std::string, Json>> edits{
      {"paint",
       {{"layer", "trees"},
        {"path", {{100, 100}, {140, 120}}},
        {"radius", 12},
        {"falloff", 3},
        {"pressure", 0.7},
        {"coverage", 5}}},
      {"erase", {{"layer", "trees"}, {"asset", "pine"}, {"at", {200, 40}}, {"radius", 40}}},
      {"reapply", {{"layer", "trees"}, {"at", {110, 110}}, {"radius", 30}, {"set", "scale=[2,3]"}}},
      {"edit", {{"layer", "trees"}, {"add", true}, {"at", {60, 60}}}},
      {"lock", {{"region", {0, 128, 128, 256}}}},
      {"unlock", {{"region", {0, 128, 64, 256}}}}};
  std::string from_page;
  {
    const Served served(folder / "wood.json", {{"edit", true}});
    for (std::size_t i = 0; i < edits.size(); ++i) {
      served.post("edit", ask(edits[i].first, edits[i].second));
      EXPECT_EQ(log_lines(), i + 1);
    }
    EXPECT_EQ(served.state()["locks"], Json::parse("[[64, 128, 128, 256]]"));
    from_page = files()["wood.edits.jsonl"];
  }
  std::filesystem::remove(folder / "wood.edits.jsonl");
  for (const auto& [name, options] : edits) {
    run(name, options);
  }
  EXPECT_EQ(files()["wood.edits.jsonl"], from_page);
}

TEST_F(Live, ATabThatFetchesOnlyStaleCellsHoldsWhatTheFilesGive) {
  const Served served(folder / "wood.json", {{"edit", true}});
  Tab tab(served);
  std::mt19937 random(7);
  const auto place = [&] { return 20.0 + static_cast<double>(random() % 200); };
  for (int turn = 0; turn < 24; ++turn) {
    const double x = place();
    const double z = place();
    const std::string layer = turn % 2 == 0 ? "grass" : "trees";
    const Json id = run("select", {{"nearest", {x, z}}, {"layer", layer}})["instances"][0]["id"];
    switch (random() % 7) {
      case 0:
        served.post("edit", ask("paint", dab(x, z)));
        break;
      case 1:
        served.post("edit", ask("erase", {{"layer", layer}, {"at", {x, z}}, {"radius", 30}}));
        break;
      case 2:
        served.post(
            "edit",
            ask("edit",
                {{"layer", layer}, {"id", id}, {"move", {-x / 12, 0, -z / 12}}, {"scale", 1.5}}));
        break;
      case 3:
        served.post("edit", ask("edit", {{"layer", layer}, {"id", id}, {"delete", true}}));
        break;
      case 4:
        served.post(
            "recipe",
            Json{{"set", {{{"path", {"shapes", "pond", "circle"}}, {"value", {x, z}}}}}}.dump());
        break;
      case 5:
        run("paint", dab(x, z));
        break;
      default:
        served.post("edit", ask("paint", dab(x, z)));
        served.post("undo");
    }
    tab.catch_up();
    ASSERT_EQ(tab.plants(), scattered()) << "turn " << turn;
  }
}

TEST_F(Live, AStrokeThatAddsNothingSaysWhyAndCanIgnoreTheRules) {
  const Served served(folder / "wood.json", {{"edit", true}});
  Json stroke{{"layer", "trees"}, {"at", {60, 60}}, {"radius", 15}, {"coverage", 4}};
  const Json barred = served.post("edit", ask("paint", stroke));
  EXPECT_NE(barred["why_none"].get<std::string>().find("\"pond\""), std::string::npos) << barred;
  EXPECT_EQ(barred["rules_in_the_way"], true);
  stroke["ignore_rules"] = true;
  const std::string again =
      Json{{"command", "paint"}, {"options", stroke}, {"instead", true}}.dump();
  EXPECT_GT(served.post("edit", again)["added"], 3);
  EXPECT_EQ(log_lines(), 1);
  served.post("edit", again);  // It takes the place of nothing that had an effect.
  EXPECT_EQ(log_lines(), 2);

  served.post("edit", ask("lock", {{"region", {128, 0, 256, 128}}}));
  const Json locked = served.post("edit", ask("paint", dab(190, 60)));
  EXPECT_EQ(locked["rules_in_the_way"], false);
  EXPECT_NE(locked["why_none"].get<std::string>().find("lock"), std::string::npos) << locked;
  EXPECT_EQ(Tab(served).plants(), scattered());
}

TEST_F(Live, StepsAreSavedAndUndoneTogetherOrNotAtAll) {
  const Served served(folder / "wood.json", {{"edit", true}});
  const auto before = files();
  const Plants plain = scattered();
  const auto steps = [](const std::string& layer) {
    return fmt::format(R"({{"steps": [{}, {}]}})", ask("paint", dab(150, 150)),
                       ask("edit", {{"layer", layer}, {"add", true}, {"at", {9, 9}}}));
  };
  EXPECT_EQ(served.try_post("edit", steps("none")).status, 400);
  Json trial = dab(150, 150);
  trial["dry_run"] = true;
  EXPECT_EQ(served.try_post("edit", ask("paint", trial)).status, 400);
  EXPECT_EQ(files(), before);
  EXPECT_EQ(Tab(served).plants(), plain);

  EXPECT_EQ(served.post("edit", steps("grass"))["new_ids"].size(), 1);
  const auto both = files();
  EXPECT_EQ(log_lines(), 2);
  served.post("undo");
  EXPECT_EQ(log_lines(), 0);
  served.post("redo");
  EXPECT_NE(files()["wood.edits.jsonl"].find(both.at("wood.edits.jsonl")), std::string::npos);
  EXPECT_EQ(Tab(served).plants(), scattered());
}

TEST_F(Live, UndoGoesBackThroughTheLogAndTheRecipeInOrder) {
  run("paint", dab(30, 200));
  const Served served(folder / "wood.json", {{"edit", true}});
  std::vector<std::pair<std::string, std::size_t>> stages{{recipe(), 0}};
  const auto note = [&] { stages.emplace_back(recipe(), log_lines()); };
  note();
  served.post("recipe", kWiderPond);
  note();
  served.post("edit", ask("paint", dab(150, 150)));
  note();
  served.post("recipe", R"({"set": [{"path": ["layers", "trees", "tilt"], "value": 5}]})");
  note();
  run("paint", dab(200, 30));
  note();
  for (std::size_t stage = stages.size() - 1; stage-- > 0;) {
    served.post("undo");
    EXPECT_EQ(std::pair(recipe(), log_lines()), stages[stage]);
  }
  EXPECT_EQ(served.state()["can_undo"], false);
  EXPECT_EQ(served.try_post("undo", "{}").status, 400);
  for (std::size_t stage = 1; stage < stages.size(); ++stage) {
    served.post("redo");
    EXPECT_EQ(std::pair(recipe(), log_lines()), stages[stage]);
  }
  EXPECT_EQ(Tab(served).plants(), scattered());
  served.post("undo");
  run("erase", {{"layer", "trees"}, {"at", {9, 9}}, {"radius", 9}});
  EXPECT_EQ(served.try_post("redo", "{}").status, 400);
}

TEST_F(Live, KeepsWhatWasTypedIntoTheRecipe) {
  const Served served(folder / "wood.json", {{"edit", true}});
  retype("// A wood.", "// My wood.");
  std::string wanted = recipe();
  served.post("recipe", kWiderPond);
  EXPECT_EQ(recipe(), std::string(wanted).replace(wanted.find("20 }, // Deep"), 2, "45"));

  retype("Thin.", "Sparse.");
  served.post("undo");
  EXPECT_EQ(recipe(), wanted.replace(wanted.find("Thin."), 5, "Sparse."));

  served.post("redo");
  retype("\"radius\": 45", "\"radius\": 33");
  wanted = recipe();
  EXPECT_EQ(served.try_post("undo", "{}").status, 400);
  EXPECT_EQ(recipe(), wanted);
}

TEST_F(Live, OverwritesNoValueThatThePageHasNotSeen) {
  const Served served(folder / "wood.json", {{"edit", true}});
  const auto widen = [&](const char* was) {
    const std::string body = fmt::format(
        R"({{"set": [{{"path": ["shapes", "pond", "radius"], "value": 45, "was": {}}}]}})", was);
    return served.try_post("recipe", body).status;
  };
  retype("20 }, // Deep", "33.0 }, // Deep");
  const std::string typed = recipe();
  EXPECT_EQ(widen("20"), 409);
  EXPECT_EQ(widen("null"), 409);
  EXPECT_EQ(recipe(), typed);
  EXPECT_EQ(widen("33"), 200);
  EXPECT_NE(recipe().find("45 }, // Deep"), std::string::npos);
}

TEST_F(Live, RefusesAChangeThatWouldBreakTheRecipeOrNameAFile) {
  const Served served(folder / "wood.json", {{"edit", true}});
  const auto before = files();
  for (const char* setting :
       {R"("path": ["shapes", "pond"], "value": null)",
        R"("path": ["layers", "trees", "density"], "value": -1)",
        R"("path": ["layers", "trees", "avoid"], "value": {"<b>röcks & stones": 1})",
        R"("path": ["layers", "trees", "assets"], "value": "other.glb")",
        R"("path": ["edits"], "value": "other.jsonl")",
        R"("path": ["shapes", "lake"], "value": {"geojson": "other.json"})",
        R"("path": [], "value": 1)"}) {
    EXPECT_EQ(served.try_post("recipe", fmt::format(R"({{"set": [{{{}}}]}})", setting)).status, 400)
        << setting;
  }
  for (const std::string& body :
       {ask("scatter", {{"output", "a.glb"}}),
        ask("lock", {{"region", {0, 0, 9, 9}}, {"recipe", "other.json"}}),
        ask("paint", {{"layer", "trees"}, {"at", {9, 9}}, {"radius", 9}, {"stamp", "mask.png"}}),
        ask("edit", {{"layer", "trees"}, {"asset", "pine"}, {"replace_with", "builtin:rock"}}),
        ask("paint", 7), std::string("{\"steps\": []}"), std::string("\xFF{")}) {
    EXPECT_EQ(served.try_post("edit", body).status, 400) << body;
  }
  EXPECT_EQ(served.try_post("explain", R"({"at": [9, 9], "recipe": "wood.json"})").status, 400);
  EXPECT_EQ(files(), before);
  EXPECT_TRUE(served.state()["error"].is_null());
  EXPECT_EQ(Tab(served).plants(), scattered());
}

TEST_F(Live, TabsServersAndCommandsAtOnceLoseNoEdit) {
  const Served first(folder / "wood.json", {{"edit", true}});
  const Served second(folder / "wood.json", {{"edit", true}});
  constexpr int kEach = 6;
  std::vector<std::future<void>> writers;
  for (const Served* served : {&first, &first, &second, static_cast<const Served*>(nullptr)}) {
    writers.push_back(std::async(
        std::launch::async, [this, served, z = 40.0 + 50.0 * static_cast<double>(writers.size())] {
          for (int i = 0; i < kEach; ++i) {
            if (served != nullptr) {
              served->post("edit", ask("paint", dab(30 + 35 * i, z)));
            } else {
              run("paint", dab(30 + 35 * i, z));
            }
          }
        }));
  }
  for (std::future<void>& writer : writers) {
    writer.get();
  }
  first.post("edit", ask("paint", dab(9, 9)));
  EXPECT_EQ(log_lines(), 4 * kEach + 1);
  EXPECT_EQ(Tab(first).plants(), scattered());
}

TEST_F(Live, WritesOnlyWithTheKeyFromItsOwnOrigin) {
  const Served served(folder / "wood.json", {{"edit", true}});
  const Served looking(folder / "wood.json", {});
  run("paint", dab(9, 9));
  const auto before = files();
  const std::map<std::string, std::string> bodies{
      {"edit", ask("paint", dab(99, 99))}, {"recipe", kWiderPond}, {"undo", "{}"}, {"redo", "{}"}};
  for (const auto& [name, body] : bodies) {
    EXPECT_EQ(looking.try_post(name, body).status, 403);
    command::Request good = served.request("POST", "api/" + name);
    good.body = body;
    const std::string key = good.headers["strew-key"];
    ASSERT_EQ(key.size(), 32);
    for (const auto& [header, value] :
         std::vector<std::pair<std::string, std::string>>{{"strew-key", ""},
                                                          {"strew-key", key.substr(0, 31)},
                                                          {"strew-key", std::string(32, '0')},
                                                          {"origin", ""},
                                                          {"origin", "null"},
                                                          {"origin", "http://127.0.0.1:8001"},
                                                          {"host", ""},
                                                          {"sec-fetch-site", "cross-site"}}) {
      command::Request bad = good;
      bad.headers[header] = value;
      std::erase_if(bad.headers, [](const auto& one) { return one.second.empty(); });
      EXPECT_EQ(served.send(bad).status, 403) << name << " " << header << ": " << value;
    }
    good.method = "GET";
    EXPECT_EQ(served.send(good).status, 404);
  }
  EXPECT_EQ(files(), before);
  EXPECT_EQ(served.state()["can_write"], true);
  EXPECT_EQ(looking.state()["can_write"], false);
}

TEST_F(Live, AnswersOnlyToThisMachinesNamesAndHandsOutNoFile) {
  const Served served(folder / "wood.json", {});
  for (const auto& [host, status] :
       std::map<std::string, int>{{"localhost:9", 200},
                                  {"127.0.0.1", 200},
                                  {"elsewhere.test:8000", 403},
                                  {"localhost.elsewhere.test", 403},
                                  {"127.0.0.1:80@elsewhere.test", 403}}) {
    command::Request request = served.request("GET", "scene.json");
    request.headers = {{"host", host}, {"origin", "http://" + host}};
    EXPECT_EQ(served.send(request).status, status) << host;
  }
  for (const char* name : {"../wood.json", "wood.json", "", "viewer/../../wood.json"}) {
    EXPECT_EQ(served.get(name).status, 404) << name;
  }
  EXPECT_EQ(
      served.get("api/cell", {{"layer", "trees"}, {"size", "0"}, {"x", "0"}, {"z", "0"}}).status,
      400);
  EXPECT_EQ(
      served.get("api/cell", {{"layer", "tres"}, {"size", "9"}, {"x", "0"}, {"z", "0"}}).status,
      404);
}

}  // namespace
}  // namespace strew::test
