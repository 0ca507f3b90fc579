# Worlds: cells, manifests, incremental builds and diffs.

strew_sources(world_sources ${PROJECT_SOURCE_DIR}/src/world)
target_sources(strew_io PRIVATE ${world_sources})
