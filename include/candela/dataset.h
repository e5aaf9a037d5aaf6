/* Writes labelled pictures as COCO, BOP and NeRF's transforms.json. Any number of processes may add to one folder at
 * once, and may be killed at any time. See docs/datasets.md. */
#ifndef CANDELA_DATASET_H
#define CANDELA_DATASET_H

#include <candela/labels.h>

typedef struct cd_dataset cd_dataset;

#define CD_DATASET_COCO 1u
#define CD_DATASET_BOP 2u
#define CD_DATASET_NERF 4u

#define CD_DATASET_NUMBERS 1000000 /* of scenes, and of pictures in a scene, since their names have six digits */

/* The formats, the depth scale and `jpeg` must be those that the folder was begun with. */
typedef struct cd_dataset_desc {
    const char *folder; /* it is made where it is missing */
    uint32_t formats;   /* CD_DATASET_ bits; 0 for COCO */
    double depth_scale; /* the metres of one step of a depth map; 0 for a millimetre */
    bool jpeg;          /* the colour is saved as JPEG, in place of PNG */
    bool defers_index;  /* closing leaves cd_dataset_write_index to you */
} cd_dataset_desc;

typedef struct cd_dataset_stats {
    uint64_t pictures; /* that have been added since it was opened */
    /* The seconds that the calling thread took to draw them, to label them, and to wait for files to be written. */
    double drawing, labelling, waiting;
} cd_dataset_stats;

/* Its files are encoded on the engine's job pool. Use it from one thread at a time, and close it before the engine. */
CD_API cd_dataset *cd_dataset_open(cd_engine *engine, const cd_dataset_desc *desc, cd_error *error);
/* Always ends it. It waits for its files, and writes the index. NULL is ignored. */
CD_API bool cd_dataset_close(cd_dataset *dataset, cd_error *error);
/* Names a COCO category, which is then listed even if no picture shows it. The folder keeps the name. By default a
 * category takes that of an object that has the label. */
CD_API bool cd_dataset_name_label(cd_dataset *dataset, uint32_t label, const char *name, cd_error *error);
/* Whether that picture is complete, or is being written by this dataset. Skip those to resume a run. */
CD_API bool cd_dataset_has(const cd_dataset *dataset, uint32_t scene, uint32_t index);
/* Draws and labels a picture, in place of any that has those numbers, and returns while its files are written. Any
 * outputs that `desc` names are saved beside it. Where an earlier picture could not be written, this gives its error
 * and draws nothing. */
CD_API bool cd_dataset_add(cd_dataset *dataset, cd_world *world, const cd_render_desc *desc, uint32_t scene,
                           uint32_t index, cd_error *error);
/* Waits until every picture that was added is complete. */
CD_API bool cd_dataset_wait(cd_dataset *dataset, cd_error *error);
CD_API cd_dataset_stats cd_dataset_get_stats(const cd_dataset *dataset);

/* Writes the files that list a folder's complete pictures, such as coco.json, anew. */
CD_API bool cd_dataset_write_index(const char *folder, cd_error *error);
/* The file that exists once a picture is complete. free() ends it. */
CD_API char *cd_dataset_locate_record(const char *folder, uint32_t scene, uint32_t index);

#endif
