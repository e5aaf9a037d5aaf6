"""The keywords of components, for editors alone. `make docs` writes this file from the library's reflection tables."""

# fmt: off
from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

from numpy.typing import ArrayLike

import candela


class MeshRendererFields(TypedDict, total=False):
    mesh: candela.Mesh | None
    """The mesh to draw."""
    material: candela.Material | None
    """A material that replaces all the mesh's own materials."""
    materials: Sequence[candela.Material | None]
    """Materials that replace those of single parts of the mesh, in order."""
    no_shadows: bool
    """The mesh casts no shadows."""


class SkinnedMeshRendererFields(MeshRendererFields, total=False):
    joints: Sequence[candela.Object | None]
    """The objects that act as the skin's joints."""
    inverse_binds: ArrayLike
    """The inverse bind matrices, from the mesh's space to each joint's space."""
    weights: ArrayLike
    """The weight of each morph target."""


class LightFields(TypedDict, total=False):
    kind: Literal["point", "spot", "directional", "rectangle", "disc", "sphere"]
    """The type of light."""
    color: ArrayLike
    """The light's colour, which multiplies its intensity."""
    intensity: float
    """The light's intensity in candela, or its illuminance in lux if it is directional."""
    range: float
    """The distance at which the light has faded to zero. 0 sets no limit."""
    inner_angle: float
    """The angle from its axis at which a spot light begins to fade."""
    outer_angle: float
    """The angle from its axis at which a spot light has faded to zero."""
    falloff: Literal["physical", "classic"]
    """How a point or spot light weakens with distance."""
    size: float
    """The light's width in metres, or in radians if it is directional. A larger light has softer shadows."""
    height: float
    """The height of a rectangle light. 0 makes it a square."""
    no_shadows: bool
    """The light casts no shadows."""


class SkyLightFields(TypedDict, total=False):
    environment: candela.Environment | None
    """The environment map. Without one, the sky has a uniform colour."""
    color: ArrayLike
    """A tint that multiplies the environment's radiance."""
    intensity: float
    """A gain that multiplies the environment's radiance."""
    rotation: float
    """Rotates the environment about +Y."""


class CameraFields(TypedDict, total=False):
    projection: Literal["perspective", "orthographic"]
    """Whether the projection is perspective or orthographic."""
    fov: float
    """The vertical field of view. 0 stands for 45 degrees."""
    height: float
    """The full height of an orthographic view. 0 stands for 2 m."""
    near_plane: float
    """The distance of the near clipping plane."""
    far_plane: float
    """The distance of the far clipping plane. 0 sets no limit."""
    name: str
    """The camera's name in its model file."""
    aspect: float
    """The aspect ratio of a frame that stays in view at any picture size. 0 sets no such frame."""
    layer_mask: int | Literal["all"]
    """The layers that the camera sees, with bit n set for layer n. 0 sees all layers."""
    target: candela.Texture | None
    """A render target that the camera draws into before each picture of its world."""
    imported: bool
    """Marks a camera that came with a model. Any other camera is preferred as the default."""
    lens: Literal["pinhole", "fisheye", "panorama"]
    """The model of a perspective camera's lens: OpenCV's pinhole or fisheye, or a whole panorama."""
    lens_terms: ArrayLike
    """OpenCV's coefficients: k1, k2, p1, p2 and k3 of a pinhole, or k1 to k4 of a fisheye."""


class AnimatorFields(TypedDict, total=False):
    model: None
    """The model that holds the animations."""
    targets: Sequence[candela.Object | None]
    """The object that each node of the model animates."""
    animation: int
    """The index of the current animation, or -1 for the rest pose."""
    time: float
    """The current time in the animation."""
    speed: float
    """The playback speed. A negative speed plays backwards."""
    loop: bool
    """Repeats the animation when it ends."""
    playing: bool
    """Whether the animation advances. Turn it off to pause."""
    previous_animation: int
    """The index of the animation that is fading out."""
    previous_time: float
    """The current time in the animation that is fading out."""
    fade_duration: float
    """The length of the cross-fade between the two animations, or 0 for none."""
    fade_time: float
    """The time since the cross-fade began."""
    older_animations: ArrayLike
    """The index, time and weight of each older animation that is still fading out."""
    materials: Sequence[candela.Material | None]
    """This instance's own copy of each of the model's materials that it has animated."""
    finished: bool
    """Whether an animation that does not loop has reached its end."""
    root_motion: Literal["off", "move", "report"]
    """Takes the root joint's way over the ground out of the pose, to move the object or only to report it."""
    root: candela.Object | None
    """The root joint. By default, the first object whose position is animated."""
    root_turns: bool
    """Takes the root joint's turning about +Y as root motion too."""
    root_moved: ArrayLike
    """The root motion of the last update, in world space."""
    root_turned: float
    """The root joint's turn in the last update."""


class SpinnerFields(TypedDict, total=False):
    axis: ArrayLike
    """The axis of rotation, in the parent's space."""
    speed: float
    """The angular speed."""


class VariantsFields(TypedDict, total=False):
    model: None
    """The model that has the material variants."""
    chosen: int
    """The index of the variant that was chosen last, or -1 for none."""


class LightRingFields(TypedDict, total=False):
    count: int
    """The number of lights in the ring."""
    intensity: float
    """The intensity of each light."""
    falloff: Literal["physical", "classic"]
    """How each light weakens with distance."""
    range: float
    """The distance at which each light has faded to zero. 0 sets no limit."""
    maps: bool
    """Gives the model its textured material, in place of the constant values below."""
    base_color: ArrayLike
    """The model's base colour, while its maps are off."""
    metallic: float
    """How metallic the model is, while its maps are off."""
    roughness: float
    """The model's roughness, while its maps are off."""
    occlusion: float
    """The fraction of the sky's light that reaches the model, while its maps are off."""
    lamps: candela.Object | None
    """The object whose children are the ring's lights."""
    bulb: candela.Mesh | None
    """The mesh that is shown at each light."""
    model: candela.Object | None
    """The object whose material the ring sets."""
    mapped: candela.Material | None
    """The textured material that the model has while its maps are on."""


class OrbitCameraFields(TypedDict, total=False):
    target: ArrayLike
    """The point in world space that the camera orbits."""
    sensitivity: float
    """Multiplies how fast the pointer turns the camera."""


class FlyCameraFields(TypedDict, total=False):
    speed: float
    """The flying speed. Holding Shift makes it four times as fast."""
    sensitivity: float
    """Multiplies how fast the pointer turns the camera."""


class TintFields(TypedDict, total=False):
    color: ArrayLike
    """Multiplies the base colour of the meshes at and below the object."""
    custom: ArrayLike
    """Four free numbers for a shader of your own."""


class TextFields(TypedDict, total=False):
    text: str
    """The text to show."""
    size: float
    """The size of an em."""
    color: ArrayLike
    """The text's colour."""
    font: candela.Font | None
    """The font. Without one, the default is used."""
    fallbacks: Sequence[candela.Font | None]
    """Fonts for the characters that the font lacks, in order."""
    width: float | Literal["none"]
    """The width at which lines wrap."""
    align: Literal["left", "center", "right"]
    """Whether lines begin at the object, are centred on it, or end there."""
    line_spacing: float | Literal["auto"]
    """Multiplies the height of a line."""
    lit: bool
    """The text takes light and casts shadows, where it would show its colour as it is."""
    billboard: bool
    """Each update turns the object to face the world's default camera."""


class FogFields(TypedDict, total=False):
    color: ArrayLike
    """The fog's own radiance."""
    density: float
    """The fog passes exp(-density x distance) of what lies behind it."""
    falloff: float
    """How quickly the fog thins with height. 0 makes it the same everywhere."""
    height: float
    """The height at which fog that thins has its density."""
    reach: float | Literal["none"]
    """The distance from the camera at which the fog ends, so that the sky still shows."""
    volumetric: bool
    """The fog also scatters the lights and the sun, so that shadows cut shafts into it."""
    albedo: ArrayLike
    """The share of light that volumetric fog scatters."""
    anisotropy: float
    """0 scatters light evenly, and more scatters it forwards, so that it glows towards a light."""
    range: float | Literal["auto"]
    """The distance from the camera up to which shafts are drawn."""


class ParticlesFields(TypedDict, total=False):
    rate: float
    """The particles that it emits each second."""
    burst: int
    """The particles that it emits at once, at time 0."""
    burst_interval: float | Literal["never"]
    """The time after which the burst repeats."""
    duration: float | Literal["endless"]
    """The time after which it emits no more."""
    prewarm: bool
    """Starts as if it had always been emitting."""
    seed: int
    """Chooses the random values. One seed always gives the same particles."""
    shape: Literal["point", "sphere", "box", "disc"]
    """The shape within which particles are born."""
    extent: ArrayLike
    """The size of that shape."""
    speed: float
    """A particle's speed at birth."""
    spread: float
    """The greatest angle between a particle's direction at birth and the object's +Y."""
    lifetime: float
    """How long a particle lives."""
    variation: float
    """The share by which a particle's speed, lifetime and size may fall short."""
    local: bool
    """Particles move with the object, where they would stay behind."""
    gravity: ArrayLike
    """An acceleration, in world space."""
    drag: float
    """How quickly particles take on the wind's velocity."""
    wind: ArrayLike
    """The velocity that drag pulls particles towards."""
    turbulence: float
    """How far particles wander from their path."""
    shading: Literal["additive", "lit"]
    """Whether particles give light, as sparks do, or take it and hide what is behind, as smoke does."""
    color: ArrayLike
    """The radiance of additive particles, or the albedo of lit ones."""
    size: float
    """The width of a particle."""
    color_over_life: ArrayLike
    """Factors of the colour, evenly spaced from birth to death."""
    alpha_over_life: ArrayLike
    """The opacity, evenly spaced from birth to death. With no keys it fades from 1 to 0."""
    size_over_life: ArrayLike
    """Factors of the size, evenly spaced from birth to death."""
    texture: candela.Texture | None
    """Multiplies the colour and the alpha. Without one, a particle is a soft disc."""
    spin: float
    """The fastest that a particle turns."""
    stretch: float
    """Draws a particle out along the way that it moves in this time."""
    softness: float | Literal["auto"]
    """The distance over which a particle fades in front of an opaque surface."""
    time: float
    """The time for which the emitter has run."""


class CharacterFields(TypedDict, total=False):
    radius: float
    """The radius of the capsule."""
    height: float
    """The full height of the capsule, from the object's position upwards."""
    step_height: float
    """The highest step that it climbs."""
    max_slope: float
    """The steepest ground that it stands on."""
    layer_mask: int | Literal["all"]
    """The layers that stop it, with bit n set for layer n."""
    grounded: bool
    """Whether it stood on something after its last move."""


class TriggerFields(TypedDict, total=False):
    shape: Literal["box", "sphere"]
    """The shape of the volume."""
    size: ArrayLike
    """The size of a box."""
    radius: float
    """The radius of a sphere."""
    layer_mask: int | Literal["all"]
    """The layers that it notices, with bit n set for layer n."""
    meshes: bool
    """Notices meshes too, and not only characters."""


class ClipFields(TypedDict, total=False):
    animation: str
    """The name or number of an animation of the object's animator."""
    weight: float
    """Its share of the pose."""
    speed: float
    """Multiplies the animator's speed."""
    time: float
    """The current time in the animation."""
    once: bool
    """Holds the last pose, where it would loop."""
    layer: int
    """Clips of one layer are averaged, and cover the layers below."""
    mask: Sequence[candela.Object | None]
    """The joints that it moves, with all below them. An empty mask takes all."""
    finished: bool
    """Whether a clip that plays once has reached its end."""


class AnimationEventFields(TypedDict, total=False):
    animation: str
    """The name or number of an animation of the object's animator."""
    time: float
    """The moment in that animation."""
    name: str
    """The name that the event is reported with."""


class InterpolatorFields(TypedDict, total=False):
    keeps_rotation: bool
    """Smooths only the position between fixed steps, and leaves the rotation as it is set."""


class PrefabFields(TypedDict, total=False):
    path: str
    """The path of the prefab's file."""
    reading: int
    """Which of the world's readings of prefabs it was made from."""
    members: Sequence[candela.Object | None]
    """One object for each of the prefab's."""


class LayerNamesFields(TypedDict, total=False):
    names: str
    """The name of each layer, on a line of its own."""


class RenderSettingsFields(TypedDict, total=False):
    background: Literal["auto", "env", "transparent", "color"]
    """What is shown behind the scene: the environment, nothing or a plain colour. Default: env."""
    background_color: ArrayLike
    """The colour of a plain background. It is linear, and is not tone mapped. Default: black."""
    background_blur: float
    """Blurs the environment behind the scene, from 0 for sharp to 1. Default: 0."""
    exposure: float | Literal["auto"]
    """The gain that multiplies radiance. Default: metered from the picture, and applied to the colour output alone."""
    tonemap: Literal["auto", "neutral", "aces", "agx", "none"]
    """The tone mapping operator, which maps radiance to screen colours. Default: Khronos PBR Neutral."""
    samples: int | Literal["auto"]
    """Samples per pixel. With 1, each pixel is sampled at its centre. Default: 16, or for the path tracer 256, and 32
    with the denoiser."""
    adaptive: Literal["auto", "off", "on"] | bool
    """Adaptive sampling: a still of 8 samples or more shades each pixel only until it has converged. With off, every
    sample is shaded. Default: on."""
    render_scale: float | Literal["auto"]
    """Draws the world at this share of the picture's width and height, and resamples it, where the colour is the only
    output. Default: 1."""
    pipeline: Literal["auto", "deferred", "forward", "tiled", "clustered", "pathtrace"]
    """The shading pipeline: deferred, forward, forward with tiled or clustered light culling, or the path tracer.
    Default: deferred."""
    raster: Literal["auto", "compute", "hardware"]
    """Whether triangles are rasterised by compute shaders or by the hardware. It changes only the speed, and depths by
    rounding. Default: in a window, the faster on this device; elsewhere compute, if the device has 64-bit atomics."""
    culling: Literal["auto", "occlusion", "frustum", "off"]
    """How unseen geometry is skipped: by occlusion and frustum culling, by frustum culling alone, or not at all. It
    changes only the speed. Default: occlusion."""
    lod_error: float
    """The screen-space error that a simplified level of detail (LOD) may have, in pixels. Default: 0, which draws the
    source triangles."""
    effects: Literal["auto", "off", "on"] | bool
    """With off, shadows, global illumination, ambient occlusion, reflections, bloom and TAA are each off unless they
    are turned on separately. Default: on."""
    shadows: Literal["auto", "off", "pcf", "pcss", "traced"]
    """The shadow technique: shadow maps with a fixed filter (pcf), shadow maps that soften with distance (pcss), or ray
    tracing. Default: pcss."""
    ground: bool
    """Adds a shadow catcher: an invisible floor under the scene that shows only its shadow. Default: off."""
    gi: Literal["auto", "off", "on"] | bool
    """Global illumination: light that bounces, light from emissive surfaces, the scene's occlusion of the environment,
    and reflections of what the picture does not show. Default: on."""
    ssao: Literal["auto", "off", "on", "traced"] | bool
    """Ambient occlusion, which dims the environment's light in creases. It is screen-space with on, or ray traced.
    Default: on."""
    ssao_radius: float | Literal["auto"]
    """The distance within which surfaces cause ambient occlusion, in metres. Default: 0.4 of the picture's extent at
    each surface."""
    reflections: Literal["auto", "off", "on", "traced"] | bool
    """Reflections of the scene in glossy surfaces. Without global illumination they are screen-space with on, or ray
    traced. Default: on."""
    taa: Literal["auto", "off", "on"] | bool
    """Temporal anti-aliasing, which blends each frame with those before it. It needs one sample per pixel. Default: on
    in a run of frames, and off in a still."""
    bloom: Literal["auto", "off", "on"] | bool
    """Spreads a glow around bright parts of the picture, as a lens does. Default: off."""
    bloom_strength: float | Literal["auto"]
    """The fraction of the light that bloom spreads. Default: 0.06."""
    point_size: float | Literal["auto"]
    """The width of point primitives, in pixels. Default: 3."""
    line_width: float | Literal["auto"]
    """The width of line primitives, in pixels. Default: 1.5."""
    time_limit: float | Literal["none"]
    """Stops the path tracer after this many seconds, with the samples that it has. Default: no limit."""
    bounces: int | Literal["auto"]
    """The most bounces that a traced path takes. With 1, only direct light is drawn. Default: 255."""
    aperture: float
    """The diameter of the path tracer's lens in metres, for depth of field. Default: 0, which keeps everything
    sharp."""
    focus_distance: float | Literal["auto"]
    """The distance at which the path tracer's lens is focused, in metres. Default: the surface at the picture's
    centre."""
    denoise: bool
    """Runs Open Image Denoise on the path tracer's picture. Default: off."""
    view: Literal["auto", "final", "position", "normal", "albedo", "metallic", "roughness", "occlusion", "depth",
        "motion", "clusters", "cascades", "lights"]
    """A debug view, which shows one quantity in place of the shaded picture. Default: final, the shaded picture."""
    aliasing: Literal["auto", "off", "on"] | bool
    """Lets the frame graph's transient resources share memory. It never changes the picture. Default: on."""
    async_compute: Literal["auto", "off", "on"] | bool
    """Runs some compute passes on a second queue. It never changes the picture. Default: on."""
    parallel_recording: Literal["auto", "off", "on"] | bool
    """Records passes on several threads. It never changes the picture. Default: on where that is faster."""
    timing: Literal["auto", "off", "on"] | bool
    """Measures the GPU time of each pass. Default: on where a picture's statistics are read, but off in Python and the
    batch renderer."""


class AnyFields(TypedDict, total=False):
    adaptive: Any
    albedo: Any
    aliasing: Any
    align: Any
    alpha_over_life: Any
    animation: Any
    anisotropy: Any
    aperture: Any
    aspect: Any
    async_compute: Any
    axis: Any
    background: Any
    background_blur: Any
    background_color: Any
    base_color: Any
    billboard: Any
    bloom: Any
    bloom_strength: Any
    bounces: Any
    bulb: Any
    burst: Any
    burst_interval: Any
    chosen: Any
    color: Any
    color_over_life: Any
    count: Any
    culling: Any
    custom: Any
    denoise: Any
    density: Any
    drag: Any
    duration: Any
    effects: Any
    environment: Any
    exposure: Any
    extent: Any
    fade_duration: Any
    fade_time: Any
    fallbacks: Any
    falloff: Any
    far_plane: Any
    finished: Any
    focus_distance: Any
    font: Any
    fov: Any
    gi: Any
    gravity: Any
    ground: Any
    grounded: Any
    height: Any
    imported: Any
    inner_angle: Any
    intensity: Any
    inverse_binds: Any
    joints: Any
    keeps_rotation: Any
    kind: Any
    lamps: Any
    layer: Any
    layer_mask: Any
    lens: Any
    lens_terms: Any
    lifetime: Any
    line_spacing: Any
    line_width: Any
    lit: Any
    local: Any
    lod_error: Any
    loop: Any
    mapped: Any
    maps: Any
    mask: Any
    material: Any
    materials: Any
    max_slope: Any
    members: Any
    mesh: Any
    meshes: Any
    metallic: Any
    model: Any
    name: Any
    names: Any
    near_plane: Any
    no_shadows: Any
    occlusion: Any
    older_animations: Any
    once: Any
    outer_angle: Any
    parallel_recording: Any
    path: Any
    pipeline: Any
    playing: Any
    point_size: Any
    previous_animation: Any
    previous_time: Any
    prewarm: Any
    projection: Any
    radius: Any
    range: Any
    raster: Any
    rate: Any
    reach: Any
    reading: Any
    reflections: Any
    render_scale: Any
    root: Any
    root_motion: Any
    root_moved: Any
    root_turned: Any
    root_turns: Any
    rotation: Any
    roughness: Any
    samples: Any
    seed: Any
    sensitivity: Any
    shading: Any
    shadows: Any
    shape: Any
    size: Any
    size_over_life: Any
    softness: Any
    speed: Any
    spin: Any
    spread: Any
    ssao: Any
    ssao_radius: Any
    step_height: Any
    stretch: Any
    taa: Any
    target: Any
    targets: Any
    text: Any
    texture: Any
    time: Any
    time_limit: Any
    timing: Any
    tonemap: Any
    turbulence: Any
    variation: Any
    view: Any
    volumetric: Any
    weight: Any
    weights: Any
    width: Any
    wind: Any


class ComponentKeywords:
    @overload
    def set(self, **fields: Unpack[AnyFields]) -> None: ...
    @overload
    def set(self, **fields: object) -> None: ...
    def set(self, **fields: Any) -> None:
        """After a failure it is as it was."""


class ObjectKeywords:
    @overload
    def add(self, kind: Literal["mesh_renderer"], /,
            **fields: Unpack[MeshRendererFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["skinned_mesh_renderer"], /,
            **fields: Unpack[SkinnedMeshRendererFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["light"], /,
            **fields: Unpack[LightFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["sky_light"], /,
            **fields: Unpack[SkyLightFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["camera"], /,
            **fields: Unpack[CameraFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["animator"], /,
            **fields: Unpack[AnimatorFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["spinner"], /,
            **fields: Unpack[SpinnerFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["variants"], /,
            **fields: Unpack[VariantsFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["light_ring"], /,
            **fields: Unpack[LightRingFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["orbit_camera"], /,
            **fields: Unpack[OrbitCameraFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["fly_camera"], /,
            **fields: Unpack[FlyCameraFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["tint"], /,
            **fields: Unpack[TintFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["text"], /,
            **fields: Unpack[TextFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["fog"], /,
            **fields: Unpack[FogFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["particles"], /,
            **fields: Unpack[ParticlesFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["character"], /,
            **fields: Unpack[CharacterFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["trigger"], /,
            **fields: Unpack[TriggerFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["clip"], /,
            **fields: Unpack[ClipFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["animation_event"], /,
            **fields: Unpack[AnimationEventFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["interpolator"], /,
            **fields: Unpack[InterpolatorFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["prefab"], /,
            **fields: Unpack[PrefabFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["layer_names"], /,
            **fields: Unpack[LayerNamesFields]) -> candela.Component: ...
    @overload
    def add(self, kind: Literal["render_settings"], /,
            **fields: Unpack[RenderSettingsFields]) -> candela.Component: ...
    @overload
    def add(self, kind: str, /,
            **fields: object) -> candela.Component: ...
    def add(self, kind: str, /, **fields: Any) -> candela.Component:
        """Adds a component, such as a "light", a "camera", a "sky_light" or a "spinner"."""
        raise NotImplementedError
