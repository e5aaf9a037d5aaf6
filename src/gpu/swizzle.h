/* Usage bits that change what the sampled views of an image give. */
#ifndef CD_GPU_SWIZZLE_H
#define CD_GPU_SWIZZLE_H

#define CD_USAGE_GREY 0x20000000u   /* green and blue are red */
#define CD_USAGE_OPAQUE 0x10000000u /* alpha is 1 */

#endif
