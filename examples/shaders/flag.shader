{
  "format": "candela-shader",
  "version": 1,
  "stages": {"vertex": "flag.vert.glsl", "fragment": "flag.frag.glsl"},
  "cull": "none",
  "padding": 0.25,
  "defaults": {"amplitude": 0.2, "waves": 1.5, "frequency": 1.0}
}
