"""The types of keywords. `make docs` writes this file from the library's reflection tables."""

# fmt: off
from typing import TYPE_CHECKING, Literal, TypedDict

from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from os import PathLike

    from candela._assets import Texture


class Settings(TypedDict, total=False):
    background: 'Literal["auto", "env", "transparent", "color"] | ArrayLike | Texture | PathLike[str]'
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


class MaterialFields(TypedDict, total=False):
    base_color: ArrayLike
    """The diffuse colour of a dielectric, or the reflected colour of a metal."""
    alpha: float
    """The opacity, from 0 to 1. The alpha mode says how it is used."""
    metallic: float
    """How metallic the surface is: 0 for a dielectric, and 1 for a metal."""
    roughness: float
    """How rough the surface is: 0 for a mirror, and 1 for a matte surface."""
    emissive: ArrayLike
    """The colour of the light that the surface emits."""
    emissive_strength: float
    """Multiplies the emissive colour."""
    normal_scale: float
    """The strength of the normal map."""
    occlusion_strength: float
    """The strength of the ambient occlusion map."""
    alpha_mode: Literal["opaque", "mask", "blend"]
    """Whether alpha is ignored (opaque), tested against a cutoff (mask) or blended."""
    alpha_cutoff: float
    """In the mask mode, the surface is hidden where its alpha is below this."""
    double_sided: bool
    """Draws back faces as well as front faces."""
    unlit: bool
    """Shows the base colour without any lighting."""
    queue: int
    """The render queue, which sets the order of drawing. 0 takes the usual queue."""
    ior: float
    """The index of refraction."""
    specular: float
    """Scales the specular reflection of a dielectric."""
    specular_color: ArrayLike
    """Tints the specular reflection of a dielectric."""
    specular_glossiness: bool
    """Uses the specular-glossiness model, in which the specular colour is the reflectance itself."""
    clearcoat: float
    """The strength of the clearcoat, a layer like varnish."""
    clearcoat_roughness: float
    """The roughness of the clearcoat."""
    clearcoat_normal_scale: float
    """The strength of the clearcoat's normal map."""
    sheen_color: ArrayLike
    """The colour of the sheen that cloth has at grazing angles."""
    sheen_roughness: float
    """The roughness of the sheen, which spreads it wider."""
    iridescence: float
    """The strength of thin-film iridescence."""
    iridescence_ior: float
    """The thin film's index of refraction."""
    iridescence_thickness_min: float
    """The thin film's thickness where its thickness map is 0."""
    iridescence_thickness_max: float
    """The thin film's thickness where its thickness map is 1."""
    anisotropy: float
    """Stretches reflections, as on brushed metal."""
    anisotropy_rotation: float
    """The direction of the anisotropy, as an angle from the tangent."""
    transmission: float
    """The fraction of light that passes through the surface, as in glass."""
    thickness: float
    """The thickness of a refracting volume. 0 makes the surface a thin wall."""
    attenuation_color: ArrayLike
    """The colour that white light has after the attenuation distance inside the volume."""
    attenuation_distance: float
    """The distance after which white light has the attenuation colour. 0 turns attenuation off."""
    dispersion: float
    """How strongly refraction splits colours, as 20 divided by the Abbe number."""
    diffuse_transmission: float
    """The fraction of diffuse light that passes through the surface, as in a leaf."""
    diffuse_transmission_color: ArrayLike
    """Tints the diffuse light that passes through the surface."""
