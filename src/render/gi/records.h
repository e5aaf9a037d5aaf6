/* Global illumination. Probes stand on the surfaces that a view shows, and gather light by rays. A ray ends on a cell
 * of an irradiance cache, which holds the light of all further bounces. */
#ifndef CD_RENDER_GI_RECORDS_H
#define CD_RENDER_GI_RECORDS_H

#define CD_PROBE_QUADS 2 /* see Probe */
#define CD_SUM_QUADS 6   /* see Sums */
#define CD_PROBE_LIGHT_BYTES 24
#define CD_PROBE_STRATA 32 /* of a hemisphere */
#define CD_REQUEST_QUADS 4 /* see request.glsl */
#define CD_REFLECTION_SUM_BYTES 24
#define CD_SHARP_ROUGHNESS 0.075 /* a smoother surface shares its reflection with no other pixel or sample */

#define CD_CELL_THREADS 32
/* A thread's results, in units of 8 bytes: the light that its paths found, and for each path a link to another cell. */
#define CD_THREAD_PAIRS(paths) (2 + ((paths) + 1) / 2 * 2)
#define CD_CELL_GROUP 32
#define CD_CELL_FENCES 4
#define CD_CELL_QUADS 5 /* two entries of the hash table, a light, and a plane for its surface and for each fence */

/* Whose paths a pass follows. */
#define CD_JOB_CELLS 0
#define CD_JOB_PROBES 1
#define CD_JOB_REFLECTIONS 2

#endif
