// The text files of Godot's that go with a binary scene.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace strew::godot {

inline constexpr std::string_view kGenerated =
    "Strew replaces this scene. Keep your own nodes in one that instances it.";

/// A .tscn that is the scene at `binary`. It lists the files that that needs, by path and type,
/// so that exports take them. It uses none, and so loads without them.
std::string inheriting_text(const std::string& binary,
                            const std::map<std::string, std::string>& needed);

/// Godot gives a scene a UID when it saves it, and a project then finds the scene by that. This is
/// `scene` with the UID of the file that it is to replace; nothing if that is no .tscn with one.
std::optional<std::string> with_uid_of(const std::filesystem::path& earlier,
                                       std::string_view scene);

/// Where Godot keeps the import settings of a file.
std::filesystem::path import_settings_of(const std::filesystem::path& file);

/// Asks for mipmaps, which Godot leaves out until its editor has drawn the texture in 3D. It does
/// nothing for a file that Godot does not import as an image, or one that has settings.
void ask_for_mipmaps(const std::filesystem::path& file);

/// Asks Godot neither to import nor to export a file, unless it has settings.
void ask_to_skip(const std::filesystem::path& file);

/// GDScript for a scene's root, which puts the project's own assets in the place of stand-ins.
std::string_view own_assets_script();

}  // namespace strew::godot
