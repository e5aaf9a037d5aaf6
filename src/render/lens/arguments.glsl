// The arguments that cd_step_read_lens gives.
#define LENS_ARGUMENTS uvec2 picture_size; uint face_count
