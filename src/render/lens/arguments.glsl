// The arguments that cd_step_read_lens gives.
#include "render/lens/records.h"

ARRAY(16) restrict readonly buffer Lenses { cd_lens_record at[]; };

// lens_views holds the first, the count and the face count of cd_lens_views.
#define LENS_ARGUMENTS Lenses lenses; uvec3 lens_views; uvec2 picture_size
