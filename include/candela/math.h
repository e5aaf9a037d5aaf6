/* Vectors, rotations and transforms. Space is glTF's: right-handed, +Y up, in metres. All are doubles, so that
 * survey coordinates keep their shape. */
#ifndef CANDELA_MATH_H
#define CANDELA_MATH_H

#include <candela/error.h>

#define CD_PI 3.14159265358979323846

typedef struct cd_vec3 {
    double x, y, z;
} cd_vec3;

/* A unit quaternion. */
typedef struct cd_quat {
    double x, y, z, w;
} cd_quat;

/* An affine transform, row by row: a 4x4 matrix without its last row. The last column is the translation. */
typedef struct cd_matrix {
    double m[3][4];
} cd_matrix;

/* Empty where min is above max. */
typedef struct cd_box {
    cd_vec3 min, max;
} cd_box;

/* A half-line. */
typedef struct cd_ray {
    cd_vec3 origin, direction;
} cd_ray;

/* Linear, with the primaries of sRGB. */
typedef struct cd_color {
    float r, g, b;
} cd_color;

CD_API cd_vec3 cd_vec3_add(cd_vec3 a, cd_vec3 b);
CD_API cd_vec3 cd_vec3_subtract(cd_vec3 a, cd_vec3 b);
CD_API cd_vec3 cd_vec3_scale(cd_vec3 v, double factor);
CD_API cd_vec3 cd_vec3_cross(cd_vec3 a, cd_vec3 b);
CD_API double cd_vec3_dot(cd_vec3 a, cd_vec3 b);
CD_API double cd_vec3_length(cd_vec3 v);
/* Zero stays zero. */
CD_API cd_vec3 cd_vec3_normalize(cd_vec3 v);

CD_API cd_quat cd_quat_identity(void);
CD_API cd_quat cd_quat_from_axis_angle(cd_vec3 axis, double radians);
/* `b`, then `a`. */
CD_API cd_quat cd_quat_multiply(cd_quat a, cd_quat b);
/* Zero becomes the identity. */
CD_API cd_quat cd_quat_normalize(cd_quat q);
/* From `a` at 0 to `b` at 1, the short way round. */
CD_API cd_quat cd_quat_slerp(cd_quat a, cd_quat b, double t);
CD_API cd_vec3 cd_quat_rotate(cd_quat q, cd_vec3 v);

/* In the functions below, a NULL matrix is the identity, and a result whose pointer is NULL is dropped. */
CD_API cd_matrix cd_matrix_identity(void);
/* Scales, then rotates, then moves. */
CD_API cd_matrix cd_matrix_compose(cd_vec3 position, cd_quat rotation, cd_vec3 scale);
/* The reverse of composing. Shear is lost, and a mirror gives a negative scale along x. */
CD_API void cd_matrix_decompose(const cd_matrix *matrix, cd_vec3 *position, cd_quat *rotation, cd_vec3 *scale);
/* `b`, then `a`. */
CD_API cd_matrix cd_matrix_multiply(const cd_matrix *a, const cd_matrix *b);
/* False, with `inverse` untouched, where the matrix flattens space. */
CD_API bool cd_matrix_invert(const cd_matrix *matrix, cd_matrix *inverse);
CD_API double cd_matrix_determinant(const cd_matrix *matrix);
/* Columns 0 to 2 are the axes, and 3 is the translation. */
CD_API cd_vec3 cd_matrix_get_column(const cd_matrix *matrix, int column);
CD_API cd_vec3 cd_matrix_transform_point(const cd_matrix *matrix, cd_vec3 point);
CD_API cd_vec3 cd_matrix_transform_direction(const cd_matrix *matrix, cd_vec3 direction);
/* A pose at `eye` whose -Z points at `target`, as cameras and lights do. Looking along `up` picks another up. */
CD_API cd_matrix cd_matrix_look_at(cd_vec3 eye, cd_vec3 target, cd_vec3 up);

CD_API cd_box cd_box_empty(void);
CD_API bool cd_box_is_empty(cd_box box);
/* Zero for an empty one. */
CD_API cd_vec3 cd_box_get_center(cd_box box);
CD_API cd_box cd_box_merge(cd_box a, cd_box b);
/* The smallest box around the transformed one. */
CD_API cd_box cd_box_transform(cd_box box, const cd_matrix *matrix);

#endif
