@tool
class_name StrewInstance
extends RefCounted
## One instance of a [StrewWorld], as a query or a collision gives it.

var layer: String
var asset: String
## Unique within its layer, and the same in every run.
var id: int
## In global space.
var transform: Transform3D
## On the map, from the point of the query that found it.
var distance: float
