// Keeps an output from taking the place of an input. No writer knows what was read, so ask first.
#pragma once

#include <filesystem>
#include <vector>

namespace strew {

/// Whether two paths lead to one file, or would if it were written.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Throws a usage error if `output`, or the .bin of a .gltf, is one of `inputs` under any name.
/// recipe_files and model_files list inputs. Throws too if that .bin, or an `output` that ends in
/// .assets.glb or .window.json, exists and Strew did not write it.
void refuse_overwriting(const std::filesystem::path& output,
                        const std::vector<std::filesystem::path>& inputs);

}  // namespace strew
