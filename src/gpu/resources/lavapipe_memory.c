/* Lavapipe's device memory, as the allocator gets it. Each allocation has a margin at both ends, because lavapipe also
 * loads for lanes that are not active: an ordinary `for` loop over a buffer reads one item past its end. */
#include "gpu/internal.h"

#include "base/os/pages.h"

/* Its memory is a mapped file in /tmp or in $XDG_RUNTIME_DIR. That is written to the disk, or ends the process when the
 * folder is full. Only sparse and exported memory need the file, and this is neither. */
static void take_off_disk(VkDevice device, VkDeviceMemory memory, VkDeviceSize size) {
    void *start;
    if (vkMapMemory(device, memory, 0, size, 0, &start) == VK_SUCCESS) {
        cd_pages_make_private(start, size);
        vkUnmapMemory(device, memory);
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                                               const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    VkMemoryAllocateInfo wider = *info;
    wider.allocationSize += 2 * CD_LAVAPIPE_MARGIN;
    VkResult result = vkAllocateMemory(device, &wider, callbacks, memory);
    if (result == VK_SUCCESS)
        take_off_disk(device, *memory, wider.allocationSize);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                          VkDeviceSize size, VkMemoryMapFlags flags, void **start) {
    return vkMapMemory(device, memory, offset + CD_LAVAPIPE_MARGIN, size, flags, start);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_buffer(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                                  VkDeviceSize offset) {
    return vkBindBufferMemory(device, buffer, memory, offset + CD_LAVAPIPE_MARGIN);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_image(VkDevice device, VkImage image, VkDeviceMemory memory,
                                                 VkDeviceSize offset) {
    return vkBindImageMemory(device, image, memory, offset + CD_LAVAPIPE_MARGIN);
}

/* The allocator's other calls with an offset are for incoherent memory and for bindings with a `pNext`. */
const VmaVulkanFunctions cd_lavapipe_memory_functions = {
    .vkAllocateMemory = allocate,
    .vkMapMemory = map,
    .vkBindBufferMemory = bind_buffer,
    .vkBindImageMemory = bind_image,
};
