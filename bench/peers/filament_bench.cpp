// Times headless Filament on a GLB scene and prints one JSON line. docs/performance.md has the method.
#include "filament_hooks.h"

#include <backend/PixelBufferDescriptor.h>
#include <filament/Camera.h>
#include <filament/Engine.h>
#include <filament/IndirectLight.h>
#include <filament/LightManager.h>
#include <filament/Renderer.h>
#include <filament/Scene.h>
#include <filament/SwapChain.h>
#include <filament/Texture.h>
#include <filament/TransformManager.h>
#include <filament/View.h>
#include <filament/Viewport.h>
#include <gltfio/AssetLoader.h>
#include <gltfio/ResourceLoader.h>
#include <math/mat4.h>
#include <stb/stb_image_write.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utils/EntityManager.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

using namespace filament;
using namespace filament::math;

constexpr int WARM_UP = 5;
constexpr float AMBIENT = 0.3f, OCCLUSION_RADIUS = 1; // as compare.py gives them to Candela

static double now() {
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
}

[[noreturn]] static void fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    _Exit(1);
}

static double quantile(std::vector<double> v, double q) { // linear interpolation, as numpy's
    std::sort(v.begin(), v.end());
    const double at = q * double(v.size() - 1);
    const size_t i = size_t(at);
    return v[i] + (at - double(i)) * (v[std::min(i + 1, v.size() - 1)] - v[i]);
}

// Fits Filament's light grid to the depth range that the point lights cover.
static void fitLightGrid(Engine &engine, const gltfio::FilamentAsset &asset, View &view) {
    auto &lights = engine.getLightManager();
    auto &transforms = engine.getTransformManager();
    const Camera &camera = view.getCamera();
    float near = INFINITY, far = 0;
    for (size_t i = 0; i < asset.getLightEntityCount(); i++) {
        const auto entity = asset.getLightEntities()[i];
        if (lights.isDirectional(lights.getInstance(entity)))
            continue;
        const float3 at = transforms.getWorldTransform(transforms.getInstance(entity))[3].xyz;
        const float range = lights.getFalloff(lights.getInstance(entity));
        near = std::min(near, dot(at - camera.getPosition(), camera.getForwardVector()) - range);
        far = std::max(far, distance(at, camera.getPosition()) + range);
    }
    if (far > 0)
        view.setDynamicLightingOptions(std::max(near, 2 * camera.getNear()), far);
}

// The same radiance from every side. Ambient occlusion dims no other light.
static void addAmbientLight(Engine &engine, Scene &scene) {
    static const float3 white[6] = {1, 1, 1, 1, 1, 1};
    Texture *cube = Texture::Builder()
                        .sampler(Texture::Sampler::SAMPLER_CUBEMAP)
                        .format(Texture::InternalFormat::R11F_G11F_B10F)
                        .build(engine);
    cube->setImage(engine, 0, {white, sizeof white, Texture::Format::RGB, Texture::Type::FLOAT},
                   Texture::FaceOffsets(sizeof *white));
    scene.setIndirectLight(
        IndirectLight::Builder().reflections(cube).irradiance(1, white).intensity(AMBIENT).build(engine));
}

// Where the two differ, Filament keeps its cheaper defaults: one cascade, and ambient occlusion at half the size.
static void turnOnEffects(Engine &engine, const gltfio::FilamentAsset &asset, View &view) {
    auto &lights = engine.getLightManager();
    for (size_t i = 0; i < asset.getLightEntityCount(); i++) {
        const auto light = lights.getInstance(asset.getLightEntities()[i]);
        if (!lights.isDirectional(light)) // this version has no shadows of point lights
            continue;
        LightManager::ShadowOptions shadows;
        shadows.mapSize = 2048;
        lights.setShadowOptions(light, shadows);
        lights.setShadowCaster(light, true);
    }
    view.setShadowingEnabled(true);
    addAmbientLight(engine, *view.getScene());
    View::AmbientOcclusionOptions occlusion;
    occlusion.enabled = true;
    occlusion.radius = OCCLUSION_RADIUS;
    view.setAmbientOcclusionOptions(occlusion);
    View::TemporalAntiAliasingOptions taa;
    taa.enabled = true;
    view.setTemporalAntiAliasingOptions(taa);
}

int main(int argc, char **argv) {
    unsigned width = 0, height = 0;
    int frames = 0;
    char times = 0;
    const bool effects = argc == 7 && std::string(argv[6]) == "effects";
    const std::string api = argc == 6 || effects ? argv[2] : "";
    if (api == "vulkan" || api == "opengl")
        std::istringstream(std::string(argv[3]) + " " + argv[4]) >> width >> times >> height >> frames;
    if (!width || times != 'x' || !height || frames < 1)
        fail("usage: filament_bench SCENE.glb vulkan|opengl WIDTHxHEIGHT FRAMES OUT.png [effects]");
    const bool stockLimits = getenv("FILAMENT_STOCK_LIMITS");
    FILE *result = fdopen(dup(1), "w");
    dup2(2, 1); // Filament logs to stdout

    const double loadStart = now();
    std::ifstream file(argv[1], std::ios::binary | std::ios::ate);
    if (!file)
        fail("cannot open the scene");
    std::vector<uint8_t> glb(file.tellg());
    file.seekg(0).read(reinterpret_cast<char *>(glb.data()), glb.size());
    const std::string_view text(reinterpret_cast<char *>(glb.data()), stockLimits ? 0 : glb.size());
    for (size_t at = 0; (at = text.find("\"mesh\"", at + 1)) != text.npos;)
        hooks::meshNodes++;

    Engine *engine = Engine::create(api == "vulkan" ? Engine::Backend::VULKAN : Engine::Backend::OPENGL);
    if (!engine)
        fail("cannot create the engine");
    SwapChain *swapChain = engine->createSwapChain(width, height, SwapChain::CONFIG_READABLE);
    Renderer *renderer = engine->createRenderer();
    renderer->setClearOptions({{0, 0, 0, 1}, true, true});

    // Specialised, optimised shaders rather than the ubershader.
    auto *loader = gltfio::AssetLoader::create({engine, gltfio::createMaterialGenerator(engine, true)});
    gltfio::FilamentAsset *asset = loader->createAssetFromBinary(glb.data(), glb.size());
    if (!asset || !asset->getCameraEntityCount())
        fail("not a GLB file with a camera");
    gltfio::ResourceLoader resources({engine, argv[1], false, false});
    if (!resources.loadResources(asset))
        fail("cannot load the scene's buffers");
    asset->releaseSourceData();
    glb = std::vector<uint8_t>();
    Scene *scene = engine->createScene();
    scene->addEntities(asset->getEntities(), asset->getEntityCount());

    const Camera *source = engine->getCameraComponent(asset->getCameraEntities()[0]);
    const mat4f pose = source->getModelMatrix();
    Camera *camera = engine->createCamera(utils::EntityManager::get().create());
    camera->setProjection(source->getFieldOfViewInDegrees(Camera::Fov::VERTICAL), double(width) / height,
                          source->getNear(), source->getCullingFar());
    camera->setModelMatrix(pose);
    camera->setExposure(1.0f);

    View *view = engine->createView(); // SSAO, bloom and MSAA are off, culling is on, by default
    view->setScene(scene);
    view->setCamera(camera);
    view->setViewport({0, 0, width, height});
    view->setShadowingEnabled(false);
    view->setScreenSpaceRefractionEnabled(false);
    view->setAntiAliasing(View::AntiAliasing::NONE);
    view->setDithering(View::Dithering::NONE);
    view->setRenderQuality({View::QualityLevel::MEDIUM}); // R11G11B10F colour buffer
    fitLightGrid(*engine, *asset, *view);
    if (effects)
        turnOnEffects(*engine, *asset, *view);

    std::vector<uint8_t> pixels(size_t(width) * height * 4);
    int refused = 0;
    auto frame = [&](int index, bool readBack) { // milliseconds until the GPU has finished
        mat4f turned = mat4f::rotation(index * 0.1 * M_PI / 180, float3{0, 1, 0}) * pose;
        turned[3] = pose[3];
        camera->setModelMatrix(turned);
        double start = now();
        while (!renderer->beginFrame(swapChain)) { // never skip; a refusal is not timed
            if (++refused > 10000)
                fail("beginFrame keeps refusing");
            engine->flushAndWait();
            start = now();
        }
        renderer->render(view);
        bool arrived = !readBack;
        if (readBack)
            renderer->readPixels(0, 0, width, height,
                                 {pixels.data(), pixels.size(), backend::PixelDataFormat::RGBA,
                                  backend::PixelDataType::UBYTE,
                                  [](void *, size_t, void *flag) { *static_cast<bool *>(flag) = true; }, &arrived});
        renderer->endFrame();
        do
            engine->flushAndWait();
        while (!arrived);
        hooks::waitForGpu();
        return (now() - start) * 1000;
    };
    frame(0, false);
    const double loadSeconds = now() - loadStart;

    std::vector<double> ms[2];
    for (bool readBack : {false, true})
        for (int i = -WARM_UP; i < frames; i++) {
            const double t = frame(std::max(i, 0), readBack);
            if (i >= 0)
                ms[readBack].push_back(t);
        }

    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    size_t lit = 0;
    for (size_t i = 0; i < pixels.size(); i += 4) {
        lit += std::max({pixels[i], pixels[i + 1], pixels[i + 2]}) > 16;
        pixels[i + 3] = 255;
    }
    if (!stbi_write_png(argv[5], width, height, 4, pixels.data(), width * 4))
        fail("cannot save the image");
    fprintf(result,
            "{\"peer\":\"filament\",\"scene\":\"%s\",\"backend\":\"%s\",\"device\":\"%s\",\"size\":\"%ux%u\","
            "\"frames\":%d,\"median_ms\":%.3f,\"p95_ms\":%.3f,\"readback_median_ms\":%.3f,"
            "\"load_s\":%.2f,\"peak_rss_mb\":%ld,\"lit_fraction\":%.3f,"
            "\"refused_frames\":%d,\"stock_limits\":%s,\"effects\":%s}\n",
            std::filesystem::path(argv[1]).stem().c_str(), api.c_str(), hooks::device.c_str(), width, height, frames,
            quantile(ms[0], 0.5), quantile(ms[0], 0.95), quantile(ms[1], 0.5), loadSeconds, usage.ru_maxrss / 1024,
            double(lit) / (width * height), refused, stockLimits ? "true" : "false", effects ? "true" : "false");
    fflush(result);
    _Exit(0); // tearing down is not part of the measurement
}
