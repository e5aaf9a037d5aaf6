/* Making many pipelines at once. */
#ifndef CD_GPU_PIPELINES_H
#define CD_GPU_PIPELINES_H

#include <candela/gpu.h>
#include <candela/jobs.h>

/* As cd_pipeline_create for each, on the threads of `jobs`. After a failure, those that could not be made are zero. */
bool cd_pipelines_create(cd_gpu *gpu, cd_jobs *jobs, const cd_pipeline_desc *descs, size_t count, cd_pipeline *made,
                         cd_error *error);

#endif
