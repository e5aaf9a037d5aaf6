/* All of Candela. */
#ifndef CANDELA_CANDELA_H
#define CANDELA_CANDELA_H

#include <candela/animation.h>
#include <candela/asset.h>
#include <candela/batch.h>
#include <candela/builtin.h>
#include <candela/camera.h>
#include <candela/collision.h>
#include <candela/component.h>
#include <candela/dataset.h>
#include <candela/effects.h>
#include <candela/engine.h>
#include <candela/error.h>
#include <candela/files.h>
#include <candela/frame.h>
#include <candela/gpu.h>
#include <candela/graph.h>
#include <candela/input.h>
#include <candela/jobs.h>
#include <candela/labels.h>
#include <candela/light.h>
#include <candela/loading.h>
#include <candela/material.h>
#include <candela/material_shader.h>
#include <candela/math.h>
#include <candela/overlay.h>
#include <candela/picture.h>
#include <candela/plugin.h>
#include <candela/prefab.h>
#include <candela/rays.h>
#include <candela/reflect.h>
#include <candela/render.h>
#include <candela/sampling.h>
#include <candela/settings.h>
#include <candela/shader.h>
#include <candela/system.h>
#include <candela/text.h>
#include <candela/video.h>
#include <candela/viewport.h>
#include <candela/views.h>
#include <candela/window.h>
#include <candela/world.h>

#endif
