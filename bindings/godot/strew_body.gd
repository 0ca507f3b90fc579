@tool
class_name StrewBody
extends StaticBody3D
## What a ray or a body hits when it meets a solid instance of a [StrewWorld].

var instance: StrewInstance
