/* The driver's own share of start-up: the time and memory of opening a device, with nothing drawn.
 *
 * usage: start DEVICE [no-rays] */
#include <candela/candela.h>

#include <stdio.h>

int main(int count, char **arguments) {
    cd_error error;
    double began = cd_system_get_seconds();
    cd_gpu_desc desc = {.device = count > 1 ? arguments[1] : NULL, .simulate = count > 2 ? CD_SIMULATE_NO_RAYS : 0};
    cd_gpu *gpu = cd_gpu_create(&desc, &error);
    if (!gpu) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%s: %.2f s, %.0f MB\n", cd_gpu_get_info(gpu)->name, cd_system_get_seconds() - began,
           (double)cd_system_get_peak_memory() / (1 << 20));
    return !cd_gpu_destroy(gpu, NULL);
}
