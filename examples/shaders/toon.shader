{
  "format": "candela-shader",
  "version": 1,
  "stages": "toon.glsl",
  "defaults": {"tint": [0.9, 0.3, 0.1], "bands": 3, "ink": 0.25},
  "stand_in": {"base_color": "tint", "roughness": 0.6}
}
