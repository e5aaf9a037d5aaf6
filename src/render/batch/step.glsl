// Reads a step of a batch. Any number that is of no use clears `sound`.
#include "render/batch/records.h"

ARRAY(16) restrict readonly buffer Step { cd_step_record value; };
ARRAY(16) restrict readonly buffer Objects { cd_object_record at[]; };
ARRAY(16) restrict readonly buffer Parts { cd_part_record at[]; };
ARRAY(16) restrict readonly buffer Shapes { cd_shape_record at[]; };
ARRAY(16) restrict readonly buffer BatchCameras { cd_batch_camera_record at[]; };
ARRAY(16) restrict readonly buffer BatchLights { cd_batch_light_record at[]; };
ARRAY(16) restrict readonly buffer Skies { cd_sky_record at[]; };

const float LARGEST = 1e15; // its square is still a float
const float ROUNDING = 1e-4;

bool sound = true;

#define TABLE(Type, state, name) Type(advance(uvec2(state), state.value.name)).at
#define IS_GIVEN(state, which) (state.value.inputs[which].size != 0)

uint find_byte(Step state, uint which, uvec4 indices) {
    cd_input_record array = state.value.inputs[which];
    return array.offset + indices.x * array.strides[0] + indices.y * array.strides[1] + indices.z * array.strides[2] +
           indices.w * array.strides[3];
}

// As two floats that add up to it. A double is taken apart by its bits, since a device need not have the type.
vec2 read_split(Step state, uint which, uvec4 indices) {
    uint word = find_byte(state, which, indices) / 4, first = Words(state).at[word];
    bool finite = (first & 0x7fffffff) < floatBitsToUint(LARGEST);
    vec2 number = vec2(uintBitsToFloat(first), 0);
    if (state.value.inputs[which].size == 8) {
        uint upper = Words(state).at[word + 1];
        int exponent = int(upper >> 20 & 0x7ff) - 1023;
        finite = exponent < 49;
        number = vec2(0x800000 | (upper & 0xfffff) << 3 | first >> 29, first & 0x1fffffff) *
                 vec2(exp2(-23), exp2(-52)) * ldexp(upper >> 31 != 0 ? -1.0 : 1.0, clamp(exponent, -70, 49));
        number = exponent < -70 ? vec2(0) : number;
    }
    sound = sound && finite;
    return finite ? number : vec2(0);
}

float read_float(Step state, uint which, uvec4 indices) {
    vec2 number = read_split(state, which, indices);
    return number.x + number.y;
}

vec3 read_vector(Step state, uint which, uint copy, uint column) {
    vec3 vector;
    [[unroll]] for (uint i = 0; i < 3; i++)
        vector[i] = read_float(state, which, uvec4(copy, column, i, 0));
    return vector;
}

// One that does not fit in 32 bits becomes the largest that does.
int read_int(Step state, uint which, uint copy, uint column) {
    uint at = find_byte(state, which, uvec4(copy, column, 0, 0)), size = state.value.inputs[which].size;
    int number = int(Words(state).at[at / 4]);
    if (size == 8)
        return int(Words(state).at[at / 4 + 1]) == number >> 31 ? number : 0x7fffffff;
    return size == 1 ? number >> 8 * (at % 4) & 255 : number;
}

// An index into a list of so many, or -1.
int read_choice(Step state, uint which, uint copy, uint column, uint count) {
    int choice = IS_GIVEN(state, which) ? read_int(state, which, copy, column) : -1;
    sound = sound && choice >= -1 && choice < int(count);
    return choice >= 0 && choice < int(count) ? choice : -1;
}

// `which` is an array of matrices, which that of their positions follows. Each replaces its share of `placed`.
cd_placed read_pose(Step state, uint which, uint copy, uint column, cd_placed placed) {
    if (column == CD_NO_COLUMN)
        return placed;
    cd_input_record matrices = state.value.inputs[which];
    bool whole = matrices.size != 0 && matrices.sizes[1] == 4;
    [[unroll]] for (uint row = 0; row < 3; row++) {
        if (matrices.size != 0) {
            [[unroll]] for (uint axis = 0; axis < 3; axis++)
                placed.axes[axis][row] = read_float(state, which, uvec4(copy, column, row, axis));
        }
        if (whole || IS_GIVEN(state, which + 1)) {
            vec2 position = read_split(state, whole ? which : which + 1, uvec4(copy, column, row, whole ? 3 : 0));
            placed.high[row] = position.x;
            placed.low[row] = position.y;
        }
    }
    if (whole && matrices.sizes[0] == 4) { // as where a matrix is transposed
        [[unroll]] for (uint i = 0; i < 4; i++) {
            float error = read_float(state, which, uvec4(copy, column, 3, i)) - float(i == 3);
            sound = sound && abs(error) < ROUNDING;
        }
    }
    return placed;
}

cd_placed compose(cd_placed owner, cd_placed inner) {
    mat3 axes = mat3(owner.axes[0], owner.axes[1], owner.axes[2]);
    precise vec3 offset = axes * inner.high, sum = owner.high + offset, taken = sum - owner.high;
    precise vec3 lost = (owner.high - (sum - taken)) + (offset - taken); // Knuth's two-sum
    return cd_placed(vec3[](axes * inner.axes[0], axes * inner.axes[1], axes * inner.axes[2]), sum,
                     owner.low + lost + axes * inner.low);
}

bool is_visible(Step state, uint copy, uint object) {
    return object == state.value.object_count || !IS_GIVEN(state, CD_INPUT_VISIBLE) ||
           read_int(state, CD_INPUT_VISIBLE, copy, object) != 0;
}

cd_placed place_object(Step state, uint copy, uint object) {
    return read_pose(state, CD_INPUT_POSES, copy, object < state.value.object_count ? object : CD_NO_COLUMN,
                     TABLE(Objects, state, objects)[object].placed);
}

cd_placed place_anchor(Step state, uint which, uint copy, cd_anchor anchor) {
    return read_pose(state, which, copy, anchor.column,
                     compose(place_object(state, copy, anchor.owner), anchor.placed));
}
