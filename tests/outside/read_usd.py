"""Prints a stage as JSON, as OpenUSD composes it. It runs in the Python that has `pxr`."""
import json
import sys

from pxr import Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

NOW = Usd.TimeCode.Default()


def plain(value):
    if isinstance(value, Sdf.AssetPath):
        return value.resolvedPath
    if value is None or isinstance(value, (str, int, float)):
        return value
    if hasattr(value, "imaginary"):
        return [*value.imaginary, value.real]
    return [plain(item) for item in value]


def inputs_of(shader):
    """Each input's value, or the inputs of the shader that feeds it."""
    inputs = {"id": shader.GetIdAttr().Get()}
    for one in shader.GetInputs():
        source = one.GetConnectedSource()
        inputs[one.GetBaseName()] = (
            {"output": source[1], **inputs_of(UsdShade.Shader(source[0].GetPrim()))}
            if source else plain(one.Get()))
    return inputs


def primvars_of(prim):
    return {one.GetAttr().GetDisplayName() or one.GetPrimvarName(): plain(one.Get())
            for one in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()}


def meshes_under(prim):
    meshes = []
    for child in Usd.PrimRange(prim, Usd.TraverseInstanceProxies()):
        if (mesh := UsdGeom.Mesh(child)) and mesh.ComputePurpose() != "guide":
            material = UsdShade.MaterialBindingAPI(child).ComputeBoundMaterial()[0]
            assert mesh.GetOrientationAttr().Get() == "rightHanded"
            assert set(mesh.GetFaceVertexCountsAttr().Get()) == {3}
            meshes.append({
                "points": plain(mesh.GetPointsAttr().Get()),
                "normals": plain(mesh.GetNormalsAttr().Get()),
                "triangles": plain(mesh.GetFaceVertexIndicesAttr().Get()),
                "matrix": plain(mesh.ComputeLocalToWorldTransform(NOW)),
                "primvars": primvars_of(child),
                "double_sided": mesh.GetDoubleSidedAttr().Get(),
                "collides": child.HasAPI(UsdPhysics.CollisionAPI),
                "material": inputs_of(material.ComputeSurfaceSource()[0]) if material else None})
    return meshes


def shapes_under(prim):
    """The guides that collide: a mesh's points, or the ends of a capsule's or a cylinder's axis."""
    shapes = []
    for child in Usd.PrimRange(prim, Usd.TraverseInstanceProxies()):
        solid = child.HasAPI(UsdPhysics.CollisionAPI)
        if solid and UsdGeom.Gprim(child).ComputePurpose() == "guide":
            own = {one.GetName(): plain(one.Get()) for one in child.GetAuthoredAttributes()}
            if "height" in own:
                pose = UsdGeom.Xformable(child).GetLocalTransformation()
                own["points"] = [plain(pose.Transform((0, way * own["height"] / 2, 0)))
                                 for way in (-1, 1)]
            shapes.append({"type": str(child.GetTypeName()), **own})
    return shapes


def cluster_of(instancer, assets):
    prim = instancer.GetPrim()
    to_world = instancer.ComputeLocalToWorldTransform(NOW)
    properties = {one.GetBaseName(): plain(one.Get())
                  for one in prim.GetAuthoredPropertiesInNamespace("strew")}
    (target,) = instancer.GetPrototypesRel().GetTargets()
    prototype = prim.GetStage().GetPrimAtPath(target)
    cluster = {
        **properties,
        "ids": plain(instancer.GetIdsAttr().Get()),
        "matrices": [plain(matrix * to_world)
                     for matrix in instancer.ComputeInstanceTransformsAtTime(NOW, NOW)],
        "halves": plain(instancer.GetOrientationsAttr().Get()),
        "extent": plain(instancer.GetExtentAttr().Get()),
        "origin": plain(to_world.ExtractTranslation()),
        "attributes": primvars_of(prim),
        "shapes": shapes_under(prototype),
        "shared": str(prototype.GetPrototype().GetPath())}
    key = json.dumps([properties["layer"], properties["asset"]])
    if key not in assets:
        levels = prototype.GetVariantSet("LOD")
        assets[key] = [meshes_under(prototype)]
        for name in levels.GetVariantNames()[1:]:
            levels.SetVariantSelection(name)
            assets[key].append(meshes_under(prototype))
    return cluster


def main():
    stage = Usd.Stage.Open(sys.argv[1])
    assert not stage.GetCompositionErrors()
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Y", 1)
    stage.SetEditTarget(stage.GetSessionLayer())
    prims = list(stage.Traverse())
    assets = {}
    json.dump({
        "paths": [str(prim.GetPath()) for prim in prims],
        "loose": [mesh for prim in prims if prim.IsA(UsdGeom.Mesh) and not prim.IsInstance()
                  for mesh in meshes_under(prim)],
        "clusters": [cluster_of(UsdGeom.PointInstancer(prim), assets)
                     for prim in prims if prim.IsA(UsdGeom.PointInstancer)],
        "assets": assets}, sys.stdout)


if __name__ == "__main__":
    main()
